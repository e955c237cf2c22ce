"""From a record of any format to an article: its fields, dates and text."""

"""From documents to summaries of single articles."""

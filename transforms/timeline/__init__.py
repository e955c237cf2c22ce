"""From tagged documents to timelines."""

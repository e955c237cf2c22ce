"""Reading articles from the files that people have."""

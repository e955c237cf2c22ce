"""Formats with columns: CSV, JSON, Excel and Parquet."""

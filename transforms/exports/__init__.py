"""Timelines as files, pages and terminal text."""

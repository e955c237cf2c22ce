"""Saved pages, crawls and feeds. Nothing here fetches anything."""

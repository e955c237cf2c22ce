"""Sorting a pile of articles into stories."""

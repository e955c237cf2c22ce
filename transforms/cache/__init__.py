"""Reusing the work of earlier runs."""

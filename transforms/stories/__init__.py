"""Sorting documents into stories, and finding the one that a query asks for."""

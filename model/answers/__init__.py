"""Answering a question with the articles' own sentences."""

"""A timeline's title and phases, taken from its own lines."""

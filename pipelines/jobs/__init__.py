"""One short composition of transforms for each command."""

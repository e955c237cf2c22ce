"""A small network that judges a sentence, in any language, as a line of a timeline."""

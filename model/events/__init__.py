"""The default method. Its coefficients are in data/weights.toml."""

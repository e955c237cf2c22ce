"""Translation by an instruction model that runs in this process, such as SmolLM3."""

"""Life inside a host: setup, the skill and the context pack."""

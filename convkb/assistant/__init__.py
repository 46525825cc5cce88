"""Life inside a host: setup, the skill, hooks and the context pack."""

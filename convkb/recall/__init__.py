"""Search, answers, callbacks and the context pack."""

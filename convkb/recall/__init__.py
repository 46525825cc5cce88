"""Search, answers and callbacks."""

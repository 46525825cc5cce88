"""Reading and study plans."""

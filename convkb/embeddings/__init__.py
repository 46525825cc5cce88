"""The optional vectors of [semantic]."""

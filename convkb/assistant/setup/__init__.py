"""Putting convkb inside each assistant on this machine, and taking it out again."""

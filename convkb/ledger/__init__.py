"""How entries become items: the fold, and keeping its result up to date."""

"""One reader per app: find its files, turn their lines into records."""

"""A file for each command, which it offers as `command`."""

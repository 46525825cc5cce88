"""The one safe way to change an assistant's files, and to take a change back."""

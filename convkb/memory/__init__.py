"""Proposals for an assistant's memory and skills, and the one safe way to change its files."""

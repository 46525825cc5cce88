"""Proposals for an assistant's memory and skills, and the audit of what it holds."""

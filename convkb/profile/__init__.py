"""The person as their conversations show them, and what they might automate."""

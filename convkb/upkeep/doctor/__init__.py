"""Finding out what is wrong, repairing what can be made again, and saying how to mend the rest."""

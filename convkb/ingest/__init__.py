"""Notice changed transcripts, store what is new in them, and bring derived rows up to date."""

"""Files rendered from the store, and the data that their templates are given."""

"""Pure functions on text and time: no store, no clock, no settings."""

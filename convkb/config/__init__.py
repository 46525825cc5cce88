"""Settings, paths and the clock."""

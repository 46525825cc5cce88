"""Bill files and asset snapshots. They are only ever read."""

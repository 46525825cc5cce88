"""The SQLite file: connection, lock, migrations and all SQL, a module per subject."""

"""The SQLite database of events and games. All SQL is in this package."""

"""Starting, resuming and checking events."""

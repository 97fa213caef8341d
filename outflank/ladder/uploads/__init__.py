"""The standing ladder: an event that members' uploads enter once they have passed their check."""

"""What an event is: its settings, entrants, openings, schedule and pairing formats."""

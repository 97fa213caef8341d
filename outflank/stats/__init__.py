"""Statistics as pure functions. Counts run from worst to best: 3 bins for games, 5 for colour-swapped pairs."""

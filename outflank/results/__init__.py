"""What a game comes to, seat by seat, and the sums over many games."""

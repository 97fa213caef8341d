"""A GPT-2 that has only read games, as a player. It runs on NumPy alone."""

"""The search algorithms of an AI course, in plain Python, for any game."""

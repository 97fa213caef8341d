"""`llm`: a chat model as a player of any game."""

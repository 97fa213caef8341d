"""Records of games, and what their file formats have in common."""

"""Serves an agent to other programs, over the protocols that they speak."""

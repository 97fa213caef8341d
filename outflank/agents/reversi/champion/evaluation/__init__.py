"""The champion's two evaluations: the network, and the linear model that version 1 weights files hold."""

DISC = 32
"""Scores are whole numbers, and this is one disc."""
WIPE_OUT = 64 * DISC
INFINITY = WIPE_OUT + 2 * DISC

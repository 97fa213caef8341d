"""Experiments, each of which is one seeded command."""

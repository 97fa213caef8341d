"""Agents that play only Go."""

"""Connects one agent to a server."""

"""Screens: events become view state, and view state becomes lines of styled text."""

"""Exactly solved tables: what they cover, how they are solved and stored, and how they are read."""

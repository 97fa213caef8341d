"""Adapters for engines that are programs of their own."""

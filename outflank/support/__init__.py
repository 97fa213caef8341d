"""Errors, text, files and options: what every other package builds on."""

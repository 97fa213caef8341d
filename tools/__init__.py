"""Programs that make the manual's pictures and its reference."""

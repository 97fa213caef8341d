"""The stated limits on files of games."""

RECORD_LENGTH = 1_000_000
"""Characters in one game."""
NESTING = 1000
TEXT_FILE_BYTES = 1 << 30
"""A text file is held in memory, because its encoding is found from all of it."""

"""Go records, which only the language models read."""

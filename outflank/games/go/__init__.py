"""The rules and records of Go. Only the language models use them."""

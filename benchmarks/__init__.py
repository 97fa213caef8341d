"""Speed, memory and strength. docs/reference/benchmarks.md has the commands and the figures."""

"""Speed, memory and strength. docs/benchmarks.md has the commands and the figures."""

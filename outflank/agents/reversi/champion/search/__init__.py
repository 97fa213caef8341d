"""The champion's search. docs/champion.md explains the design."""

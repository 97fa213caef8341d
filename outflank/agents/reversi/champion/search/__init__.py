"""The champion's search. docs/internals/agent-design.md explains the design."""

"""The champion as an agent."""

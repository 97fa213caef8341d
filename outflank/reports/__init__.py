"""From stored games to results, and from results to the terminal, CSV and a page."""

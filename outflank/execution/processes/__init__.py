"""Local agents as child processes: starting them, limiting them and ending them."""

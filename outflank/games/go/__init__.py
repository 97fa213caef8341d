"""Go: its rules, its look, and its records in SGF."""

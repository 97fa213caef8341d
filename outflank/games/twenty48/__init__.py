"""2048: its rules, its look and its game logs."""

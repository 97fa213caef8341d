"""The terminal screens: the monitor, play and replay. Textual lays them out, and the boards are drawn here."""

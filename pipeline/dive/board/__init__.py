"""DIVE's rules in plain Python, and the forms in which positions and games are written and drawn."""

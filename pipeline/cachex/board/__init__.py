"""Cachex's rules in plain Python, the forms in which games are written and drawn, and shortest paths."""

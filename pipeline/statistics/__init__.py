"""Estimates, their 95% intervals and the differences between them. Nothing here knows a game."""

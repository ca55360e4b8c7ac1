"""Cachex's report, and its games in the viewer."""

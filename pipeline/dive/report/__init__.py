"""DIVE's report, and its games in the viewer."""

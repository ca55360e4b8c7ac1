"""Proving a Hex template by hand. Nothing here knows of the browser; `workbench.Workbench` is the way in."""

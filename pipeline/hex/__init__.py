"""Hex templates: diagrams, proofs, the checker and the search."""

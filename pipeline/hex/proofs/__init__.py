"""Proofs as objects and as text, and playing by one. Only `pipeline.hex.checker` decides what is true."""

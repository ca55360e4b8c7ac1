"""Hex's report."""

"""A policy's play signature."""

from pipeline.dive.signatures import signature

__all__ = ["signature"]

"""The `engine` agent, and the training that makes its weights."""

from pipeline.cachex.engine.player import Engine

__all__ = ["Engine"]

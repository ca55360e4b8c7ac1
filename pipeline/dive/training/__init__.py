"""Making the learned player's weights by self-play."""

from pipeline.dive.training.rounds import Plan, train

__all__ = ["Plan", "train"]

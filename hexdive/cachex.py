"""Cachex's rules and formats."""

from pipeline.cachex.board.gamelog import Record
from pipeline.cachex.board.rules import Game

__all__ = ["Game", "Record"]

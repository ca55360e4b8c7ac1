"""DIVE's rules and formats."""

from pipeline.dive.board.record import Record
from pipeline.dive.board.rules import Position

__all__ = ["Position", "Record"]

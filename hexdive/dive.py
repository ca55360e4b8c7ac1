"""DIVE's rules and formats, and the players' opinions of a position or a game."""

from pipeline.dive.board.record import Record, read_record
from pipeline.dive.board.rules import Position
from pipeline.dive.players.advice import Advice, advise
from pipeline.dive.players.analysis import analyse

__all__ = ["Advice", "Position", "Record", "advise", "analyse", "read_record"]

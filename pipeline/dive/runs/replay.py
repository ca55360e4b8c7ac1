"""`hexdive replay` for DIVE."""

import time
from pathlib import Path
from typing import TYPE_CHECKING

from pipeline.batch import Run
from pipeline.dive.board.record import BrokenRecord, Record, read_record, recognises
from pipeline.dive.board.rules import DIRECTIONS
from pipeline.dive.board.screen import Screen
from pipeline.dive.runs.stored import load_game
from pipeline.errors import HexdiveError, InputError
from pipeline.terminal import messages, results

if TYPE_CHECKING:
    from pipeline.report.viewer import Replay

__all__ = ["load", "recognises", "to_text", "view", "watch"]


def load(source: Path, game: int | None = None, *, size: int | None = None, run_policy: bool = False) -> Record:
    """A game of a run, by default its best, or the game in a file. Its `frames()` follow the rules to its score."""
    if size is not None:
        raise InputError("is a game of DIVE; --size is for a Cachex log", source)
    if not source.is_dir():
        if game is not None:
            raise InputError("holds a single game; --game is for runs", source)
        record = read_record(source)
    else:
        record = load_game(Run(source), game)
    try:
        score = record.last().score
    except BrokenRecord as fault:
        raise HexdiveError(f"{source}: game {record.game}: {fault}") from None
    if record.score not in (None, score):
        raise HexdiveError(f"{source}: the game ends on {score:,} points, but is stored with {record.score:,}")
    return record


def watch(record: Record, delay: float, analyse: bool) -> None:
    if analyse:
        raise InputError("--analyse is for Cachex games; for a position of DIVE, use hexdive advise")
    screen, moves = Screen(), len(record.numbers) // 2 - 1
    name = "Move" if record.game is None else f"Game {record.game}, move"
    for move, frame in enumerate(record.frames()):
        time.sleep(delay if move else 0)
        direction = "" if frame.direction is None else f": {DIRECTIONS[frame.direction]}"
        screen.show(frame.position, f"{name} {move} of {moves}{direction}")
    last = record.last()
    if not last.is_over():
        messages.print("The record ends while a move is still legal.")
    results.print(f"Final score: {last.score}")


def to_text(record: Record) -> str:
    return record.to_text()


def view(record: Record, analyse: bool) -> "Replay":
    from pipeline.dive.report import viewer

    return viewer.view(record)

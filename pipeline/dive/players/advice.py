"""`hexdive advise`: reading users' positions, and valuing their moves."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from kernels.dive.features import SCORE_OFFSET
from kernels.dive.rules import MAX_DEPTH
from pipeline.dive.board.rules import DIRECTIONS, MAX_SEEDS, MAX_VALUE, Position
from pipeline.dive.players.player import Player
from pipeline.dive.players.settings import DiveSettings
from pipeline.errors import InputError
from pipeline.textfile import MEGABYTE, Source, parse_json, read_text, source_name

MAX_BYTES = 64 * MEGABYTE
LEARNED_DEPTH = 3  # a person can wait longer for a move than a batch can


@dataclass(frozen=True)
class Question:
    position: Position
    depth: int | None = None
    line: int = 1


@dataclass(frozen=True)
class Advice:
    """`values` are for up, right, down and left, with None for an illegal move."""

    values: list[float | None]
    best: str | None
    depth: int


class Adviser:
    def __init__(self, settings: DiveSettings) -> None:
        self._settings, self._player = settings, Player(settings)

    def advise(self, question: Question) -> Advice:
        """A learned policy's value is the final score that it expects; `classic`'s is diveAI's evaluation."""
        learned, depth = self._settings.weights is not None, question.depth
        if depth is None:
            depth = LEARNED_DEPTH if learned else self._settings.schedule.depth(question.position.score)
        values = self._player.values(question.position, depth)
        legal = {name: value for name, value in zip(DIRECTIONS, values, strict=True) if value is not None}
        if learned:
            values = [None if value is None else max(math.exp(min(value, 60)) - SCORE_OFFSET, 0) for value in values]
        rounded = [None if value is None else round(value, 3) for value in values]
        return Advice(rounded, max(legal, key=legal.__getitem__, default=None), depth)


def read_questions(source: Source) -> Iterator[Question | InputError]:
    """The position on each line, or what is wrong with it. A file may also hold one position over several lines."""
    name, text = source_name(source), read_text(source, MAX_BYTES)
    lines = [(number, line) for number, line in enumerate(text.split("\n"), 1) if line.strip()]
    if not lines:
        raise InputError('is empty; expected lines such as {"board": [16 tiles], "seeds": [2, 3], "score": 10}', name)
    if re.match(r"\s*\[\s*\{", text):
        raise InputError("is a JSON array; put each position on a line of its own, with no [ ] around them", name)
    if len(lines) > 1 and not any(line.lstrip().startswith("{") for _, line in lines[1:]) and "}" not in lines[0][1]:
        lines = [(lines[0][0], text.strip())]
    for number, line in lines:
        try:
            yield _question(parse_json(line, name, number), number)
        except InputError as error:
            yield InputError(error.cause, name, error.line or number)


def _question(entry: Any, line: int) -> Question:
    if not isinstance(entry, dict):
        raise InputError("expected an object with board, seeds and score, one to a line")
    fields = {key.strip().lower(): value for key, value in entry.items()}
    for key in ("board", "seeds", "score"):
        if key not in fields:
            raise InputError(f"has no {key}; a position needs board, seeds and score")
    board, seeds, depth = fields["board"], fields["seeds"], fields.get("depth")
    if isinstance(board, list) and all(isinstance(row, list) and len(row) == 4 for row in board):
        board = [tile for row in board for tile in row]
    if not isinstance(board, list) or len(board) != 16:
        raise InputError("board must list 16 tiles, row by row, with 0 for an empty cell")
    if not isinstance(seeds, list) or not 1 <= len(seeds) <= MAX_SEEDS:
        raise InputError(f"seeds must list from 1 to {MAX_SEEDS} numbers")
    position = Position(
        tuple(_whole(tile, "a tile", 0, MAX_VALUE) for tile in board),
        tuple(_whole(seed, "a seed", 2, MAX_VALUE) for seed in seeds),
        _whole(fields["score"], "score", 0, MAX_VALUE),
    )
    if 1 in position.board:
        raise InputError("no tile is 1; an empty cell is 0")
    if len(set(position.seeds)) < len(position.seeds):
        raise InputError("seeds lists a number twice")
    return Question(position, None if depth is None else _whole(depth, "depth", 0, MAX_DEPTH), line)


def _whole(value: Any, what: str, low: int, high: int) -> int:
    if type(value) not in (int, float) or value != int(value) or not low <= value <= high:
        limit = "2^53" if high == MAX_VALUE else high
        raise InputError(f"{what} must be a whole number from {low} to {limit}, not {repr(value)[:40]}")
    return int(value)

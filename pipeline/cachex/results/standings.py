"""One pass over a tournament's games, keeping only totals."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pyarrow as pa

from pipeline.cachex.board.rules import COLOURS, STEAL
from pipeline.cachex.play.seat import FORFEITS
from pipeline.cachex.runs.table import REASONS, RESULTS, SCHEMA, codes, fingerprints, move_lists
from pipeline.errors import InputError

COLUMNS = [name for name in SCHEMA.names if name not in ("seed", "opening", "red_output", "blue_output")]

_EXAMPLES = 3  # different messages kept for an agent and a cause
_MAX_REMEMBERED = 1 << 22  # games of one pairing; any after that are taken to be distinct


@dataclass
class Meeting:
    """The games with one Red, one Blue and one size. Arrays go by result."""

    results: np.ndarray = field(default_factory=lambda: np.zeros(3, np.int64))
    forfeited: np.ndarray = field(default_factory=lambda: np.zeros(3, np.int64))
    turns: int = 0
    longest: dict[int, tuple[int, int]] = field(default_factory=dict)  # result: turns and -game, of those played out


class Standings:
    """Agents are their places in `names`. Rows must come in the order of their numbers."""

    def __init__(self, names: Sequence[str]) -> None:
        self.names = names
        self.meetings: dict[tuple[int, int, int], Meeting] = defaultdict(Meeting)
        self.reasons = np.zeros(len(REASONS), np.int64)
        self.forfeits: Counter[tuple[int, str]] = Counter()
        self.examples: dict[tuple[int, str], dict[str, dict[str, Any]]] = defaultdict(dict)
        self.cpu_s, self.max_s = np.zeros(len(names)), np.zeros(len(names))
        self.peak_mb = np.full(len(names), np.nan)
        self.first_moves = np.zeros((3, 16, 256))  # games, Red's points and steals, by size and action
        self._distinct: Counter[tuple[int, int]] = Counter()
        self._pairing, self._prints = (0, 0), np.empty(0, np.uint64)

    def add(self, rows: pa.Table) -> None:
        seats = np.stack([codes(rows, colour, self.names) for colour in COLOURS])
        result, reason = codes(rows, "result", RESULTS), codes(rows, "reason", REASONS)
        numbers, sizes = rows["game"].to_numpy(), rows["n"].to_numpy()
        actions, bounds = move_lists(rows)
        turns, forfeited = np.diff(bounds), reason >= REASONS.index(FORFEITS[0])
        wrong = (seats < 0).any(axis=0) | (result < 0) | (reason < 0) | (sizes >> 4 != 0) | (forfeited & (result == 2))
        if wrong.any():
            raise InputError(f"game {numbers[wrong][0]} is not one that this run could hold; try `hexdive check`")

        prints = fingerprints(rows, seats[0])
        high, low = seats.max(axis=0), seats.min(axis=0)
        for part in np.split(np.arange(len(rows)), np.flatnonzero(np.diff(high) | np.diff(low)) + 1):
            self._count_distinct((int(low[part[0]]), int(high[part[0]])), prints[part])
        keys = (seats[0] * len(self.names) + seats[1]) * 16 + sizes
        for key in np.unique(keys).tolist():
            meeting, own = self.meetings[*divmod(key // 16, len(self.names)), key % 16], keys == key
            meeting.results += np.bincount(result[own], minlength=3)
            meeting.forfeited += np.bincount(result[own & forfeited], minlength=3)
            meeting.turns += int(turns[own].sum())
            for outcome in np.unique(result[own & ~forfeited]).tolist():
                row = int(np.argmax(turns * (own & ~forfeited & (result == outcome))))
                meeting.longest[outcome] = max(meeting.longest.get(outcome, (0, 0)), (turns[row], -int(numbers[row])))

        self.reasons += np.bincount(reason, minlength=len(REASONS))
        for row in np.flatnonzero(forfeited).tolist():
            cause, message = (int(seats[1 - result[row], row]), REASONS[reason[row]]), rows["message"][row].as_py()
            self.forfeits[cause] += 1
            if len(self.examples[cause]) < _EXAMPLES:
                example = {"game": numbers[row], "n": sizes[row], "opponent": self.names[seats[result[row], row]]}
                self.examples[cause].setdefault(message, {**example, "message": message or ""})
        for colour, agents in zip(COLOURS, seats, strict=True):
            seconds = rows[f"{colour}_cpu_s"].to_numpy()
            self.cpu_s += np.bincount(agents, seconds, len(self.names))
            np.maximum.at(self.max_s, agents, seconds)
            if rows[f"{colour}_peak_mb"].null_count < len(rows):
                np.fmax.at(self.peak_mb, agents, rows[f"{colour}_peak_mb"].to_numpy())

        begun = turns > 1
        first = sizes[begun] * 256 + (actions[bounds[:-1][begun]] & 255)
        weights = (None, np.array([1, 0, 0.5])[result[begun]], actions[bounds[:-1][begun] + 1] == STEAL)
        self.first_moves += np.reshape([np.bincount(first, weight, 16 * 256) for weight in weights], (3, 16, 256))

    def _count_distinct(self, pairing: tuple[int, int], prints: np.ndarray) -> None:
        if pairing != self._pairing:
            self._pairing, self._prints = pairing, prints[:0]
        if len(self._prints) >= _MAX_REMEMBERED:
            self._distinct[pairing] += len(prints)
            return
        known = np.concatenate([self._prints, np.sort(prints)])
        known.sort(kind="stable")  # which merges two sorted runs in one pass
        self._prints = known[np.concatenate([[True], known[1:] != known[:-1]])]
        self._distinct[pairing] = len(self._prints)

    def distinct(self, one: int, other: int) -> int:
        return self._distinct[min(one, other), max(one, other)]

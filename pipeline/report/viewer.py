"""Games for the replay viewer. Python works out every position; static/viewer.js only draws them.

A game travels as base64 of deflated JSON, and is unpacked when it is chosen.

- DIVE: `tiles`, a list of [text, [[prime, power], ...]] whose first entry is the empty cell, and `frames`, each
  [board, seeds, score, direction, spawned cell] with tiles and seeds as places in `tiles`.
- Cachex: `n`, and `frames`, each with `stones` (a letter for each cell), `text`, and lists of cells to mark.
"""

import base64
import functools
import json
import math
import zlib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from pipeline.cachex import replay as cachex
from pipeline.dive import replay as dive
from pipeline.dive.record import Record
from pipeline.dive.rules import DIRECTIONS
from pipeline.report import document
from pipeline.report.runs import Shown, open_runs
from pipeline.report.spelling import counted
from pipeline.terminal import messages, printable

MAX_BYTES = 2_500_000  # for all the games of a report

_ENDINGS = {
    "connection": "{winner} wins by connecting",
    "repetition": "Drawn: the position came up seven times",
    "turn-limit": "Drawn at the turn limit",
}


@dataclass(frozen=True)
class Replay:
    title: str
    data: str
    facts: dict[str, Any] = field(default_factory=dict)  # for the template


@dataclass
class Shelf:
    """A report's replays, by run and game, for as long as there is room."""

    replays: dict[tuple[int, int], Replay] = field(default_factory=dict)
    room: int = MAX_BYTES

    def add(self, shown: Shown, game: int, replay: Replay) -> bool:
        if fits := len(replay.data) <= self.room:
            self.replays[shown.place, game] = replay
            self.room -= len(replay.data)
        return fits


def export_viewer(game_name: str, source: Path, *, game: int | None, out: Path) -> None:
    """Write a page that plays one game of a run or a file."""
    document.check_destination(out)
    replay = of_dive(dive.load(source, game)) if game_name == "dive" else of_cachex(cachex.load(source, game))
    runs = open_runs([source]) if source.is_dir() else []
    document.write(out, "replay.html", game=game_name, replay=replay, runs=runs, source=source.name)
    messages.print(printable(f"Wrote {out}"))


def of_dive(record: Record) -> Replay:
    places: dict[int, int] = {0: 0}
    frames = []
    for frame in record.frames():
        position = frame.position
        board, seeds = ([places.setdefault(n, len(places)) for n in part] for part in (position.board, position.seeds))
        direction = None if frame.direction is None else DIRECTIONS[frame.direction]
        # Numbers that may pass 2^53 go as text, which JavaScript would not round.
        frames.append([board, seeds, str(position.score), direction, frame.spawned])
    tiles = [[str(tile or ""), [[str(prime), power] for prime, power in factors(tile)]] for tile in places]
    title = f"{counted(position.score, 'point')} in {counted(len(frames) - 1, 'move')}"
    title = title if record.game is None else f"Game {record.game}: {title}"
    return Replay(title, _packed({"tiles": tiles, "frames": frames}), {"rules": record.rules})


def factors(number: int) -> list[tuple[int, int]]:
    """Primes and their powers. What is left once those under 2^16 are taken out counts as one prime."""
    found = []
    primes = _primes()[: np.searchsorted(_primes(), math.isqrt(number), side="right")]
    for prime in primes[number % primes == 0].tolist():
        power = 0
        while number % prime == 0:
            number, power = number // prime, power + 1
        found.append((prime, power))
    return [*found, (number, 1)] if number > 1 else found


@functools.cache
def _primes() -> np.ndarray:
    sieve = np.arange(1 << 16) > 1
    for number in range(2, 1 << 8):
        sieve[number * number :: number] = False
    return np.flatnonzero(sieve)


def of_cachex(record: cachex.Record, why: str = "") -> Replay:
    frames: list[dict[str, Any]] = []
    for position in cachex.positions(record):
        stones = "".join(position["rows"])
        placed = [position["placed"]] if position["placed"] else []
        marked = {"placed": placed, "captured": position["captured"], "chain": position["chain"]}
        marks = {name: [r * record.n + q for r, q in cells] for name, cells in marked.items()}
        marks["stolen"] = [frames[-1]["stones"].index("r")] if position["steal"] else []
        frames.append({"stones": stones, "colour": position["colour"], "text": _turn_text(position), **marks})
    ending = _ENDINGS.get(record.reason or "", "{winner} wins by forfeit ({reason})")
    ending = (
        ending.format(winner=(record.result or "").title(), reason=record.reason) if record.result else "No verdict"
    )
    number = "" if record.number is None else f"Game {record.number}: "
    pairing = f"{record.red} against {record.blue} on {record.n} \N{MULTIPLICATION SIGN} {record.n}"
    shown = {"red": record.red, "blue": record.blue, "ending": ending, "message": record.message or ""}
    data = {"n": record.n, "frames": frames, **{name: printable(text) for name, text in shown.items()}}
    return Replay(f"{why[:1].upper()}{why[1:]} (game {record.number})" if why else number + pairing, _packed(data),
                  {"n": record.n})  # fmt: skip


def _turn_text(position: dict[str, Any]) -> str:
    if not position["turn"]:
        return "The empty board"
    move = f"{'steals, to ' * position['steal']}{tuple(position['placed'])}"
    taken = f", captures {len(position['captured'])}" * bool(position["captured"])
    return f"{position['colour'].title()} {move}{taken}"


def _packed(data: dict[str, Any]) -> str:
    return base64.b64encode(zlib.compress(json.dumps(data, separators=(",", ":")).encode())).decode()

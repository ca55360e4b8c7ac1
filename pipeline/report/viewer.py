"""Games for the replay viewer. Python works out every position; static/viewer.js only draws them.

A game travels as base64 of deflated JSON, and is unpacked when it is chosen.
"""

import base64
import json
import zlib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pipeline.games import replays_of
from pipeline.report import document
from pipeline.report.runs import Shown, open_runs

MAX_BYTES = 2_500_000  # for all the games of a report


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
    replays = replays_of(game_name, source)
    write_viewer(game_name, source, replays.view(replays.load(source, game), False), out)


def write_viewer(game_name: str, source: Path, replay: Replay, out: Path) -> None:
    document.check_destination(out)
    runs = open_runs([source]) if source.is_dir() else []
    document.write(out, game_name, "replay.html", game=game_name, replay=replay, runs=runs, source=source.name)


def packed(data: dict[str, Any]) -> str:
    return base64.b64encode(zlib.compress(json.dumps(data, separators=(",", ":")).encode())).decode()

"""Games for the replay viewer: static/viewer.js chooses and plays them, and each game's stage.js draws them.

They travel in bundles, each base64 of deflated JSON, so that many short games are compressed together.
"""

import base64
import json
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pipeline.games import game_named, replays_of
from pipeline.report import document
from pipeline.report.runs import open_runs
from pipeline.terminal import printable

MAX_BYTES = 4_000_000  # for all the games of a report


@dataclass(frozen=True)
class Replay:
    """A link on the page names some tags, and opens the games that have all of them, by `order`."""

    title: str
    data: dict[str, Any]  # for the game's stage.js
    tags: Sequence[str] = ()
    order: float = 0
    about: str = ""  # what a page of this game alone adds to its title


@dataclass
class Shelf:
    """A page's games, for as long as there is room."""

    room: float = MAX_BYTES
    replays: list[Replay] = field(default_factory=list)
    bundles: list[str] = field(default_factory=list)

    def add(self, replays: Sequence[Replay]) -> bool:
        """Take all of these, or none."""
        games = [[printable(replay.title), replay.tags, replay.order, replay.data] for replay in replays]
        bundle = base64.b64encode(zlib.compress(json.dumps(games, separators=(",", ":")).encode())).decode()
        if fits := len(bundle) <= self.room:
            self.replays += replays
            self.bundles.append(bundle)
            self.room -= len(bundle)
        return fits


def export_viewer(game_name: str, source: Path, *, game: int | None, out: Path) -> None:
    """Write a page that plays one game of a run or a file."""
    replays = replays_of(game_name, source)
    write_viewer(game_name, source, replays.view(replays.load(source, game), False), out)


def write_viewer(game_name: str, source: Path, replay: Replay, out: Path) -> None:
    document.check_destination(out)
    runs = open_runs([source]) if source.is_dir() else []
    shelf = Shelf(room=float("inf"))
    shelf.add([replay])
    title = game_named(game_name).TITLE
    document.write(out, game_name, "replay.html", game=title, shelf=shelf, runs=runs, source=source.name)

"""The list of games, and all that shared code may ask of one.

A game is a module with the members of `Game`. Each part is a module too, imported only when it is asked for, so that
a summary never waits for the libraries of a report.
"""

import importlib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from types import ModuleType, SimpleNamespace
from typing import TYPE_CHECKING, Any, Protocol, cast, runtime_checkable

from pipeline.errors import InputError
from pipeline.signature import Signature

if TYPE_CHECKING:
    import pyarrow as pa

    from pipeline.batch import Numbers, Run
    from pipeline.compare import Contest
    from pipeline.report.runs import Shown
    from pipeline.report.viewer import Replay

GAMES = {"dive": "pipeline.dive.parts", "cachex": "pipeline.cachex.parts", "hex": "pipeline.hex.parts"}

Fault = Callable[[str], None]
Summary = dict[str, Any]


class Summaries(Protocol):
    def summarise(self, run: "Run") -> Summary:
        """The run's figures, as JSON values."""

    def show(self, summary: Summary) -> None:
        """Print them on `terminal.results`."""

    def headline(self, summary: Summary) -> str:
        """One line that tells this run from others."""

    def table(self, run: "Run", summary: Summary) -> Iterable[Sequence[Any]]:
        """A header and rows, for a spreadsheet."""


class Digests(Protocol):
    """For a game whose runs are so long that reading every row for a summary is slow: see `batch.digests`."""

    VERSION: int  # raised whenever `digest` changes
    COLUMNS: list[str]

    def digest(self, rows: "pa.Table") -> bytes: ...


class Comparisons(Protocol):
    def contest(self, runs: Sequence["Run"], summaries: Sequence[Summary]) -> "Contest":
        """What these runs are ranked by. Each has some rows."""


class Checks(Protocol):
    def check_rows(self, run: "Run", numbers: "Numbers", fault: Fault) -> Counter[str]:
        """Judge these stored rows by the rules, and count what was checked. A run may be checked in any pieces."""

    def checked(self, run: "Run", counts: Counter[str]) -> str:
        """The counts of all the pieces, in words."""

    def recognises(self, text: str) -> bool:
        """Whether a file that opens with this text is the game's."""

    def check_file(self, path: Path, fault: Fault) -> str:
        """Judge such a file, and say what was checked."""


class Reports(Protocol):
    def contents(self, runs: Sequence["Shown"]) -> dict[str, Any]:
        """The values for the game's report.html."""


@runtime_checkable
class Feedback(Protocol):
    """What a game's `Reports` has as well, if its runs are between entrants."""

    def feedback(self, shown: "Shown") -> Iterable[tuple[str, dict[str, Any]]]:
        """Each entrant's name, and the values for the game's feedback.html."""


class Replays(Protocol):
    """A record is one game, of whatever type the game likes."""

    def recognises(self, text: str) -> bool:
        """Whether a file that opens with this text is a record."""

    def load(self, source: Path, game: int | None = None, *, size: int | None = None, run_policy: bool = False) -> Any:
        """The record in a file, or one of a run's. Code that a run holds is executed only with `run_policy`."""

    def watch(self, record: Any, delay: float, analyse: bool) -> None:
        """Play it in the terminal."""

    def to_text(self, record: Any) -> str:
        """As a file that `load` reads."""

    def view(self, record: Any, analyse: bool) -> "Replay":
        """For the viewer."""


class Moves(Protocol):
    SCHEMA: "pa.Schema"

    def moves(self, run: "Run", games: Sequence[int] | None, run_policy: bool) -> Iterator["pa.Table"]:
        """A row for each move of these games, or of every game whose moves are stored."""


class Game(Protocol):
    TITLE: str
    TEMPLATES: Path  # a folder with report.html, and any of style.css, stage.html and stage.js: see docs/reports.md
    SIGNATURES: dict[str, Signature]

    def summaries(self) -> Summaries: ...

    def digests(self) -> Digests | None: ...

    def comparisons(self) -> Comparisons: ...

    def checks(self) -> Checks: ...

    def reports(self) -> Reports: ...

    def replays(self) -> Replays | None:
        """None if its results are not games to watch."""

    def moves(self) -> Moves | None: ...


def game_named(name: str) -> Game:
    """The game that a manifest names."""
    if name in GAMES:
        return cast(Game, importlib.import_module(GAMES[name]))
    if name in _unlisted():
        return cast(Game, _Unlisted(name))
    raise InputError(f"this hexdive does not know the game {name!r}")


def all_games() -> Iterator[Game]:
    yield from map(game_named, GAMES)
    yield from map(game_named, _unlisted())


def replays_of(name: str, source: Path) -> Replays:
    if (replays := game_named(name).replays()) is None:
        raise InputError(f"is a {name} run, which has no games to replay; try hexdive report", source)
    return replays


def _unlisted() -> list[str]:
    import pipeline

    found = (path.parent.name for folder in pipeline.__path__ for path in Path(folder).glob("*/summary.py"))
    return [name for name in found if name not in (*GAMES, "batch")]


class _Unlisted:
    """A game as release 0.1 had users add one: a package in `pipeline` with a `summary.py` and a `check.py`."""

    def __init__(self, name: str) -> None:
        self.TITLE = name

    def __getattr__(self, part: str) -> Any:
        raise InputError(f"this hexdive has no {part} for the game {self.TITLE!r}")

    def _module(self, name: str) -> ModuleType:
        return importlib.import_module(f"pipeline.{self.TITLE}.{name}")

    def summaries(self) -> SimpleNamespace:
        return SimpleNamespace(**{"headline": lambda summary: ""} | vars(self._module("summary")))

    def checks(self) -> SimpleNamespace:
        check = self._module("check")

        def check_rows(run: "Run", numbers: "Numbers", fault: Fault) -> Counter[str]:
            # It checks a whole run at once, so the piece with the first row does it all.
            return Counter([check.check_run(run, fault)] if run.done.first in numbers else [])

        made = {"check_rows": check_rows, "checked": lambda run, counts: "".join(counts), "recognises": lambda _: False}
        return SimpleNamespace(**made | vars(check))

    def replays(self) -> None:
        return None

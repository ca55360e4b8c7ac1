"""The runs on a page, each with the letter, name and colour that stand for it."""

import functools
import os
import shlex
import string
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pipeline.batch import Run
from pipeline.batch.summary import summarise
from pipeline.compare import compare, open_comparable
from pipeline.errors import InputError

COLOURS = 8  # --run-0 and so on, in report.css
MAX_RUNS = 2 * COLOURS  # the second eight are dashed


@dataclass
class Shown:
    run: Run
    place: int
    name: str
    alone: bool = True  # on its page

    @functools.cached_property
    def summary(self) -> dict[str, Any]:
        return summarise(self.run)

    @property
    def letter(self) -> str:
        return string.ascii_uppercase[self.place]

    @property
    def colour(self) -> str:
        return f"run-{self.place % COLOURS}"

    @property
    def dashed(self) -> bool:
        return self.place >= COLOURS

    @property
    def tag(self) -> str:
        """What its games are tagged with, in the viewer."""
        return f"run{self.place}"

    def titled(self, title: str) -> str:
        """The title of one of its games, in a list that may have other runs' games too."""
        return title if self.alone else f"{self.letter}: {title}"

    def command(self, verb: str, *flags: object) -> str:
        """A hexdive command about this run, ready to paste."""
        return shlex.join(["hexdive", verb, str(self.run.path), *map(str, flags)])


def open_runs(folders: Sequence[str | os.PathLike[str]]) -> list[Shown]:
    """A folder that is named twice counts once."""
    if len(runs := open_comparable(folders)) > MAX_RUNS:
        raise InputError(f"a report compares at most {MAX_RUNS} runs")
    if not runs:
        raise InputError("a report needs at least one run")
    paths = [Path(os.path.abspath(run.path)) for run in runs]
    return [Shown(run, place, _name(paths[place], paths), len(runs) == 1) for place, run in enumerate(runs)]


def ranking(runs: Sequence[Shown]) -> dict[str, Any] | None:
    """What `hexdive compare` says of the runs that have results, if there are several. Each entry has its `run`."""
    if len(played := [shown for shown in runs if shown.run.done]) < 2:
        return None
    ranked = compare(*zip(*((shown.run, shown.summary, shown.name) for shown in played), strict=True))
    return ranked | {"runs": [entry | {"run": played[entry["place"]]} for entry in ranked["runs"]]}


def _name(path: Path, paths: Sequence[Path]) -> str:
    """The shortest ending of a path that no other has."""
    for depth in range(1, len(path.parts)):
        if sum(other.parts[-depth:] == path.parts[-depth:] for other in paths) == 1:
            return str(Path(*path.parts[-depth:]))
    return str(path)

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
from pipeline.errors import InputError

COLOURS = 8  # --run-0 and so on, in report.css
MAX_RUNS = 2 * COLOURS  # the second eight are dashed


@dataclass
class Shown:
    run: Run
    place: int
    name: str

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

    def command(self, verb: str, *flags: object) -> str:
        """A hexdive command about this run, ready to paste."""
        return shlex.join(["hexdive", verb, str(self.run.path), *map(str, flags)])


def open_runs(folders: Sequence[str | os.PathLike[str]]) -> list[Shown]:
    """A folder that is named twice counts once."""
    runs: dict[Path, Run] = {}
    for folder in folders:
        run = Run(folder)
        first = next(iter(runs.values()), run)
        if run.game != first.game:
            cause = f"is a {run.game} run and {first.path} is a {first.game} run; a report is about one game"
            raise InputError(cause, folder)
        runs.setdefault(run.path.resolve(), run)
        if len(runs) > MAX_RUNS:
            raise InputError(f"a report compares at most {MAX_RUNS} runs")
    if not runs:
        raise InputError("a report needs at least one run")
    paths = [Path(os.path.abspath(run.path)) for run in runs.values()]
    return [Shown(run, place, _name(paths[place], paths)) for place, run in enumerate(runs.values())]


def _name(path: Path, paths: Sequence[Path]) -> str:
    """The shortest ending of a path that no other has."""
    for depth in range(1, len(path.parts)):
        if sum(other.parts[-depth:] == path.parts[-depth:] for other in paths) == 1:
            return str(Path(*path.parts[-depth:]))
    return str(path)

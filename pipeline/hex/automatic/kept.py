"""Lemmas that outlast their search, so that a later search, or another worker's, goes on from them.

They come in bundles, which never change once made. A bundle is gzip text: a line of JSON that lists lemmas, and then
the proof steps that no earlier bundle has. A step's label names its bundle, as in #3fa9c1d2e4b7.12.
"""

import contextlib
import gzip
import io
import json
import re
import uuid
import zlib
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from pipeline import files
from pipeline.hex.board.diagram import Diagram
from pipeline.hex.board.hdg import format_hdg

FORMAT = 2
SUFFIX = ".lemmas"
MOST_LEMMAS = 6000  # that a search starts from

_LABEL = re.compile(r"(#[0-9a-f]+\.[0-9]+)")
_DAMAGE = (OSError, EOFError, zlib.error, ValueError, TypeError, KeyError, IndexError, RecursionError)


class Lemma(NamedTuple):
    """Bit i of `needs` and `carrier` is the diagram's empty cell number i, in reading order."""

    goal: int  # as kernels/hex/steps.py packs it
    needs: int
    carrier: int
    label: str
    mirror_label: str  # of the step's mirror image, if the diagram has a symmetry
    rank: float  # the higher, the more it is worth keeping
    pairs: tuple[int, ...] = ()  # its parts of two cells, each as a mask
    parts: tuple["Lemma", ...] = ()  # its larger ones


class Cost(NamedTuple):
    cpu_s: float = 0.0
    positions: int = 0


class LostSteps(Exception):
    """A lemma rests on a bundle that has gone or is damaged."""


class Kept:
    """One diagram's bundles, in memory and in `folder` if there is one. `spent` counts those made at `limit`."""

    def __init__(self, diagram: Diagram, folder: Path | None = None, limit: float = 0.0) -> None:
        self.folder, self.limit = folder, limit
        self.lemmas: dict[tuple[int, int, int], Lemma] = {}
        self.generation = 0  # how many searches have followed one another
        self.spent = Cost()
        self.bundles: dict[str, bytes] = {}
        self._drawing, self._cells = format_hdg(diagram, title=False), len(diagram.empty)

    def load(self) -> list[Lemma]:
        """Take in the bundles that are new in the folder, and return their lemmas. A damaged one is passed over."""
        fresh: list[Lemma] = []
        for path in sorted(self.folder.glob(f"*{SUFFIX}")) if self.folder else ():
            with contextlib.suppress(*_DAMAGE):
                fresh += self._take(path.stem, path.read_bytes()) if path.stem not in self.bundles else []
        return fresh

    def add(self, name: str, lemmas: Sequence[Lemma], steps: Iterable[str], generation: int, cost: Cost) -> None:
        head = {"format": FORMAT, "diagram": self._drawing, "generation": generation, "limit": self.limit}
        text = "\n".join([json.dumps(head | {"cost": cost, "lemmas": lemmas}), *steps])
        self._take(name, gzip.compress(text.encode(), compresslevel=1))
        if self.folder:
            with contextlib.suppress(OSError):  # such as on a worker that cannot see the run; the search goes on
                self.folder.mkdir(parents=True, exist_ok=True)
                with files.replacing(self.folder / f"{name}{SUFFIX}") as stream:
                    stream.write(self.bundles[name])

    def best(self, count: int) -> list[Lemma]:
        return sorted(self.lemmas.values(), key=lambda lemma: (-lemma.rank, lemma[:3]))[:count]

    def lacks(self, fact: tuple[int, int, int], rank: float) -> bool:
        """Whether a lemma is new, or has risen enough in rank to be listed again."""
        return fact not in self.lemmas or rank >= self.lemmas[fact].rank + 1

    def summary(self) -> tuple[int, dict[tuple[int, int, int], Lemma]]:
        """The `generation` and the `lemmas`, for a search on another machine."""
        return self.generation, {lemma[:3]: lemma for lemma in self.best(MOST_LEMMAS)}

    def emptied(self) -> "Kept":
        """Delete the bundles, and forget their lemmas."""
        for path in self.folder.glob(f"*{SUFFIX}") if self.folder else ():
            path.unlink(missing_ok=True)
        self.lemmas, self.bundles, self.spent = {}, {}, Cost()
        return self

    def steps(self, roots: Sequence[str]) -> tuple[list[str], list[str]]:
        """The lines of the steps that these labels rest on, numbered from 1, and the labels' new names."""
        bodies: dict[str, str] = {}
        numbers: dict[str, str] = {}
        lines: list[str] = []
        unread = dict(self.bundles)
        todo: list[tuple[str, list[str] | None]] = [(label, None) for label in reversed(roots)]
        try:
            while todo:
                label, pieces = todo.pop()  # of the step's text, in which every other piece is a premise's label
                if pieces:
                    pieces[1::2] = [numbers[premise] for premise in pieces[1::2]]
                    numbers[label] = f"#{len(lines) + 1}"
                    lines.append(f"{numbers[label]} {''.join(pieces)}")
                elif label not in numbers:
                    if label not in bodies:
                        text = gzip.decompress(unread.pop(label[1:].partition(".")[0])).decode()
                        bodies.update(line.partition(" ")[::2] for line in text.split("\n")[1:])
                    pieces = _LABEL.split(bodies.pop(label))
                    todo.append((label, pieces))
                    todo += [(premise, None) for premise in pieces[1::2] if premise not in numbers]
        except _DAMAGE:
            raise LostSteps from None
        return lines, [numbers[label] for label in roots]

    def _lemma(self, listed: list[Any]) -> Lemma:
        goal, needs, carrier, label, mirror_label, rank, pairs, parts = listed
        masks = [int(needs), int(carrier), *map(int, pairs)]
        if any(mask >> self._cells for mask in masks) or any(pair.bit_count() != 2 for pair in masks[2:]):
            raise ValueError("a lemma has cells that the diagram lacks")
        labels, inner = (str(label), str(mirror_label)), tuple(map(self._lemma, parts))
        return Lemma(int(goal), masks[0], masks[1], *labels, float(rank), tuple(masks[2:]), inner)

    def _take(self, name: str, bundle: bytes) -> list[Lemma]:
        with gzip.open(io.BytesIO(bundle)) as stream:
            head = json.loads(stream.readline())
        if (head["format"], head["diagram"]) != (FORMAT, self._drawing):
            return []
        lemmas = list(map(self._lemma, head["lemmas"]))
        if head["limit"] == self.limit:
            self.spent = Cost(self.spent.cpu_s + head["cost"][0], self.spent.positions + head["cost"][1])
        self.generation = max(self.generation, int(head["generation"]))
        self.bundles[name] = bundle
        for lemma in lemmas:
            if lemma.rank >= self.lemmas.get(lemma[:3], lemma).rank:
                self.lemmas[lemma[:3]] = lemma
        return lemmas


def new_name() -> str:
    return uuid.uuid4().hex[:12]

"""All that `hexdive prove` does for one diagram: search, write the proof, and have it checked."""

import math
import time
from collections.abc import Iterator
from dataclasses import dataclass, field

from pipeline.errors import InputError
from pipeline.hex.automatic.extract import Extract
from pipeline.hex.automatic.goal import Goal
from pipeline.hex.automatic.search import Answer, Search
from pipeline.hex.board.diagram import Cell, Diagram, Side
from pipeline.hex.checker import Checked, check_text
from pipeline.hex.proofs.proof import claim_text, document

# Names the proofs that the search finds, and so is part of a run's identity. A test says when it must change.
SIGNATURE = "5ca11159c149"
MIN_MEMORY_MB, MAX_MEMORY_MB = 16, 65536

_Found = tuple[str, Cell | None, Answer]  # a claim's word, its cell, and its proof


@dataclass(frozen=True)
class ProveSettings:
    seconds: float = 60.0  # of CPU time, for all the searching on one diagram
    memory_mb: int = 2048
    to_move: Side | None = None  # None: as the diagram says
    minimal: bool = False

    def __post_init__(self) -> None:
        if not 0 < self.seconds < math.inf:
            raise InputError(f"--time must be a number of seconds above 0, not {self.seconds:g}")
        if not MIN_MEMORY_MB <= self.memory_mb <= MAX_MEMORY_MB:
            raise InputError(f"--memory must be from {MIN_MEMORY_MB} to {MAX_MEMORY_MB} MB, not {self.memory_mb}")
        if self.to_move not in (None, "red", "blue"):
            raise InputError(f"--to-move must be red or blue, not {self.to_move!r}")


@dataclass(frozen=True)
class Result:
    """Every finding is the checker's, read from `proof`. `gave_up` is `time` or `memory` if a question is left open."""

    to_move: Side
    proof: str | None = field(repr=False)
    checked: Checked | None
    gave_up: str | None
    positions: int
    search_s: float
    check_s: float

    @property
    def verdict(self) -> str:
        return self.checked.verdict if self.checked else "unknown"


def prove(diagram: Diagram, settings: ProveSettings | None = None) -> Result:
    inquiry = _Inquiry(diagram, settings or ProveSettings())  # this may compile, which is not the diagram's time
    started = time.thread_time()
    text = inquiry.run()
    searched = time.thread_time()
    checked = check_text(text, "the search's own proof") if text else None
    times = searched - started, time.thread_time() - searched
    return Result(inquiry.to_move, text, checked, inquiry.gave_up, inquiry.positions, *times)


class _Inquiry:
    """The questions about one diagram. They share a search, and so its lemmas, until its memory is full."""

    def __init__(self, diagram: Diagram, settings: ProveSettings) -> None:
        self.diagram, self.settings = diagram, settings
        self.to_move = settings.to_move or diagram.to_move
        self.gave_up: str | None = None
        self.positions = 0
        self._search = Search(Goal(diagram), settings.memory_mb)
        self._deadline = math.inf
        self._found: list[_Found] = []  # not yet written out
        self._steps: list[str] = []
        self._claims: list[str] = []

    def run(self) -> str | None:
        """The proof of as much as could be settled."""
        self._deadline = time.thread_time() + self.settings.seconds
        verdict = self._ask(("valid", "invalid"), self.to_move)
        if verdict and verdict.winner == "red":
            for cell in self._cells() if self.to_move == "red" else ():
                self._ask(("wins", "loses"), "blue", red=cell)
            for cell in self._cells() if self.settings.minimal else ():
                self._ask(("spare", "needed"), self.to_move, blue=cell)
        self._write_out()
        del self._search
        return document(self.diagram, self.to_move, self._steps + self._claims) if verdict else None

    def _cells(self) -> Iterator[Cell]:
        """From the middle outwards: the easy cases come first, and leave lemmas for the hard ones."""
        cells = sorted(self.diagram.empty)
        rows, columns = sum(r for r, _ in cells), sum(c for _, c in cells)

        def distance(cell: Cell) -> int:
            dr, dc = cell[0] * len(cells) - rows, cell[1] * len(cells) - columns
            return dr * dr + dr * dc + dc * dc

        return (cell for cell in sorted(cells, key=distance) if not self.gave_up)

    def _ask(
        self, words: tuple[str, str], mover: Side, red: Cell | None = None, blue: Cell | None = None
    ) -> Answer | None:
        stones = [red] if red else [], [blue] if blue else []
        while not (answer := self._search.ask(mover, lambda: time.thread_time() > self._deadline, *stones)):
            if not (self._search.is_full and self._found):
                self.gave_up = "memory" if self._search.is_full else "time"
                return None
            self._write_out()
            self._search = Search(self._search.goal, self.settings.memory_mb)
        if answer.winner == mover and not answer.move:
            answer = answer._replace(move=self._search.spare_move(answer.step, [*stones[0], *stones[1]]))
        self._found.append((words[answer.winner == "blue"], red or blue, answer))
        return answer

    def _write_out(self) -> None:
        self.positions += self._search.positions
        if self._found:
            extract = Extract(self._search, [answer.step for _, _, answer in self._found])
            self._steps += extract.lines(len(self._steps))
            self._claims += [claim_text(word, cell, by.move, extract.label(by.step)) for word, cell, by in self._found]
            self._found = []

"""The proof checker. It uses nothing of the search, of the proof writer or even of the `.hdg` reader.

`board` turns the drawing into graphs, `rules` holds the rules of inference, and this file reads the text and
checks its claims. docs/hex-proofs.md says why the rules are sound.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field

from pipeline.errors import HexdiveError, InputError
from pipeline.hex.checker.board import Board, Cell, Fault
from pipeline.hex.checker.rules import CUT, RED_GOAL, Fact, Facts
from pipeline.textfile import MEGABYTE, Source, read_text, source_name

VERSION = 1
MAX_FILE = 512 * MEGABYTE
_MAX_LINE = 100_000
_MAX_DRAWING = 66

# For each claim about a cell: who wins, and who is given that cell.
_ABOUT_A_CELL = {"wins": ("red", "red"), "loses": ("blue", "red"), "spare": ("red", "blue"), "needed": ("blue", "blue")}


class ProofError(HexdiveError):
    """A proof that does not hold.

    >>> from pathlib import Path
    >>> _ = Path("bad.proof").write_text("hexdive proof 1\\nto-move blue\\n")
    >>> try:
    ...     hexdive.hex.check_proof("bad.proof")
    ... except hexdive.hex.ProofError as error:
    ...     print(error.line)
    3
    """

    def __init__(self, cause: str, file: str, line: int) -> None:
        super().__init__(cause, file, line)
        self.cause, self.file, self.line = cause, file, line

    def __str__(self) -> str:
        return f"{self.file}, line {self.line}: {self.cause}"


@dataclass
class Checked:
    """What a proof has been seen to prove."""

    board: Board
    drawing: str  # the diagram as `.hdg` text, with its title
    to_move: str
    steps: int = 0
    verdict: str = ""
    # By (word, cell): the winner's first move, if any, and the step. The verdict's cell is None.
    claims: dict[tuple[str, Cell | None], tuple[Cell | None, Fact]] = field(default_factory=dict, repr=False)

    @property
    def move(self) -> Cell | None:
        """The winner's first move, if the winner moves first."""
        return self.claims[self.verdict, None][0]

    @property
    def used_cells(self) -> list[Cell]:
        """The empty cells that the proof of the verdict uses."""
        fact = self.claims[self.verdict, None][1]
        return self.board.cells_in(fact.needs | fact.carrier)

    @property
    def winning_moves(self) -> list[Cell] | None:
        """Red's winning first moves, or None unless the proof settles every move."""
        return [] if (self.verdict, self.to_move) == ("invalid", "red") else self._settled("wins", "loses")

    @property
    def spare_cells(self) -> list[Cell] | None:
        """The cells that Red can do without, one at a time, or None unless the proof settles every cell."""
        return self._settled("spare", "needed")

    def _settled(self, yes: str, no: str) -> list[Cell] | None:
        cells = self.board.cells_in(self.board.empty)
        if all((yes, cell) in self.claims or (no, cell) in self.claims for cell in cells):
            return [cell for cell in cells if (yes, cell) in self.claims]
        return None


def check_file(source: Source) -> Checked:
    return check_text(read_text(source, MAX_FILE), source_name(source))


def check_text(text: str, name: str = "proof") -> Checked:
    """Raise ProofError unless every step and claim holds, and InputError if this is no proof of a known version."""
    number, title = 0, ""

    def content() -> Iterator[str]:
        nonlocal number, title
        for number, line in enumerate(text.split("\n"), 1):  # noqa: B007
            line, _, comment = line.partition(";")
            if len(line) > _MAX_LINE:
                raise Fault(f"the line is past the limit of {_MAX_LINE:,} characters")
            title = title or comment.strip()
            if line and not line.isspace():
                yield line.lower()

    lines = content()
    try:
        _check_version(next(lines, "").split(), name)
        turn = next(lines, "").split()
        if turn not in (["to-move", "red"], ["to-move", "blue"]) or next(lines, "").split() != ["diagram"]:
            raise Fault("expected `to-move red` or `to-move blue`, and then `diagram`")
        title, drawing = "", []
        while (line := next(lines, "")).split() != ["steps"]:
            drawing.append(line.expandtabs(8).upper().rstrip())
            if not line or len(drawing) > _MAX_DRAWING:
                raise Fault(f"expected `steps`, after a diagram of at most {_MAX_DRAWING} lines")
        checked = Checked(Board(drawing), "\n".join([f"; {title}"] * bool(title) + drawing) + "\n", turn[1])
        facts = Facts(checked.board)
        for line in lines:
            if line.lstrip()[0] == "#":
                facts.add(line)
            elif line.split() == ["end"]:
                break
            else:
                _check_claim(line.split(), facts, checked)
        else:
            raise Fault("the proof is cut short: there is no `end`")
        if not checked.verdict:
            raise Fault("the proof claims neither `valid` nor `invalid`")
        if next(lines, None) is not None:
            raise Fault("there is text after `end`")
    except Fault as fault:
        raise ProofError(str(fault), name, number) from None
    checked.steps = len(facts.known)
    return checked


def _check_version(words: list[str], name: str) -> None:
    if words[:2] != ["hexdive", "proof"] or len(words) != 3:
        raise InputError(f"is not a proof: it must begin `hexdive proof {VERSION}`", name, 1)
    if words[2] != str(VERSION):
        raise InputError(f"is a proof of version {words[2][:20]}; this hexdive reads version {VERSION}", name, 1)


def _check_claim(words: list[str], facts: Facts, checked: Checked) -> None:
    word, rest = words[0], words[1:]
    cell, holder, first = 0, "", checked.to_move
    if word in ("valid", "invalid"):
        winner = "red" if word == "valid" else "blue"
    elif word in _ABOUT_A_CELL and rest:
        winner, holder = _ABOUT_A_CELL[word]
        cell, rest = facts.cells(rest[:1]), rest[1:]
        first = "blue" if holder == "red" else first
    else:
        raise Fault(f"expected a step or a claim, not `{word[:20]}`")
    if not (len(rest) == 1 or (len(rest) == 3 and rest[0] == "by")):
        raise Fault(f"expected `{word}{' CELL' * bool(cell)} [by CELL] #STEP`")
    move, fact = facts.cells(rest[1:-1]), facts.step(rest[-1])
    if move and (first != winner or move == cell):
        raise Fault(f"{winner.title()} cannot play {rest[1]} first here")
    if fact.goal != (RED_GOAL if winner == "red" else CUT):
        raise Fault(f"step {rest[-1]} does not {'join A to V' if winner == 'red' else 'cut A from V'}")
    held, lost = (move | cell, 0) if holder == winner else (move, cell)
    missing = fact.needs & ~held | fact.carrier & lost
    if missing:
        what = checked.board.names(missing) or "an assumed link"
        raise Fault(f"step {rest[-1]} counts on {what}, which {winner.title()} does not have")
    named = [next(iter(checked.board.cells_in(mask)), None) for mask in (cell, move)]
    checked.claims[word, named[0]] = (named[1], fact)
    if not cell:
        checked.verdict = word

"""HexProver's `.hdg` files: diagrams drawn as text."""

import bisect
import itertools
from collections.abc import Iterator
from dataclasses import dataclass

from pipeline.errors import InputError
from pipeline.hex.board.diagram import MAX_SIDE, Diagram

MAX_DIAGRAMS = 100_000
_MAX_WIDTH = 2000
_PITCH = 4


@dataclass(frozen=True)
class Entry:
    """One item of a file: a diagram, or the `error` that made it unreadable, or the reason why it was `skipped`."""

    index: int  # from 1, counting every item, so that mending one does not renumber the others
    diagram: Diagram | None = None
    error: InputError | None = None
    skipped: str | None = None


@dataclass(frozen=True)
class _Row:
    line: int
    places: list[int]  # the text column of each symbol
    symbols: str


def parse_hdg(text: str, name: str) -> list[Entry]:
    blocks = list(itertools.islice(_blocks(text), MAX_DIAGRAMS + 1))
    if len(blocks) > MAX_DIAGRAMS:
        raise InputError(f"holds more than the limit of {MAX_DIAGRAMS:,} diagrams", name)
    entries = []
    for index, (title, lines) in enumerate(blocks, 1):
        try:
            entries.append(Entry(index, _diagram(title, lines)))
        except InputError as error:
            entries.append(Entry(index, error=InputError(error.cause, name, error.line or lines[0][0])))
    return entries


def format_hdg(diagram: Diagram, *, title: bool = True) -> str:
    """The diagram at four characters a cell. Reading it back gives the same diagram, with the same coordinates."""
    lines = [" " * (2 * r + 1) + "   ".join(row) for r, row in enumerate(diagram.rows)]
    margin = min(map(_indent, lines)) - 1
    lines = [line[margin:] for line in lines]
    above = [_edge(lines[0])] if diagram.top else []
    below = [_edge(lines[-1])] if diagram.bottom else []
    words = "".join(letter if letter.isprintable() else " " for letter in diagram.title).split()
    heading = ["; " + " ".join(words)] if title and words else []
    return "\n".join([*heading, *above, *lines, *below]) + "\n"


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _edge(row: str) -> str:
    return " " * (_indent(row) - 1) + "-" * (len(row.strip()) + 2)


def _blocks(text: str) -> Iterator[tuple[str, list[tuple[int, str]]]]:
    """Each diagram's title and numbered lines."""
    title: str | None = None
    lines: list[tuple[int, str]] = []
    for number, line in enumerate([*text.split("\n"), ""], 1):
        drawing, mark, comment = line.partition(";")
        if drawing.strip():
            lines.append((number, drawing.rstrip()))
            continue
        if lines:
            yield title or "", lines
            title, lines = None, []
        if not mark:
            title = None
        elif title is None:
            title = comment.strip()


def _diagram(title: str, lines: list[tuple[int, str]]) -> Diagram:
    top = _is_edge(lines[0][1])
    bottom = len(lines) > 1 and _is_edge(lines[-1][1])
    lines = lines[top : len(lines) - bottom]
    if not lines:
        raise InputError("an edge has no row of cells beside it")
    if len(lines) > MAX_SIDE:
        raise InputError(f"the diagram is past the limit of {MAX_SIDE} rows", line=lines[MAX_SIDE][0])
    rows = [_row(*line) for line in lines]
    pitch = _pitch(rows)
    for row in rows:
        for left, right in itertools.pairwise(row.places):
            if right - left >= 2 * pitch:
                raise InputError(f"the row has a gap after column {left + 1}; write X for a hole", line=row.line)
    starts = list(itertools.accumulate((_shift(*pair, pitch) for pair in itertools.pairwise(rows)), initial=0))
    padded = (" " * (start - min(starts)) + row.symbols for start, row in zip(starts, rows, strict=True))
    return Diagram(tuple(padded), top, bottom, title)


def _is_edge(line: str) -> bool:
    return not line.replace("-", "").strip()


def _row(number: int, line: str) -> _Row:
    if len(line) > _MAX_WIDTH:
        raise InputError(f"the row is past the limit of {_MAX_WIDTH} characters", line=number)
    if _is_edge(line):
        raise InputError("an edge must be a diagram's first or last line; a blank line ends a diagram", line=number)
    line = line.expandtabs(8)
    places = [x for x, symbol in enumerate(line) if not symbol.isspace()]
    for x in places:
        if line[x] not in ".OAVXoavx":
            raise InputError(f"{line[x]!r} at column {x + 1} is not one of the symbols . O A V X", line=number)
    return _Row(number, places, "".join(line[x] for x in places).upper())


def _pitch(rows: list[_Row]) -> int:
    """The characters from one cell to the next."""
    if len({(x - 2 * r) % _PITCH for r, row in enumerate(rows) for x in row.places}) == 1:
        return _PITCH
    gaps = [right - left for row in rows for left, right in itertools.pairwise(row.places)]
    shifts = [abs(upper.places[0] - lower.places[0]) for upper, lower in itertools.pairwise(rows)]
    return min(gaps) if gaps else max(2 * min(shifts) + 1, 2)


def _shift(upper: _Row, lower: _Row, pitch: int) -> int:
    """How many columns after `upper` the row `lower` starts. A cell (r + 1, c) lies between (r, c) and (r, c + 1)."""
    ranks = [bisect.bisect(upper.places, x) for x in lower.places]
    shared = set(upper.places) & set(lower.places)
    if shared:
        cause = f"the cell at column {min(shared) + 1} is directly below another; shift each row by half a cell"
        raise InputError(cause, line=lower.line)
    if max(lower.places[0] - upper.places[-1], upper.places[0] - lower.places[-1]) >= pitch:
        raise InputError("the row does not touch the row above; write X for the cells between", line=lower.line)
    shift = ranks[0] - 1 if ranks[0] else -ranks.count(0)
    for j, rank in enumerate(ranks):
        if rank != min(max(shift + j + 1, 0), len(upper.places)):
            cause = (
                f"the cell at column {lower.places[j] + 1} does not alternate with the row above; write X for a hole"
            )
            raise InputError(cause, line=lower.line)
    return shift

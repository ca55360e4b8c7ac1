"""A game's record, the positions that it leads through, and its text form."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from pipeline.dive.board.rules import DIRECTIONS, MAX_MOVES, RULE_SETS, Position
from pipeline.errors import InputError
from pipeline.textfile import MEGABYTE, Source, read_text, source_name

FORMAT = 1
MAX_BYTES = 4 * MEGABYTE

_HEADER = re.compile(r"hexdive\s+dive\s+replay\s+([0-9]{1,6})(.*)", re.IGNORECASE)
_FIELDS = re.compile(r"\s+rules\s*=\s*(\w+)\s+score\s*=\s*([0-9]{1,20})", re.IGNORECASE)
_NUMBER = re.compile(r"[0-9]{1,9}")


class BrokenRecord(ValueError):
    """The rules do not allow a record's number at `index`."""

    def __init__(self, cause: str, index: int) -> None:
        super().__init__(cause)
        self.index = index


@dataclass(frozen=True)
class Frame:
    """The position after a move and its spawn. A game's first frame has no move."""

    position: Position
    direction: int | None = None
    spawned: int | None = None  # the cell


@dataclass(frozen=True)
class Record:
    """`numbers` is two spawns, then a direction and a spawn for each move. `score` is what its source claims."""

    numbers: Sequence[int]
    rules: str
    score: int | None = None
    game: int | None = None

    def frames(self) -> Iterator[Frame]:
        if len(self.numbers) < 2 or len(self.numbers) % 2:
            raise BrokenRecord("the record ends where a spawn should be", max(len(self.numbers) - 1, 0))
        position = self._spawn(self._spawn(Position(), 0), 1)
        yield Frame(position)
        for index in range(2, len(self.numbers), 2):
            direction = self.numbers[index]
            if direction not in range(4):
                raise BrokenRecord(f"a direction is 0, 1, 2 or 3, not {direction}", index)
            if position.is_past_limits() or index > 2 * MAX_MOVES:
                raise BrokenRecord(f"move {index // 2} comes after the game passed its limits", index)
            after = position.move(direction, self.rules)
            if after is None:
                cause = f"move {index // 2}, {DIRECTIONS[direction]}, changes nothing under the {self.rules} rules"
                raise BrokenRecord(cause, index)
            position = self._spawn(after, index + 1)
            yield Frame(position, direction, next(c for c in range(16) if position.board[c] != after.board[c]))

    def _spawn(self, position: Position, index: int) -> Position:
        if self.numbers[index] not in range(position.spawns):
            cause = f"the {self.rules} rules allow spawns 0 to {position.spawns - 1} here, not {self.numbers[index]}"
            raise BrokenRecord(cause, index)
        return position.spawn(self.numbers[index])

    @property
    def positions(self) -> list[Position]:
        """The position at the start, and after each move and its spawn."""
        return [frame.position for frame in self.frames()]

    def last(self) -> Position:
        *_, frame = self.frames()
        return frame.position

    def to_text(self) -> str:
        """diveAI's form, under a line of our own unless diveAI could read the game as it is."""
        last = self.last()
        lines: list[object] = [*self.numbers, 0, 0] if last.is_over() else [*self.numbers]
        if self.rules != "diveai" or not last.is_over():
            lines.insert(0, f"hexdive dive replay {FORMAT} rules={self.rules} score={last.score}")
        return "".join(f"{line}\n" for line in lines)


def recognises(text: str) -> bool:
    first = text.lstrip()[:200].partition("\n")[0].strip()
    return bool(_HEADER.match(first) or _NUMBER.fullmatch(first))


def read_record(source: Source) -> Record:
    """Read the text form. A record that the rules do not allow raises `IllegalGame`, naming the line."""
    name = source_name(source)
    numbered = enumerate(read_text(source, MAX_BYTES).split("\n"), 1)
    lines = [(number, line.strip()) for number, line in numbered if line.strip()]
    if not lines:
        raise InputError("is empty; expected one whole number a line", name)
    rules, score = "diveai", None
    if header := _HEADER.match(lines[0][1]):
        rules, score = _read_header(header, name, lines.pop(0)[0])
    for number, line in lines:
        if not _NUMBER.fullmatch(line):
            raise InputError(f"expected one whole number, a spawn or a direction; found {line[:40]!r}", name, number)
    numbers = [int(line) for _, line in lines]
    try:
        # The text ends with a move that changes nothing, and a 0, which are no part of the record.
        if len(numbers) >= 4 and len(numbers) % 2 == 0 and numbers[-1] == 0 and numbers[-2] in range(4):
            shorter = Record(numbers[:-2], rules, score)
            if shorter.last().move(numbers[-2], rules) is None:
                return shorter
        record = Record(numbers, rules, score)
        record.last()
    except BrokenRecord as fault:
        raise IllegalGame(str(fault), name, lines[fault.index][0] if lines else 1) from None
    return record


class IllegalGame(InputError):
    """A replay file that can be read, but not played."""


def _read_header(header: re.Match[str], name: str, line: int) -> tuple[str, int]:
    if int(header[1]) != FORMAT:
        raise InputError(f"has format {int(header[1])}, and this hexdive reads {FORMAT}; upgrade hexdive", name, line)
    fields = _FIELDS.fullmatch(header[2])
    if fields is None or fields[1].lower() not in RULE_SETS:
        raise InputError("expected the format's number, then rules=web or rules=diveai, then score=N", name, line)
    return fields[1].lower(), int(fields[2])

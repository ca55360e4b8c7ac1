"""The course referee's game log, which is also how a single game is saved."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from pipeline.cachex.board.rules import COLOURS, SIZES, STEAL, Cell, Game, IllegalAction
from pipeline.errors import InputError
from pipeline.textfile import MEGABYTE, Source, read_text, source_name

MAX_FILE = MEGABYTE

_VERDICTS = {
    ("red", "connection"): "winner: red",
    ("blue", "connection"): "winner: blue",
    ("draw", "repetition"): f"draw: same game state occurred{' ' * 17}7 times",  # the spaces are the course's
    ("draw", "turn-limit"): "draw: maximum number of turns reached",
}
_ENDINGS = {" ".join(text.split()): ending for ending, text in _VERDICTS.items()}
_TURN = re.compile(
    r"turn (\d{1,9}) ?: ?(red|blue) ?: ?(?:steal first move|place token in cell ?\( ?(\d{1,9}) ?, ?(\d{1,9}) ?\))", re.A
)
_ILLEGAL = re.compile(r"error ?: ?(red|blue) ?: ?illegal action.*")
_START = re.compile(r"\s*(turn\s+\d+|error)\s*:\s*(red|blue)\s*:", re.I)


@dataclass(frozen=True)
class Record:
    """One game. `result` and `reason` are as in the games table, or None if a log just stops."""

    n: int
    red: str
    blue: str
    actions: list[int]
    result: str | None
    reason: str | None
    message: str | None = None
    number: int | None = None


class Inconsistent(InputError):
    """A log can be read, but no board size makes it a legal game."""


def turn_line(n: int, turn: int, action: int) -> str:
    what = "STEAL first move" if action == STEAL else f"PLACE token in cell {divmod(action, n)}"
    return f"turn {turn}: {COLOURS[(turn - 1) % 2]}: {what}"


def verdict_line(result: str | None, reason: str | None) -> str | None:
    return _VERDICTS.get((result or "", reason or ""))


def illegal_line(colour: int, shown: str) -> str:
    return f"error: {COLOURS[colour]}: illegal action {' '.join(shown.splitlines())}"


def log_lines(record: Record) -> Iterator[str]:
    """As in the course's logs, a game that was lost on a crash or a limit just stops."""
    for turn, action in enumerate(record.actions, 1):
        yield turn_line(record.n, turn, action)
    if verdict := verdict_line(record.result, record.reason):
        yield verdict
    elif record.reason == "illegal":
        shown = (record.message or "").removeprefix("illegal action ").split("): ")[0].removesuffix(")") + ")"
        yield illegal_line(len(record.actions) % 2, shown)


def recognises(text: str) -> bool:
    return bool(_START.match(text))


def read_log(source: Source) -> Record:
    """A log does not state its board's size. This takes the smallest on which it is a legal game with that verdict."""
    name = source_name(source)
    moves: list[tuple[int, Cell | None]] = []
    result = reason = message = None
    number = 0
    for index, raw in enumerate(read_text(source, MAX_FILE).split("\n"), 1):
        if not (line := " ".join(raw.lower().split())):
            continue
        number, mover = index, COLOURS[len(moves) % 2]
        if result:
            raise InputError("the log goes on after its verdict; a file holds one game", name, number)
        if turn := _TURN.fullmatch(line):
            if (int(turn[1]), turn[2]) != (len(moves) + 1, mover):
                raise InputError(f"expected turn {len(moves) + 1}, by {mover}", name, number)
            moves.append((number, (int(turn[3]), int(turn[4])) if turn[3] else None))
        elif line in _ENDINGS:
            result, reason = _ENDINGS[line]
        elif (illegal := _ILLEGAL.fullmatch(line)) and illegal[1] == mover:
            result, reason = COLOURS[1 - len(moves) % 2], "illegal"
            message = raw[raw.lower().index("illegal") :].strip()
        else:
            example = f"turn {len(moves) + 1}: {mover}: PLACE token in cell (1, 2)"
            raise InputError(f"expected a verdict, or a line such as '{example}'", name, number)
    if not number:
        raise InputError("is empty; expected a referee's log", name)

    faults = []
    for n in SIZES:
        game, at = Game(n), number
        try:
            for at, cell in moves:  # noqa: B007
                game.play(STEAL if cell is None else game.action_at(*cell))
            at = number
            if result and (game.result, game.reason) != ((None, None) if reason == "illegal" else (result, reason)):
                raise IllegalAction("the moves do not lead to this verdict")
        except IllegalAction as error:
            faults.append(Inconsistent(str(error), name, at))
        else:
            return Record(n, "Red", "Blue", game.actions, result or game.result, reason or game.reason, message)
    raise max(reversed(faults), key=lambda fault: fault.line or 0)

"""Boards in the terminal: redrawn in place on a screen, and one after another in a pipe."""

from rich.control import Control
from rich.segment import ControlType
from rich.text import Text

from pipeline.dive.board.rules import Position
from pipeline.terminal import results

_COLOURS = ("cyan", "green", "yellow", "magenta", "blue", "red")


def draw(position: Position, heading: str) -> Text:
    """Each seed has a colour, and a tile takes that of its largest seed."""

    def colour(tile: int) -> str:
        seed = max((seed for seed in position.seeds if tile and tile % seed == 0), default=0)
        return _COLOURS[position.seeds.index(seed) % len(_COLOURS)] if seed else "dim"

    text = Text(f"{heading}\nScore: {position.score:,}\nSeeds:")
    for seed in position.seeds:
        text.append(f" {seed}", colour(seed))
    width = max(7, len(str(max(position.board))))
    for cell, tile in enumerate(position.board):
        text.append(("" if cell % 4 else "\n") + f"{tile or '.':>{width}} ", colour(tile))
    return text.append("\n")


class Screen:
    """Unlike Rich's live display, this leaves the cursor alone, so there is nothing to undo after a kill."""

    def __init__(self) -> None:
        self._height = 0

    def show(self, position: Position, heading: str) -> None:
        board = draw(position, heading)
        if not results.is_terminal:
            print(board.plain, flush=True)
            return
        lines = board.wrap(results, results.width)
        with results:  # one write, so that it does not flicker
            results.control(Control(*[(ControlType.CURSOR_UP, 1), (ControlType.ERASE_IN_LINE, 2)] * self._height))
            for line in lines:
                results.print(line)
        self._height = len(lines)

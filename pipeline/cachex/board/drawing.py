"""Boards in the terminal. Row 0 is at the bottom, and each row sits half a cell to the right of the one below."""

from collections.abc import Mapping

from pipeline.cachex.board.rules import BLUE, RED, Cell, Game

_INKS = {RED: "1;31", BLUE: "1;34", None: "1"}

Mark = tuple[str, int | None]  # what a cell shows, and in whose colour


def draw(n: int, marks: Mapping[Cell, Mark], colour: bool, unicode: bool) -> str:
    def inked(text: str, owner: int | None) -> str:
        return f"\033[{_INKS[owner]}m{text}\033[0m" if colour else text

    digits = len(str(n - 1))
    half = (max([3, digits, *(len(text) for text, _ in marks.values())]) + 2) // 2
    dot, across, side = ("·", "━", "\u2571") if unicode else (".", "-", "/")
    width, empty = 2 * half, dot.center(2 * half - 1) + " "
    edge = inked(across * (n * width - 1), RED)
    lines = [" " * (n * half + digits + 3) + edge]
    for r in reversed(range(n)):
        row = "".join(
            inked(mark[0].center(width - 1), mark[1]) + " " if (mark := marks.get((r, q))) else empty for q in range(n)
        )
        lines.append(f"{' ' * (r * half)}{r:>{digits}} {inked(side, BLUE)} {row}{inked(side, BLUE)}")
    numbers = "".join(str(q).center(width - 1) + " " for q in range(n))
    return "\n".join([*lines, " " * (digits + 1) + edge, (" " * (digits + 1) + numbers).rstrip()])


def draw_game(game: Game, colour: bool, unicode: bool, detail: bool = True) -> str:
    """With `detail`, the last stone is in brackets, the winning chain is starred and x marks a capture."""
    marks: dict[Cell, Mark] = {}
    for cell, owner in game.stones.items():
        stone = "●○"[owner and not colour] if unicode else "rb"[owner]
        frame = "{}" if not detail else "[{}]" if cell == game.placed else "*{}*" if cell in game.chain else "{}"
        marks[cell] = frame.format(stone), owner
    if detail:
        marks |= dict.fromkeys(game.captured, ("x", game.mover))
    return draw(game.n, marks, colour, unicode)

"""The user's game against a checked proof."""

from pipeline.hex.board.diagram import Cell
from pipeline.hex.checker import Checked
from pipeline.hex.manual.prover import Refusal
from pipeline.hex.proofs.proof import name_of
from pipeline.hex.proofs.strategy import Strategy


class Game:
    def __init__(self, checked: Checked) -> None:
        self.checked = checked
        self.moves: list[tuple[Cell | None, Cell | None]] = []  # the user's move or pass, and the reply
        self.strategy = Strategy(checked)

    def play(self, cell: Cell | None) -> None:
        if self.strategy.won:
            raise Refusal("This game is over. Take a move back, or start a new game.")
        if cell and cell not in self.strategy.empty:
            raise Refusal(f"{name_of(cell)} is not an empty cell.")
        self.moves.append((cell, self.strategy.answer(cell)))

    def rewind(self, length: int) -> None:
        """Keep only the first `length` moves."""
        kept, self.moves, self.strategy = self.moves[:length], [], Strategy(self.checked)
        for cell, _ in kept:
            self.play(cell)

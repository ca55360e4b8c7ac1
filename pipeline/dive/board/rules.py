"""The rules of DIVE in plain Python, sharing nothing with the kernels. Replays and `hexdive check` rest on these."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from pipeline.errors import InputError

RULE_SETS = ("web", "diveai")
DIRECTIONS = ("up", "right", "down", "left")
MAX_VALUE, MAX_SEEDS, MAX_MOVES = 2**53, 30, 100_000  # a game ends once it is past these

_ROWS = [[4 * row + column for column in range(4)] for row in range(4)]
_COLUMNS = [[4 * row + column for row in range(4)] for column in range(4)]
# By direction: each line's cells, going out from the wall.
_LINES = (_COLUMNS, [row[::-1] for row in _ROWS], [column[::-1] for column in _COLUMNS], _ROWS)


def rule_set_named(name: str) -> str:
    if name.lower() not in RULE_SETS:
        raise InputError(f"--rules must be {' or '.join(RULE_SETS)}, not {name!r}")
    return name.lower()


@dataclass(frozen=True)
class Position:
    """By default, the position before a game's first two spawns."""

    board: tuple[int, ...] = (0,) * 16
    seeds: tuple[int, ...] = (2,)
    score: int = 0

    @property
    def spawns(self) -> int:
        return self.board.count(0) * len(self.seeds)

    def spawn(self, number: int) -> "Position":
        """Put seed `number // e` on empty cell `number % e`, where e counts the empty cells."""
        empty = [cell for cell, tile in enumerate(self.board) if tile == 0]
        board = list(self.board)
        board[empty[number % len(empty)]] = self.seeds[number // len(empty)]
        return replace(self, board=tuple(board))

    def move(self, direction: int, rules: str) -> "Position | None":
        """The afterstate, or None if the move is not legal."""
        board, merged, score = [0] * 16, [], self.score
        for line in _LINES[direction]:
            tiles = [self.board[cell] for cell in line if self.board[cell]]
            for cell in line:
                if len(tiles) > 1 and max(tiles[:2]) % min(tiles[:2]) == 0:
                    score += min(tiles[:2])
                    board[cell] = tiles.pop(0) + tiles.pop(0)
                    merged.append(board[cell])
                elif tiles:
                    board[cell] = tiles.pop(0)
        if tuple(board) == self.board:
            return None
        tiles = [tile for tile in board if tile]
        if rules == "web":
            unlocked = sorted({_least_residue(tile, self.seeds) for tile in merged} - {1})
            kept = [seed for seed in self.seeds if any(tile % seed == 0 for tile in tiles)]
        else:
            kept, unlocked = _divide_in_order(tiles, self.seeds) if merged else (list(self.seeds), [])
        return Position(tuple(board), (*kept, *unlocked), score + sum(self.seeds) - sum(kept))

    def is_over(self) -> bool:
        return all(self.move(direction, "web") is None for direction in range(4))

    def is_past_limits(self) -> bool:
        return max(self.score, *self.board) > MAX_VALUE or len(self.seeds) > MAX_SEEDS


def _least_residue(tile: int, seeds: Sequence[int]) -> int:
    residues = {tile}
    for seed in seeds:
        fresh = residues
        while fresh := {residue // seed for residue in fresh if residue % seed == 0} - residues:
            residues = residues | fresh
    return min(residues)


def _divide_in_order(tiles: Sequence[int], seeds: Sequence[int]) -> tuple[list[int], list[int]]:
    """The seeds that were used, and the residues."""
    used, residues = set(), []
    for residue in tiles:
        for seed in seeds:
            while residue % seed == 0:
                residue //= seed
                used.add(seed)
        if residue > 1 and residue not in residues:
            residues.append(residue)
    return [seed for seed in seeds if seed in used], residues

"""A DIVE policy to start from: run-dive --policy examples/dive_policy.py,empty=20"""

import numpy as np

LOST = -1000.0  # the worth of a position with no legal move, for searches of depth 1 and more


def evaluate(board, seeds, score, empty=10.0, variety=10.0, largest=0.0, touching=0.0):
    """The worth of the position after a move, before its spawn."""
    pairs = 0
    for cell in range(16):
        pairs += cell % 4 < 3 and would_merge(board[cell], board[cell + 1])
        pairs += cell < 12 and would_merge(board[cell], board[cell + 4])
    room = empty * (board == 0).sum() + touching * pairs
    return 100 * np.log1p(score) + room - variety * len(seeds) + largest * np.log(seeds.max())


def would_merge(tile, other):
    return tile > 0 and other > 0 and max(tile, other) % min(tile, other) == 0

"""Which game a number stands for, and its seeds.

Each pairing owns STRIDE numbers. Pairings come in the order (0, 1), (0, 2), (1, 2), (0, 3) ..., so a late agent only
adds to the end. Within one, games come in pairs with colours swapped, and the pairs take the sizes in turn.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

STRIDE = 10**9
MAX_AGENTS = 1000

_GAMES_IN_A_FILE, _FILES = 1 << 16, 32


def first_number(one: int, other: int) -> int:
    """Where the games between two agents start, given their places in the list."""
    low, high = sorted((one, other))
    return (high * (high - 1) // 2 + low) * STRIDE


def places_of(pairing: Any) -> tuple[Any, Any]:
    """The lower and the higher place of a pairing, or of each in an array."""
    high = ((1 + np.sqrt(8 * pairing + 1)) // 2).astype(np.int64)
    return pairing - high * (high - 1) // 2, high


def block_for(agents: int, games: int, weight: int) -> int:
    """How many numbers a file spans, for a run of so many games in all, each `weight` times the usual size.

    Short pairings share files, so that a class has a few dozen. Long or few pairings have files of their own.
    """
    pairings, width = agents * (agents - 1) // 2, 1
    while width * _FILES < pairings and 2 * width * games * weight <= _GAMES_IN_A_FILE * pairings:
        width *= 2
    return width * STRIDE if width > 1 else _GAMES_IN_A_FILE


@dataclass(frozen=True)
class Fixtures:
    """A row for each game."""

    sizes: np.ndarray
    seats: np.ndarray  # Red's and Blue's places in the list of agents
    seeds: np.ndarray  # for Red, Blue and the opening; the two games of a pair share the last


def fixtures(numbers: np.ndarray, sizes: Sequence[int], seed: int) -> Fixtures:
    pairing, index = np.divmod(numbers, STRIDE)
    low, high = places_of(pairing)
    swapped = index % 2 == 1
    seats = np.stack([np.where(swapped, high, low), np.where(swapped, low, high)], axis=1)
    labels = np.stack([4 * numbers, 4 * numbers + 1, 4 * (numbers - swapped) + 2], axis=1).astype(np.uint64)
    seeds = scramble(scramble(np.array([seed + 1], np.uint64)) + scramble(labels)) >> np.uint64(11)
    return Fixtures(np.array(sizes, np.int64)[index // 2 % len(sizes)], seats, seeds.astype(np.int64))


def scramble(words: np.ndarray) -> np.ndarray:
    """`kernels.rng.mix` for arrays: a tournament of outside agents need not wait for Numba to load."""
    words = (words ^ (words >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    words = (words ^ (words >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return words ^ (words >> np.uint64(31))

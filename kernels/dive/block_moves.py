"""Sliding and merging on a block: a line is four vectors, and every choice is a mask."""

import numpy as np

from kernels.dive.block import LANES, MASKS, SCORE, STALE, TILES, get, get_bits, put
from kernels.dive.rules import LINES
from kernels.jit import inline, inner
from kernels.simd import Pointer, Vector, as_bits, lanes_of, maximum, minimum, nearest, select, splat


@inline
def meet(tile: Vector, following: Vector) -> tuple[Vector, Vector]:
    """The lanes where two tiles would merge, and the smaller of the two."""
    smaller = minimum(tile, following)
    ratio = maximum(tile, following) / smaller
    return ratio - nearest(ratio) == 0, smaller  # an empty cell makes this NaN


@inline
def taken(first: Vector, second: Vector, third: Vector, gap1: Vector, gap2: Vector) -> tuple[Vector, Vector, Vector]:
    """Given where a line's first three tiles merge with the next tile along, where its last three cells are used."""
    reaches = second | (first & gap1)
    return first | second, third | reaches, third | (reaches & gap2)


@inner
def slide(block: Pointer, direction: int) -> tuple[int, Vector]:
    """Slide every lane, leaving the merged tiles stale. Gives a bit for each lane that moved, and a mask of merges."""
    zero = splat(block, 0, LANES)
    score = get(block, SCORE)
    merged = moved = as_bits(zero)
    for line in range(4):
        a, b = np.int64(LINES[direction, line, 0]), np.int64(LINES[direction, line, 1])
        c, d = 2 * b - a, 3 * b - 2 * a
        t0, t1, t2, t3 = get(block, TILES + a), get(block, TILES + b), get(block, TILES + c), get(block, TILES + d)
        gap0, gap1, gap2, gap3 = t0 == 0, t1 == 0, t2 == 0, t3 == 0
        moved |= (gap0 & ~gap1) | (gap1 & ~gap2) | (gap2 & ~gap3)
        after1 = select(gap2, t3, t2)
        after0 = select(gap1, after1, t1)
        (m0, gain0), (m1, gain1), (m2, gain2) = meet(t0, after0), meet(t1, after1), meet(t2, t3)
        m1 &= ~m0
        m2 &= ~(m1 | (m0 & gap1))
        merged |= m0 | m1 | m2
        score += select(m0, gain0, 0) + select(m1, gain1, 0) + select(m2, gain2, 0)
        used1, used2, used3 = taken(m0, m1, m2, gap1, gap2)
        k0 = select(m0, STALE, get_bits(block, MASKS + a))
        k1 = (m1 & STALE) | (get_bits(block, MASKS + b) & ~used1)
        k2 = (m2 & STALE) | (get_bits(block, MASKS + c) & ~used2)
        k3 = get_bits(block, MASKS + d) & ~used3
        t0 += select(m0, after0, 0)
        t1 = select(m1, t1 + after1, select(used1, 0, t1))
        t2 = select(m2, t2 + t3, select(used2, 0, t2))
        t3 = select(used3, 0, t3)
        gap0, gap1, gap2 = t0 == 0, t1 == 0, t2 == 0
        _close_up(block, TILES + a, b - a, t0, t1, t2, t3, gap0, gap1, gap2)
        _close_up(block, MASKS + a, b - a, k0, k1, k2, k3, gap0, gap1, gap2)
    put(block, SCORE, score)
    return lanes_of(moved | merged), merged


@inline
def _close_up(
    block: Pointer,
    row: int,
    step: int,
    v0: Vector,
    v1: Vector,
    v2: Vector,
    v3: Vector,
    gap0: Vector,
    gap1: Vector,
    gap2: Vector,
) -> None:
    v2, v3 = select(gap2, v3, v2), select(gap2, 0, v3)
    v1, v2, v3 = select(gap1, v2, v1), select(gap1, v3, v2), select(gap1, 0, v3)
    put(block, row, select(gap0, v1, v0))
    put(block, row + step, select(gap0, v2, v1))
    put(block, row + 2 * step, select(gap0, v3, v2))
    put(block, row + 3 * step, select(gap0, 0, v3))


@inner
def transpose(block: Pointer, lanes: Vector) -> None:
    for row in range(4):
        for column in range(row):
            _swap(block, 4 * row + column, 4 * column + row, lanes)


@inner
def mirror(block: Pointer, lanes: Vector) -> None:
    for row in range(4):
        for column in range(2):
            _swap(block, 4 * row + column, 4 * row + 3 - column, lanes)


@inline
def _swap(block: Pointer, cell: int, other: int, lanes: Vector) -> None:
    for part in (TILES, MASKS):
        here, there = get(block, part + cell), get(block, part + other)
        put(block, part + cell, select(lanes, there, here))
        put(block, part + other, select(lanes, here, there))

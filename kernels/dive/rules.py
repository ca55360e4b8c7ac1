"""The rules of DIVE, exact in 64-bit integers. Every game is stepped by these; a search only chooses the move.

A position is `SIZE` int64s: the 16 tiles row by row, the score, the number of seeds, then the seeds.
"""

import numpy as np

from kernels.bits import lowest_bit, popcount
from kernels.jit import inline, inner
from kernels.simd import Pointer, lanes_of, load, local, splat, store

CELLS, SCORE, SEED_COUNT, SEEDS, SIZE = 16, 16, 17, 18, 64
SEED_ROOM = SIZE - SEEDS
UP, RIGHT, DOWN, LEFT = range(4)
WEB, DIVEAI = range(2)

# A game ends once it is past these. One move adds at most 16 seeds to the 30, which is all the room there is.
MAX_VALUE = 2**53
MAX_SEEDS = 30
# A search of this many spawns cannot double a tile past 64 bits.
MAX_DEPTH = 8

# LINES[direction, line] lists a line's cells, going out from the wall that the move slides toward.
_GRID = np.arange(CELLS).reshape(4, 4)
LINES = np.array([_GRID.T, _GRID[:, ::-1], _GRID.T[:, ::-1], _GRID], dtype=np.uint8)

# What `slide` returns beside bits 0 to 15, which mark the cells of merged tiles.
MOVED = 1 << CELLS


@inline
def copy(source: Pointer, target: Pointer) -> None:
    store(target, 0, load(source, 0, 32))
    if source[SEED_COUNT] > 32 - SEEDS:
        store(target, 32, load(source, 32, 32))


@inline
def clear(position: Pointer) -> None:
    """The position before a game's first two spawns."""
    store(position, 0, splat(position, 0, SIZE))
    position[SEED_COUNT], position[SEEDS] = 1, 2


@inline
def empty_cells(position: Pointer) -> int:
    """A bit for each empty cell."""
    return lanes_of(load(position, 0, CELLS) == 0)


@inline
def largest_tile(position: Pointer) -> int:
    largest = 0
    for cell in range(CELLS):
        largest = max(largest, position[cell])
    return largest


@inline
def spawn_count(position: Pointer) -> int:
    return popcount(empty_cells(position)) * position[SEED_COUNT]


@inline
def spawn(position: Pointer, number: int) -> None:
    """Put seed `number // e` on empty cell `number % e`, where e counts the empty cells."""
    empty = empty_cells(position)
    count = popcount(empty)
    slot = _quotient(number, count)
    for _ in range(number - slot * count):
        empty &= empty - 1
    position[lowest_bit(empty)] = position[SEEDS + slot]


@inline
def move(position: Pointer, direction: int, rules: int) -> bool:
    """Slide, then update the seeds. An illegal move changes nothing, and gives False."""
    outcome = slide(position, direction)
    update_seeds(position, outcome, rules)
    return outcome != 0


@inner
def slide(position: Pointer, direction: int) -> int:
    """Slide the tiles and score their merges."""
    outcome = 0
    for line in range(4):
        outcome |= _slide_line(position, direction, line)
    return outcome


@inline
def _slide_line(position: Pointer, direction: int, line: int) -> int:
    first = np.int64(LINES[direction, line, 0])
    step = np.int64(LINES[direction, line, 1]) - first
    tiles = local(position, 5)
    count = outcome = 0
    for place in range(4):
        tile = position[first + place * step]
        position[first + place * step] = 0
        tiles[count] = tile
        outcome |= MOVED * ((tile != 0) & (count != place))
        count += tile != 0
    cell, taken = first, 0
    while taken < count:
        tile = tiles[taken]
        taken += 1
        if taken < count:
            smaller, larger = min(tile, tiles[taken]), max(tile, tiles[taken])
            if _divides(smaller, larger):
                tile = smaller + larger
                position[SCORE] += smaller
                outcome |= MOVED | 1 << cell
                taken += 1
        position[cell] = tile
        cell += step
    return outcome


@inline
def update_seeds(position: Pointer, outcome: int, rules: int) -> None:
    """Follow a `slide`. In a game every seed divides some tile, so without a merge there is nothing to do."""
    merged = outcome & ~MOVED
    if merged == 0:
        return
    if rules == WEB:
        _update_web(position, merged)
    else:
        _update_diveai(position)


@inner
def _update_web(position: Pointer, merged: int) -> None:
    held = position[SEED_COUNT]
    while merged:
        residue = least_residue(position[lowest_bit(merged)], position, held)
        merged &= merged - 1
        if _append(position, held, residue):
            slot = SEEDS + position[SEED_COUNT] - 1
            while slot > SEEDS + held and position[slot - 1] > residue:
                position[slot - 1], position[slot] = residue, position[slot - 1]
                slot -= 1
    used = 0
    occupied = empty_cells(position) ^ 0xFFFF
    for slot in range(held):
        cells = occupied
        while cells and not _divides(position[SEEDS + slot], position[lowest_bit(cells)]):
            cells &= cells - 1
        used |= np.int64(cells != 0) << slot
    _drop_unused(position, held, used)


@inner
def _update_diveai(position: Pointer) -> None:
    held = position[SEED_COUNT]
    used = 0
    occupied = empty_cells(position) ^ 0xFFFF
    while occupied:
        residue = position[lowest_bit(occupied)]
        occupied &= occupied - 1
        for slot in range(held):
            while _divides(position[SEEDS + slot], residue):
                residue = _quotient(residue, position[SEEDS + slot])
                used |= 1 << slot
            if residue == 1:
                break
        _append(position, held, residue)
    _drop_unused(position, held, used)


@inline
def _append(position: Pointer, held: int, residue: int) -> bool:
    """Add a residue above 1 to the seeds, unless this move has added it already."""
    count = position[SEED_COUNT]
    wanted = residue > 1 and count < SEED_ROOM
    for slot in range(held, count):
        wanted &= position[SEEDS + slot] != residue
    if wanted:
        position[SEEDS + count] = residue
        position[SEED_COUNT] = count + 1
    return wanted


@inline
def _drop_unused(position: Pointer, held: int, used: int) -> None:
    if used + 1 == 1 << held:
        return
    kept = 0
    for slot in range(position[SEED_COUNT]):
        seed = position[SEEDS + slot]
        keep = (slot >= held) | (used >> slot & 1)
        position[SEEDS + kept] = seed
        position[SCORE] += seed * (1 - keep)
        kept += keep
    position[SEED_COUNT] = kept


@inner
def least_residue(tile: int, position: Pointer, held: int) -> int:
    """The least that is left of a tile after dividing it by the first `held` seeds, each any number of times."""
    factors, powers = local(position, SEED_ROOM), local(position, SEED_ROOM)
    count = 0
    for slot in range(held):
        factors[count] = position[SEEDS + slot]
        count += _divides(factors[count], tile)
    # Count down through the powers like an odometer, dividing the later factors out as far as they go.
    least, residue, start = tile, tile, 0
    while True:
        for index in range(start, count):
            powers[index] = 0
            while _divides(factors[index], residue):
                residue = _quotient(residue, factors[index])
                powers[index] += 1
        least = min(least, residue)
        start = count - 1
        if least == 1 or start < 1:
            return least
        for _ in range(powers[start]):  # less of the last factor could only leave more
            residue *= factors[start]
        while start > 0 and powers[start - 1] == 0:
            start -= 1
        if start == 0:
            return least
        powers[start - 1] -= 1
        residue *= factors[start - 1]


@inline
def _divides(divisor: int, value: int) -> bool:
    return np.uint64(value) % np.uint64(divisor) == 0  # unsigned, to skip Python's care for negative numbers


@inline
def _quotient(value: int, divisor: int) -> int:
    return np.int64(np.uint64(value) // np.uint64(divisor))

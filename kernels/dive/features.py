"""What the value network sees of an afterstate: a list of table rows, and a few real numbers.

The board is turned so that the last move was to the left. Large values are measured against the position's *worth*,
the score plus what lies on the board, so that what is learned at one score carries over to another.

The network cannot factorise, so it is told the outcome of every *pair*: two tiles that could merge, or a tile and
a seed that could spawn and merge with it.
"""

import numpy as np

from kernels.bits import lowest_bit, popcount
from kernels.dive.arithmetic import NARROW, divide, log, octave
from kernels.dive.rules import CELLS, LINES, SCORE, SEED_COUNT, SEEDS
from kernels.jit import inline, inner
from kernels.simd import (
    Pointer,
    Vector,
    as_bits,
    convert,
    lanes_of,
    load,
    local,
    maximum,
    minimum,
    select,
    splat,
    store,
    total,
)

SCORE_OFFSET = 300  # values are log(score + this), so that the first few points do not dominate
SEEN_SEEDS = 16
MAX_PAIRS = 64
MAX_ROWS = 2 + SEEN_SEEDS + 2 * CELLS + MAX_PAIRS
REALS = 8

_DIVISORS = CELLS + SEEN_SEEDS
_MAX_STEPS = 3 * SEEN_SEEDS
_SIZES, _DROPS = 12, 5
_LAYOUTS, _ACCESSES = 12, 4
# The first table row of each family of features.
_COUNTS, _SHAPE, _SEED, _PLACE, _TILE, _TILE_PAIR, _SPAWN_PAIR, ROWS = (
    int(start)
    for start in np.cumsum(
        [
            0,
            17 * (SEEN_SEEDS + 1),
            5**4,
            (64 + _SIZES) * 4 * 3,
            CELLS * 4 * 3 * 4 * 2,
            (64 + 33 * _SIZES) * 2,
            _LAYOUTS * 4 * _SIZES * _DROPS,
            _ACCESSES * 4 * _SIZES * _DROPS,
        ]
    )
)


def _pair_tables() -> tuple[np.ndarray, np.ndarray]:
    """By 16 * cell + other cell: how the two lie, and the cells between them if they share a line."""
    layouts, between = np.zeros((2, CELLS * CELLS), np.int32)
    for pair in range(CELLS * CELLS):
        low, high = sorted(divmod(pair, CELLS))
        down, across = high // 4 - low // 4, abs(high % 4 - low % 4)
        if down == 0 or across == 0:
            layouts[pair] = 2 * (across == 0)
            step = 4 if across == 0 else 1
            between[pair] = sum(1 << cell for cell in range(low + step, high, step))
        else:
            layouts[pair] = 4 + 2 * (down > 1) + 4 * (across > 1)
    return layouts, between


_LAYOUT, _BETWEEN = _pair_tables()
_CELL = np.arange(CELLS, dtype=np.int32)
_BIT = np.int32(1) << _CELL
_TURNED = LINES.reshape(4, CELLS)


@inner
def describe(position: Pointer, direction: int, rows: Pointer, reals: Pointer) -> tuple[int, np.float32]:
    """Fill in `rows` and `reals` for the afterstate of a move. Gives the number of rows, and log(worth)."""
    if lanes_of(load(position, 0, CELLS) >= NARROW // 2):
        return _describe(position, direction, rows, reals, local(np.float64, _DIVISORS))
    return _describe(position, direction, rows, reals, local(np.float32, _DIVISORS))


@inner
def _describe(
    position: Pointer, direction: int, rows: Pointer, reals: Pointer, divisors: Pointer
) -> tuple[int, np.float32]:
    """`divisors` is room for the 16 tiles and then the seeds, in the precision to work in."""
    seeds = min(position[SEED_COUNT], SEEN_SEEDS)
    for cell in range(CELLS):
        divisors[cell] = position[_TURNED[direction, cell]]
    for slot in range(seeds):
        divisors[CELLS + slot] = position[SEEDS + slot]
    tiles = load(divisors, 0, CELLS)
    filled = tiles > 0
    occupied = lanes_of(filled)
    held = select(load(_CELL, 0, CELLS) < seeds, convert(load(divisors, CELLS, CELLS), reals), 0)
    reciprocals = local(divisors, _DIVISORS)
    store(reciprocals, 0, 1 / tiles)
    store(reciprocals, CELLS, 1 / select(load(_CELL, 0, CELLS) < seeds, load(divisors, CELLS, CELLS), 1))
    log_worth, share = _describe_scale(position, convert(tiles, reals), held, reals)

    # Bit 16 * d + c of `pairs` says that divisor d divides the tile on cell c.
    pairs = local(np.uint16, _DIVISORS)
    store(pairs, 0, splat(pairs, 0, _DIVISORS))
    zero = splat(np.int32, 0, CELLS)
    seeds_in, partners = zero, zero
    cofactor = tiles
    sole = splat(reals, 0, CELLS)  # the sum of the seeds that only this tile keeps in the list
    for slot in range(CELLS, CELLS + seeds):
        quotient, divisible = divide(tiles, divisors[slot], reciprocals[slot])
        divisible &= filled
        pairs[slot] = cells = lanes_of(divisible)
        seeds_in -= convert(divisible, zero)
        cofactor = select(divisible, minimum(cofactor, quotient), cofactor)
        sole += select(divisible, splat(sole, divisors[slot] * (cells & (cells - 1) == 0), CELLS), 0)
    cells = occupied
    while cells:
        cell = lowest_bit(cells)
        cells &= cells - 1
        divisible = divide(tiles, divisors[cell], reciprocals[cell])[1] & filled
        equal = tiles == divisors[cell]
        pairs[cell] = lanes_of(divisible) & ~(lanes_of(equal) & ((2 << cell) - 1))
        partners -= convert(divisible & ~equal, zero)
        partners += select(load(_CELL, 0, CELLS) == cell, splat(zero, popcount(lanes_of(divisible)) - 1, CELLS), 0)

    rows[0] = _COUNTS + popcount(occupied) * (SEEN_SEEDS + 1) + seeds
    shape = 0
    for line in range(4):
        shape = shape * 5 + popcount(occupied >> 4 * line & 15)
    rows[1] = _SHAPE + shape

    store(rows, 2, select(held < 64, convert(minimum(held, 64), zero), _size(held, share) + 64) * 12 + _SEED)
    pure = lanes_of(seeds_in == 1)
    for slot in range(seeds):
        cells = np.int64(pairs[CELLS + slot])
        rows[2 + slot] += min(max(popcount(cells) - 1, 0), 3) * 3 + min(popcount(cells & pure), 2)

    count, clean = _describe_pairs(divisors, reciprocals, seeds, pairs, sole, occupied, share, rows, 2 + seeds)

    values, cofactors = convert(tiles, reals), convert(minimum(cofactor, 32), zero)
    size = _size(values, share)
    kind = select(size < 5, (cofactors > 1) & 1, ((size > 8) & 1) + 2)
    place = (load(_CELL, 0, CELLS) * 4 + minimum(partners, 3)) * 3 + minimum(maximum(seeds_in - 1, 0), 2)
    place = (place * 4 + kind) * 2 + (((load(_BIT, 0, CELLS) & clean) != 0) & 1)
    identity = select(values < 64, convert(minimum(values, 64), zero), cofactors * _SIZES + size + 64)
    by_cell = local(np.int32, _DIVISORS)
    store(by_cell, 0, place + _PLACE)
    store(by_cell, CELLS, identity * 2 + ((sole > 0) & 1) + _TILE)
    while occupied:
        cell = lowest_bit(occupied)
        occupied &= occupied - 1
        rows[count], rows[count + 1] = by_cell[cell], by_cell[CELLS + cell]
        count += 2
    return count, log_worth


@inline
def _describe_scale(position: Pointer, tiles: Vector, seeds: Vector, reals: Pointer) -> tuple[np.float32, np.float32]:
    """Fill in the real inputs. Gives log(worth) and 1 / worth."""
    largest = second = 1
    for slot in range(position[SEED_COUNT]):
        second = max(second, min(largest, position[SEEDS + slot]))
        largest = max(largest, position[SEEDS + slot])
    score, tile_sum, seed_sum = np.float32(max(position[SCORE], 0) + SCORE_OFFSET), total(tiles), total(seeds)
    worth = score + tile_sum + seed_sum * np.float32(0.5)
    share = np.float32(1) / worth
    reals[0], reals[1], reals[2] = worth, largest, second
    reals[3], reals[4], reals[5], reals[6] = score, tile_sum, seed_sum, largest
    reals[7] = total(tiles * tiles) / tile_sum  # near the largest tile
    logs = local(reals, REALS)
    store(logs, 0, log(load(reals, 0, REALS)))
    store(reals, 0, load(reals, 0, REALS) * (share + share))
    reals[0] = (min(logs[0], np.float32(17)) - np.float32(9)) * np.float32(0.4)
    reals[1] = (max(logs[1] - logs[0], np.float32(-10)) + np.float32(3)) * np.float32(0.4)
    reals[2] = (max(logs[2] - logs[0], np.float32(-14)) + np.float32(6)) * np.float32(0.4)
    reals[3] -= np.float32(1.4)
    return logs[0], share


@inline
def _size(values: Vector, share: np.float32) -> Vector:
    """One of `_SIZES` classes: the octave below 32, and above that the octave relative to the worth."""
    relative = minimum(maximum(octave(values * share) + 13, 5), _SIZES - 1)
    return select(values < 32, maximum(octave(values), 0), relative)


@inline
def _describe_pairs(
    divisors: Pointer,
    reciprocals: Pointer,
    seeds: int,
    pairs: Pointer,
    sole: Vector,
    occupied: int,
    share: np.float32,
    rows: Pointer,
    first: int,
) -> tuple[int, int]:
    """Add a row for each pair. Gives the new number of rows, and the tiles with a pair that unlocks no seed."""
    sole_at = local(np.float32, CELLS)
    store(sole_at, 0, sole)
    words = local(np.uint16, _DIVISORS)
    owners = local(np.int64, _DIVISORS)
    count = found = 0
    for divisor in range(CELLS + seeds):
        words[found], owners[found] = pairs[divisor], divisor
        found += pairs[divisor] != 0
        count += popcount(pairs[divisor])
    count = min(count, MAX_PAIRS)

    # Cells that a spawn can reach along the row, and along the column.
    empty = occupied ^ 0xFFFF
    row_open, column_open = empty >> 1 & 0x7777, empty >> 4 | empty << 4
    larger, smaller = local(divisors, MAX_PAIRS), local(divisors, MAX_PAIRS)
    dropped, setting, bits = local(np.float32, MAX_PAIRS), local(np.int32, MAX_PAIRS), local(np.int32, MAX_PAIRS)
    # Where each tile would lie after a move right, up or down, to see which pairs that would bring into line.
    landing = local(np.int32, CELLS)
    for cell in range(CELLS):
        column = occupied >> (cell & 3) & 0x1111
        above = popcount(column & ((1 << (cell & 12)) - 1))
        right = popcount((occupied >> (cell & 12) & 15) >> (cell & 3))
        landing[cell] = 1 << right | 32 << above | 512 << popcount(column) - above
    found = 0
    for index in range(count):
        word, divisor = np.int64(words[found]), owners[found]
        cell = lowest_bit(word)
        words[found] = word & (word - 1)
        found += word & (word - 1) == 0
        larger[index], smaller[index], bits[index] = divisors[cell], divisors[divisor], 1 << cell
        dropped[index] = sole_at[cell]
        if divisor < CELLS:
            pair = divisor * CELLS + cell
            layout = _LAYOUT[pair]
            lined_up = landing[cell] & landing[divisor] != 0
            setting[index] = layout + (lined_up if layout >= 4 else _BETWEEN[pair] & occupied != 0)
        else:
            setting[index] = _LAYOUTS + (row_open >> cell & 1) + 2 * (column_open >> cell & 1)
            dropped[index] -= np.float32(divisors[divisor] * (pairs[divisor] == 1 << cell))

    # The divisions that leave a residue. Small seeds often divide many times, so their squares go first.
    steps, inverses = local(divisors, _MAX_STEPS), local(divisors, _MAX_STEPS)
    length, halve = 0, False
    for slot in range(CELLS, CELLS + seeds):
        seed, inverse = divisors[slot], reciprocals[slot]
        halve |= seed == 2
        steps[length] = steps[length + 1] = seed * seed
        inverses[length] = inverses[length + 1] = inverse * inverse
        length += np.int64(seed == 3) + np.int64((seed < 24) & (seed != 2))
        steps[length], inverses[length] = seed, inverse
        length += seed != 2

    clean = 0
    for start in range(0, count, CELLS):
        live = load(_CELL, 0, CELLS) < count - start
        large, small = select(live, load(larger, start, CELLS), 1), select(live, load(smaller, start, CELLS), 1)
        residue = large + small
        if halve:
            whole = convert(residue, as_bits(residue))
            residue /= convert(whole & (0 - whole), residue)
        for step in range(length):
            quotient, divisible = divide(residue, steps[step], inverses[step])
            residue = select(divisible, quotient, residue)
        unlocked, gain = _size(convert(residue, sole), share), convert(small, sole)
        drop = select(live, load(dropped, start, CELLS), 0)
        drop_share = drop * share
        drop_class = 0 - (drop > 1) - (drop > 31) * (1 - (drop_share > 1 / 32) - (drop_share > 1 / 8))
        kind = select(gain < 32, (gain > 2) & 1, ((gain * share > 1 / 32) & 1) + 2)
        row = ((load(setting, start, CELLS) * 4 + kind) * _SIZES + unlocked) * _DROPS + drop_class
        store(rows, first + start, row + _TILE_PAIR)
        cells = lanes_of(live & (unlocked == 0))
        while cells:
            clean |= bits[start + lowest_bit(cells)]
            cells &= cells - 1
    return first + count, clean

"""A block of `LANES` positions, one to a vector lane, and the seeds' arithmetic on it.

A block is rows of `LANES` floats, at the offsets below. A seed keeps its *slot* when others are dropped, and leaves
a 0 there when it is. Each tile has a *mask*, with a bit for each slot that the tile keeps in the list, so that only
the tiles made by a move are ever factorised. Its sign bit marks a *stale* tile, one that is still to be factorised.
"""

import numpy as np

from kernels.bits import lowest_bit
from kernels.dive import rules
from kernels.dive.arithmetic import divide
from kernels.dive.rules import CELLS, SIZE, WEB
from kernels.jit import inline, inner
from kernels.simd import (
    Pointer,
    Vector,
    as_bits,
    as_floats,
    at,
    convert,
    lanes_of,
    load,
    local,
    nearest,
    select,
    splat,
    store,
)

LANES = 8
ALL_LANES = (1 << LANES) - 1
SLOTS = 31  # a lookahead that would unlock more seeds than this ignores the rest
STALE = -(2**31)

TILES, MASKS, SCORE = 0, CELLS, 2 * CELLS
SEEDS = SCORE + 1
RECIPROCALS = SEEDS + SLOTS
BLOCK_SIZE = (RECIPROCALS + SLOTS) * LANES

# A list holds tiles to factorise: `factorise` turns rows VALUES + i into rows FOUND + i and RESIDUES + i.
LIST_ROWS = CELLS
VALUES, FOUND, RESIDUES, _QUEUE = (part * LIST_ROWS for part in range(4))
_QUEUE_ROWS = 512  # a ring, with room for every row and slot at once
WEIGHTS = (_QUEUE + _QUEUE_ROWS) * LANES  # the search's settings ride at the end of the list, which goes everywhere
LIST_SIZE = WEIGHTS + 2 * LANES


@inline
def get(block: Pointer, row: int) -> Vector:
    return load(block, row * LANES, LANES)


@inline
def get_bits(block: Pointer, row: int) -> Vector:
    return as_bits(load(block, row * LANES, LANES))


@inline
def put(block: Pointer, row: int, vector: Vector) -> None:
    store(block, row * LANES, as_floats(vector))


@inner
def factorise(block: Pointer, slots: int, work: Pointer, count: int, rule_set: int) -> None:
    """Find the mask and the residue of the list's first `count` rows. A lane with nothing to factorise holds 1.

    Each seed's power in a tile is found apart from the others', which needs no order and few branches. If the powers'
    product divides the tile, both rule sets agree on the answer. If not, seeds compete, and `_settle` takes that lane.
    """
    if count == 0:
        return
    origins = local(np.int16, _QUEUE_ROWS)
    two = -1
    for slot in range(slots):
        seed = get(block, SEEDS + slot)
        two = slot if lanes_of((seed == 2) | (seed == 0)) == ALL_LANES and two < 0 else two
    tail = 0
    for row in range(count):
        tile = get(work, VALUES + row)
        product = splat(block, 1, LANES)
        mask = as_bits(product) & 0
        for slot in range(slots):
            seed = get(block, SEEDS + slot)
            if slot == two:
                whole = convert(tile, mask)
                power = select(seed == 2, convert(whole & (0 - whole), tile), 1)  # the lowest set bit
                mask |= (power > 1) & (1 << slot)
                product *= power
            else:
                quotient, hit = divide(tile, seed, get(block, RECIPROCALS + slot))
                mask |= hit & (1 << slot)
                product *= select(hit, seed, 1)
                put(work, _QUEUE + tail, as_bits(quotient) & hit)
                origins[tail] = row << 5 | slot
                tail += lanes_of(hit & (quotient >= seed)) != 0
        put(work, FOUND + row, mask)
        put(work, RESIDUES + row, product)
    head = 0
    while head != tail:
        origin = origins[head]
        seed, rest = get(block, SEEDS + (origin & 31)), get(work, _QUEUE + head)
        quotient, hit = divide(rest, seed, get(block, RECIPROCALS + (origin & 31)))
        hit &= rest > 0
        put(work, RESIDUES + (origin >> 5), get(work, RESIDUES + (origin >> 5)) * select(hit, seed, 1))
        put(work, _QUEUE + tail, as_bits(quotient) & hit)
        origins[tail] = origin
        tail = (tail + (lanes_of(hit & (quotient >= seed)) != 0)) & (_QUEUE_ROWS - 1)
        head = (head + 1) & (_QUEUE_ROWS - 1)
    for row in range(count):
        residue = get(work, VALUES + row) / get(work, RESIDUES + row)
        put(work, RESIDUES + row, residue)
        contested = lanes_of((nearest(residue) != residue) | (residue < 1))
        while contested:
            _settle(at(block, lowest_bit(contested)), slots, at(work, row * LANES + lowest_bit(contested)), rule_set)
            contested &= contested - 1


@inner
def _settle(lane: Pointer, slots: int, entry: Pointer, rule_set: int) -> None:
    """Factorise one lane of one row in integers."""
    residue = np.int64(min(entry[VALUES * LANES], 2.0**62))
    found = as_bits(load(entry, FOUND * LANES, 1))
    dividing = local(found, 1)
    store(dividing, 0, found)
    position = local(np.int64, SIZE)
    left, count, used = np.int64(dividing[0]), 0, 0
    while left:
        slot = lowest_bit(left)
        left &= left - 1
        position[rules.SEEDS + count] = seed = np.int64(min(lane[(SEEDS + slot) * LANES], 2.0**62))
        count += 1
        while rule_set != WEB and np.uint64(residue) % np.uint64(seed) == 0:
            residue = np.int64(np.uint64(residue) // np.uint64(seed))
            used |= 1 << slot
    if rule_set == WEB:
        residue = rules.least_residue(residue, position, count)
    else:
        store(entry, FOUND * LANES, as_floats(splat(found, used, 1)))
    entry[RESIDUES * LANES] = residue


@inner
def fill(block: Pointer, position: Pointer, work: Pointer, rule_set: int) -> int:
    """Put one position in every lane. Gives the number of slots."""
    slots = position[rules.SEED_COUNT]
    put(block, SCORE, splat(block, position[rules.SCORE], LANES))
    for slot in range(slots):
        seed = splat(block, position[rules.SEEDS + slot], LANES)
        put(block, SEEDS + slot, seed)
        put(block, RECIPROCALS + slot, 1 / seed)
    tiles = local(block, CELLS)
    for cell in range(CELLS):
        tiles[cell] = position[cell]
    board = load(tiles, 0, CELLS)
    store(work, VALUES * LANES, select(board > 0, board, 1))
    factorise(block, slots, work, np.int64(CELLS // LANES), rule_set)
    stale = (load(work, RESIDUES * LANES, CELLS) > 1) & (STALE * (rule_set != WEB))
    store(work, FOUND * LANES, as_floats(as_bits(load(work, FOUND * LANES, CELLS)) | stale))
    for cell in range(CELLS):
        put(block, TILES + cell, splat(block, tiles[cell], LANES))
        put(block, MASKS + cell, splat(block, work[FOUND * LANES + cell], LANES))
    return slots


@inner
def spawn(block: Pointer, parent: Pointer, slots: int, cells: Vector, seeds: Vector, rule_set: int) -> None:
    """Fill a block from one lane of another, which `parent` points at, with a spawn of its own in each lane."""
    put(block, SCORE, splat(block, parent[SCORE * LANES], LANES))
    mask = own = as_bits(seeds) & 0
    for slot in range(slots):
        seed = splat(block, parent[(SEEDS + slot) * LANES], LANES)
        reciprocal = splat(block, parent[(RECIPROCALS + slot) * LANES], LANES)
        put(block, SEEDS + slot, seed)
        put(block, RECIPROCALS + slot, reciprocal)
        mask |= divide(seeds, seed, reciprocal)[1] & (1 << slot)
        own |= (seeds == seed) & (1 << slot)
    if rule_set != WEB:  # the tile uses its own seed alone, unless an earlier one divides it
        mask = own | (((mask & (own - 1)) != 0) & STALE)
    for cell in range(CELLS):
        here = cells == cell
        put(block, TILES + cell, select(here, seeds, parent[(TILES + cell) * LANES]))
        put(block, MASKS + cell, select(here, as_floats(mask), parent[(MASKS + cell) * LANES]))


@inner
def update_seeds(block: Pointer, held: int, merged: Vector, work: Pointer, rule_set: int) -> int:
    """Unlock and drop seeds after a slide, which merged tiles in the lanes `merged`. Gives the number of slots."""
    updated = merged | -np.int64(rule_set == WEB)
    cells = local(np.int64, CELLS)
    count = 0
    used = ~updated
    for cell in range(CELLS):
        mask = get_bits(block, MASKS + cell)
        stale = (mask & updated) < 0
        used |= mask & ~stale
        put(work, VALUES + count, select(stale, get(block, TILES + cell), 1))
        cells[count] = cell
        count += lanes_of(stale) != 0
    factorise(block, held, work, count, rule_set)

    slots = held
    for row in range(count):
        mask, residue = get_bits(work, FOUND + row), get(work, RESIDUES + row)
        used |= mask
        homeless = residue > 1
        slot = held
        while lanes_of(homeless) and slot < SLOTS:
            if slot == slots:
                put(block, SEEDS + slot, splat(block, 0, LANES))
                slots += 1
            seed = get(block, SEEDS + slot)
            seed = select(homeless & (seed == 0), residue, seed)
            reciprocal = select(seed > 0, 1 / seed, 0)
            put(block, SEEDS + slot, seed)
            put(block, RECIPROCALS + slot, reciprocal)
            mask |= homeless & (seed == residue) & (1 << slot)
            homeless &= seed != residue
            if rule_set != WEB:  # this seed will divide the tile before its own does
                mask |= homeless & divide(residue, seed, reciprocal)[1] & STALE
            slot += 1
        put(block, MASKS + cells[row], select(get(work, VALUES + row) > 1, mask, get_bits(block, MASKS + cells[row])))
    if rule_set == WEB:  # any tile that a seed divides keeps it in the list
        for slot in range(held, slots):
            seed, reciprocal = get(block, SEEDS + slot), get(block, RECIPROCALS + slot)
            for cell in range(CELLS):
                tile = get(block, TILES + cell)
                hit = divide(tile, seed, reciprocal)[1] & (tile > 0)
                put(block, MASKS + cell, get_bits(block, MASKS + cell) | (hit & (1 << slot)))

    score = get(block, SCORE)
    for slot in range(held):
        seed = get(block, SEEDS + slot)
        dropped = (used & (1 << slot)) == 0
        score += select(dropped, seed, 0)
        put(block, SEEDS + slot, select(dropped, 0, seed))
    put(block, SCORE, score)
    return slots

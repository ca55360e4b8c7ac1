"""The `classic` policy: diveAI's search, with the spawns of each position side by side in a block.

The search keeps its own stack, since a cached recursive kernel can crash (numba#6061). Level 0 holds the afterstates
of the four moves. Each level below holds some of the spawns of one lane of the level above, all moved one way.
"""

import numpy as np

from kernels.bits import lowest_bit
from kernels.dive.block import (
    BLOCK_SIZE,
    LANES,
    LIST_SIZE,
    SEEDS,
    SLOTS,
    TILES,
    spawn,
    update_seeds,
)
from kernels.dive.block_moves import mirror, slide, transpose
from kernels.dive.classic_leaves import best_leaves
from kernels.dive.rules import CELLS, DOWN, LEFT, LINES, MAX_DEPTH, RIGHT, UP
from kernels.jit import inline, inner
from kernels.simd import Pointer, at, convert, load, local, select, splat, store, total

# A level's floats: its block, then a list of spawns, each a cell, a seed and the number of spawns that it stands for.
_SPAWN_ROOM = (CELLS + 1) * 32
_CELL, _SEED, _WEIGHT, _LEVEL_SIZE = (BLOCK_SIZE + part * _SPAWN_ROOM for part in range(4))
ROOM = LIST_SIZE + (MAX_DEPTH + 1) * _LEVEL_SIZE

# A level's integers: the lanes still to search, and how far the search of the lowest of them has come.
_SLOTS, _WAITING, _MOVED, _DIRECTION, _NEXT, _LISTED, _SPAWNS, _FRAME = range(8)
_FRAMES_SIZE = (MAX_DEPTH + 1) * _FRAME
# A level's sums: the value of each lane, then the sum for the direction being searched.
_SUM, _SUMS = LANES, LANES + 1
_SUMS_SIZE = (MAX_DEPTH + 1) * _SUMS

_LANE = np.arange(LANES, dtype=np.int32)


@inner
def move_values(room: Pointer, slots: int, depth: int, rule_set: int, values: Pointer) -> int:
    """Find the value of each move, and -1 for an illegal one.

    `room` is `ROOM` floats: a list, then the root block, with the position in every lane. The block is left with the
    afterstate of direction i in lane i, and its new number of slots is given back.
    """
    work, root = room, at(room, LIST_SIZE)
    # Lane i plays direction i % 4: turn its board so that the move is to the left, and back again.
    lane = load(_LANE, 0, LANES)
    vertical = ((lane & 3) == UP) | ((lane & 3) == DOWN)
    backward = ((lane & 3) == RIGHT) | ((lane & 3) == DOWN)
    transpose(root, vertical)
    mirror(root, backward)
    legal, merged = slide(root, np.int64(LEFT))
    mirror(root, backward)
    transpose(root, vertical)
    slots = update_seeds(root, slots, merged, work, rule_set)
    sums = local(np.float64, _SUMS_SIZE)
    if depth == 0:  # the spare lanes take the vertical replies
        transpose(root, lane >= 4)
        store(sums, 0, convert(best_leaves(root, slots, np.int64(1), work, rule_set), sums))
        for direction in range(4):
            sums[direction] = max(sums[direction], sums[direction + 4])
    else:
        _search(root, slots, legal & 15, depth, work, rule_set, sums)
    for direction in range(4):
        values[direction] = sums[direction] if legal >> direction & 1 else -1
    return slots


@inline
def _search(root: Pointer, slots: int, lanes: int, depth: int, work: Pointer, rule_set: int, all_sums: Pointer) -> None:
    frames = local(np.int64, _FRAMES_SIZE)
    _enter(frames, all_sums, slots, lanes, lanes)
    level = 0
    while True:
        block, frame, sums = at(root, level * _LEVEL_SIZE), at(frames, level * _FRAME), at(all_sums, level * _SUMS)
        lane = lowest_bit(frame[_WAITING])
        if frame[_WAITING] == 0:  # the block is done: add it to the sum of the level above
            if level == 0:
                return
            level -= 1
            above = at(root, level * _LEVEL_SIZE)
            first = frames[level * _FRAME + _NEXT] - LANES
            # Of the spawns in one gap, only the one nearest the wall can fail to move.
            stuck = ((splat(_LANE, frame[_MOVED], LANES) >> load(_LANE, 0, LANES)) & 1) ^ 1
            weights = convert(load(above, _WEIGHT + first, LANES), sums) - convert(stuck, sums)
            all_sums[level * _SUMS + _SUM] += total(select(weights > 0, weights * load(sums, 0, LANES), 0))
        elif frame[_NEXT] < frame[_LISTED]:  # make the next block of this lane's spawns
            first = frame[_NEXT]
            frame[_NEXT] += LANES
            level += 1
            child = at(block, _LEVEL_SIZE)
            cells, seeds = load(block, _CELL + first, LANES), load(block, _SEED + first, LANES)
            spawn(child, at(block, lane), frame[_SLOTS], cells, seeds, rule_set)
            moved, merged = slide(child, frame[_DIRECTION])
            held = update_seeds(child, frame[_SLOTS], merged, work, rule_set)
            listed = (1 << min(frame[_LISTED] - first, LANES)) - 1
            _enter(at(frame, _FRAME), at(sums, _SUMS), held, listed * (level < depth), moved)
            if level == depth:
                store(sums, _SUMS, convert(best_leaves(child, held, np.int64(2), work, rule_set), sums))
            else:
                for other in range(LANES):
                    if block[_WEIGHT + first + other] <= 1 - (moved >> other & 1):
                        frame[_FRAME + _WAITING] &= ~(1 << other)
        else:  # the direction is done, or none is begun
            if frame[_DIRECTION] >= 0:
                sums[lane] = max(sums[lane], sums[_SUM] / (4 * frame[_SPAWNS]))
            frame[_DIRECTION] += 1
            if frame[_DIRECTION] == 4:
                frame[_WAITING] &= frame[_WAITING] - 1
                frame[_DIRECTION] = -1
            else:
                sums[_SUM] = 0
                _list_spawns(block, lane, frame)


@inline
def _enter(frame: Pointer, sums: Pointer, slots: int, waiting: int, moved: int) -> None:
    frame[_SLOTS], frame[_WAITING], frame[_MOVED] = slots, waiting, moved
    frame[_DIRECTION], frame[_NEXT], frame[_LISTED] = -1, 0, 0
    store(sums, 0, splat(sums, 0, LANES))


@inline
def _list_spawns(block: Pointer, lane: int, frame: Pointer) -> None:
    """List a lane's spawns for one direction. Those in one gap of a line slide to the same place, so count once."""
    seeds = local(block, _SPAWN_ROOM)
    count = 0
    for slot in range(min(frame[_SLOTS], SLOTS)):
        seeds[count] = block[(SEEDS + slot) * LANES + lane]
        count += seeds[count] > 0
    cells, widths = local(np.int64, CELLS), local(np.int64, CELLS)
    gaps = empties = 0
    for line in range(4):
        width = 0
        for place in range(3, -1, -1):
            cell = np.int64(LINES[frame[_DIRECTION], line, place])
            empty = int(block[(TILES + cell) * LANES + lane] == 0)
            gaps += empty & (width == 0)
            width = (width + 1) * empty
            empties += empty
            slot = (gaps - 1) * empty + (CELLS - 1) * (1 - empty)
            cells[slot], widths[slot] = cell, width
    for gap in range(gaps):
        for start in range(0, count, LANES):
            store(block, _CELL + gap * count + start, splat(block, cells[gap], LANES))
            store(block, _SEED + gap * count + start, load(seeds, start, LANES))
            store(block, _WEIGHT + gap * count + start, splat(block, widths[gap], LANES))
    # The last block's spare lanes repeat a spawn, so that they add no work, and count for nothing.
    listed = gaps * count
    store(block, _CELL + listed, splat(block, cells[gaps - 1], LANES))
    store(block, _SEED + listed, splat(block, seeds[max(count - 1, 0)], LANES))
    store(block, _WEIGHT + listed, splat(block, 0, LANES))
    frame[_NEXT], frame[_LISTED], frame[_SPAWNS] = 0, listed, max(empties * count, 1)

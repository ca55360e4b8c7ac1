"""Whole games under the `classic` policy.

While the numbers are small enough for float32 to be exact, the chosen move is read out of the search's own root block,
which also becomes the next root. Past that, the search works in float64 and the integer rules make the move.
`weights` are the evaluation's, as classic_leaves.py lays them out.
"""

import numpy as np

from kernels.dive import block, rules
from kernels.dive.arithmetic import NARROW
from kernels.dive.block import LANES, LIST_SIZE
from kernels.dive.classic import ROOM, move_values
from kernels.dive.classic_leaves import set_weights
from kernels.dive.game import (
    LARGEST_TILE,
    NO_MOVE,
    PLAYING,
    RULE_SET,
    STATUS,
    best_move,
    finish_move,
    gives_up,
    reset,
    resume,
    scheduled_depth,
)
from kernels.dive.rules import CELLS, SCORE, SEED_COUNT, SEEDS, SIZE, WEB
from kernels.jit import inline, inner, kernel
from kernels.simd import Pointer, at, local, splat


@kernel
def play(
    weights: np.ndarray,
    game: np.ndarray,
    record: np.ndarray,
    stream: np.ndarray,
    settings: np.ndarray,
    number: int,
    moves: int,
) -> None:
    """Play on in game `number` until it ends, or for this many moves and resets."""
    _play(at(weights, 0), at(game, 0), at(record, 0), at(stream, 0), at(settings, 0), number, moves)


@kernel
def advise(weights: np.ndarray, position: np.ndarray, depth: int, rule_set: int, values: np.ndarray) -> None:
    """The value of each move, and -1 for an illegal one."""
    start, room = at(position, 0), local(np.float32, ROOM)
    set_weights(room, at(weights, 0))
    if _is_narrow(start, rules.largest_tile(start), depth):
        move_values(room, block.fill(at(room, LIST_SIZE), start, room, rule_set), depth, rule_set, at(values, 0))
    else:
        _wide_values(at(weights, 0), start, depth, rule_set, at(values, 0))


@inner
def _play(
    weights: Pointer, game: Pointer, record: Pointer, stream: Pointer, settings: Pointer, number: int, moves: int
) -> None:
    room, values = local(np.float32, ROOM), local(np.float64, 4)
    root, rule_set = at(room, LIST_SIZE), settings[RULE_SET]
    set_weights(room, weights)
    resume(game, record, stream, settings, number)
    ready = False  # whether the root block holds the game's position
    for _ in range(moves):
        if gives_up(game, settings):
            reset(game, record, stream, settings)
            ready = False
            continue
        depth = scheduled_depth(settings, game[SCORE])
        narrow = _is_narrow(game, game[LARGEST_TILE], depth)
        slots = game[SEED_COUNT]
        if not narrow:
            _wide_values(weights, game, depth, rule_set, values)
        else:
            if not ready:
                block.fill(root, game, room, rule_set)
            slots = move_values(room, slots, depth, rule_set, values)
        direction = best_move(values)
        if direction < 0:
            game[STATUS] = NO_MOVE
            return
        # A block that is out of slots may have ignored a seed.
        if narrow and slots < block.SLOTS:
            ready = _adopt(game, at(root, direction), slots, rule_set)
        else:
            rules.move(game, direction, rule_set)
            ready = False
        cell = finish_move(game, record, stream, direction)
        if game[STATUS] != PLAYING:
            return
        if ready:
            cells, seeds = splat(room, cell, LANES), splat(room, game[cell], LANES)
            block.spawn(root, at(root, direction), game[SEED_COUNT], cells, seeds, rule_set)


@inline
def _is_narrow(position: Pointer, largest_tile: int, depth: int) -> bool:
    """Whether float32 holds all that a search can make. Each of its moves can double a tile."""
    largest = largest_tile
    for slot in range(position[SEED_COUNT]):
        largest = max(largest, position[SEEDS + slot])
    return largest < NARROW >> (depth + 2) and position[SCORE] < NARROW // 2 and position[SEED_COUNT] < 14


@inner
def _wide_values(weights: Pointer, position: Pointer, depth: int, rule_set: int, values: Pointer) -> None:
    room, trial = local(np.float64, ROOM), local(position, SIZE)
    set_weights(room, weights)
    move_values(room, block.fill(at(room, LIST_SIZE), position, room, rule_set), depth, rule_set, values)
    for direction in range(4):  # near 2^53 even float64 rounds, so the rules say what is legal
        rules.copy(position, trial)
        values[direction] = max(values[direction], 0) if rules.slide(trial, direction) else -1


@inline
def _adopt(position: Pointer, lane: Pointer, slots: int, rule_set: int) -> bool:
    """Read a lane into a position. Gives whether the lane's slots are still the position's list of seeds."""
    held = position[SEED_COUNT]
    for cell in range(CELLS):
        position[cell] = np.int64(lane[(block.TILES + cell) * LANES])
    position[SCORE] = np.int64(lane[block.SCORE * LANES])
    count = last = unlocked = 0
    for slot in range(slots):
        seed = np.int64(lane[(block.SEEDS + slot) * LANES])
        position[SEEDS + count] = seed
        count += seed != 0
        unlocked += (seed != 0) & (slot >= held)
        last = slot if seed != 0 else last
    position[SEED_COUNT] = count
    if rule_set == WEB and unlocked > 1:
        rules.sort_seeds(position, count - unlocked)
        return False
    return last + 1 == count

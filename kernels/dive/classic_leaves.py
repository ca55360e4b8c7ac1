"""The leaves of the classic search: diveAI's evaluation of the best move from each afterstate in a block.

The moves are never made. The evaluation needs only a move's points, merges and seeds, and opposite moves make nearly
the same tiles, so the two along an axis are factorised once and evaluated side by side, in vectors of double width.
"""

import numpy as np

from kernels.dive.arithmetic import log
from kernels.dive.block import (
    BLOCK_SIZE,
    FOUND,
    LANES,
    LIST_ROWS,
    MASKS,
    RESIDUES,
    SCORE,
    SEEDS,
    TILES,
    VALUES,
    WEIGHTS,
    factorise,
    get,
    get_bits,
    put,
    update_seeds,
)
from kernels.dive.block_moves import meet, slide, taken
from kernels.dive.rules import CELLS, WEB
from kernels.jit import inline, inner
from kernels.simd import (
    Pointer,
    Vector,
    as_bits,
    as_floats,
    at,
    convert,
    join,
    lanes_of,
    load,
    local,
    maximum,
    minimum,
    select,
    splat,
    store,
)

_PAIR = 2 * LANES
# What `_survey` finds for an axis, as double rows: the move toward cell 0, then the move away from it.
_LEGAL, _POINTS, _EMPTY, _USED, _AXIS_ROWS = range(5)
_AXES_SIZE = 2 * _AXIS_ROWS * _PAIR
_MAKERS_SIZE = LIST_ROWS * _PAIR
# The evaluation's weights. Unless `TUNED` is set they are diveAI's, which have a shorter sum of their own.
TUNED, BY_SCORE, BY_LARGEST, BY_SECOND, BY_EMPTY, BY_SEEDS, WEIGHT_COUNT = range(7)


@inline
def set_weights(work: Pointer, weights: Pointer) -> None:
    for index in range(WEIGHT_COUNT):
        work[WEIGHTS + index] = weights[index]


@inner
def best_leaves(block: Pointer, slots: int, axes: int, work: Pointer, rule_set: int) -> Vector:
    """The best evaluation after one more move: horizontal if `axes` is 1, and any if it is 2."""
    masks = get_bits(block, MASKS)
    for cell in range(1, CELLS):
        masks |= get_bits(block, MASKS + cell)
    if lanes_of(masks):
        return _by_moving(block, slots, work, rule_set)
    surveys, makers, bounds = local(block, _AXES_SIZE), local(block, _MAKERS_SIZE), local(np.int64, 3)
    bounds[0] = 0
    for axis in range(axes):
        bounds[axis + 1] = _survey(block, axis, at(surveys, axis * _AXIS_ROWS * _PAIR), work, makers, bounds[axis])
    factorise(block, slots, work, bounds[axes], rule_set)
    best = splat(np.float32, 0, _PAIR)
    for axis in range(axes):
        survey = at(surveys, axis * _AXIS_ROWS * _PAIR)
        best = maximum(best, _evaluate(block, slots, survey, work, makers, bounds[axis], bounds[axis + 1], rule_set))
    return _better_half(best)


@inner
def _by_moving(block: Pointer, slots: int, work: Pointer, rule_set: int) -> Vector:
    """The same for the rare block with a stale tile, by making each move on a copy."""
    moved, survey = local(block, BLOCK_SIZE), local(block, _AXES_SIZE)
    best = splat(np.float32, 0, _PAIR)
    for direction in range(4):
        for index in range(BLOCK_SIZE):
            moved[index] = block[index]
        legal, merged = slide(moved, direction)
        held = update_seeds(moved, slots, merged, work, rule_set)
        for lane in range(_PAIR):
            survey[_LEGAL * _PAIR + lane] = -(legal >> lane & 1)
            survey[_POINTS * _PAIR + lane] = survey[_EMPTY * _PAIR + lane] = 0
        for cell in range(CELLS):
            put(
                survey,
                2 * _EMPTY,
                get(survey, 2 * _EMPTY) + select(get(moved, TILES + cell) == 0, splat(block, 1, LANES), 0),
            )
        _put_pair(survey, _USED, merged | -1, merged | -1)
        best = maximum(best, _evaluate(moved, held, survey, work, work, direction, direction, rule_set))
    return _better_half(best)


@inline
def _better_half(values: Vector) -> Vector:
    halves = local(np.float32, _PAIR)
    store(halves, 0, values)
    return maximum(get(halves, 0), get(halves, 1))


@inline
def _put_pair(rows: Pointer, row: int, forward: Vector, backward: Vector) -> None:
    store(rows, row * _PAIR, as_floats(join(forward, backward)))


@inline
def _survey(block: Pointer, axis: int, survey: Pointer, work: Pointer, makers: Pointer, count: int) -> int:
    """List the tiles that the two moves along an axis make, with the moves that make each. Gives the list's length."""
    zero = splat(block, 0, LANES)
    # _f is the move toward a line's first cell, called forward, and _b the opposite one.
    points_f = points_b = zero
    legal_f = legal_b = used_f = used_b = empty = as_bits(zero)
    step = 1 + 3 * axis
    for line in range(4):
        a = line * (5 - step)
        b, c, d = a + step, a + 2 * step, a + 3 * step
        t0, t1, t2, t3 = get(block, TILES + a), get(block, TILES + b), get(block, TILES + c), get(block, TILES + d)
        gap0, gap1, gap2, gap3 = t0 == 0, t1 == 0, t2 == 0, t3 == 0
        after1 = select(gap2, t3, t2)  # the next tile along from cell 1
        after0 = select(gap1, after1, t1)
        # Pair i is the tile in cell i and the next tile along, in the lanes where one divides the other.
        (pair0, gain0), (pair1, gain1), (pair2, gain2) = meet(t0, after0), meet(t1, after1), meet(t2, t3)
        some, both = pair0 | pair1 | pair2, pair0 & pair2 & ~gap1
        legal_f |= some | (gap0 & ~gap1) | (gap1 & ~gap2) | (gap2 & ~gap3)
        legal_b |= some | (gap1 & ~gap0) | (gap2 & ~gap1) | (gap3 & ~gap2)
        empty -= gap0 + gap1 + gap2 + gap3 + some + both

        # A line makes at most two different tiles. Going forward its first pair merges, going backward its last, and
        # either way makes the other tile too if `both` pairs merge. A tile of 1 stands for none.
        sum0, sum1, sum2 = t0 + after0, t1 + after1, t2 + t3
        first = select(pair0, sum0, select(pair1, sum1, select(pair2, sum2, 1)))
        last = select(pair2, sum2, select(pair1, sum1, first))
        alike = first == last
        count = _list_tile(work, makers, count, first, some, both | alike, some)
        count = _list_tile(work, makers, count, select(alike, 1, last), both, some, ~alike)

        # Where pairs overlap, the one nearest the wall merges.
        forward1, forward2 = pair1 & ~pair0, both | (pair2 & ~(pair0 | pair1))
        backward1, backward0 = pair1 & ~pair2, both | (pair0 & ~(pair1 | pair2))
        points_f += select(pair0, gain0, select(forward1, gain1, 0)) + select(forward2, gain2, 0)
        points_b += select(pair2, gain2, select(backward1, gain1, 0)) + select(backward0, gain0, 0)
        used_f |= _spared(block, a, step, pair0, forward1, forward2, gap1, gap2)
        used_b |= _spared(block, a, step, backward0, backward1, pair2, gap1, gap2)
    _put_pair(survey, _LEGAL, legal_f, legal_b)
    _put_pair(survey, _POINTS, points_f, points_b)
    _put_pair(survey, _EMPTY, convert(empty, zero), convert(empty, zero))
    _put_pair(survey, _USED, used_f, used_b)
    return count


@inline
def _list_tile(
    work: Pointer, makers: Pointer, count: int, tile: Vector, forward: Vector, backward: Vector, wanted: Vector
) -> int:
    """Add a tile and the lanes where each move makes it. To save a branch, an unwanted one is only left uncounted."""
    put(work, VALUES + count, tile)
    _put_pair(makers, count, forward, backward)
    return count + (lanes_of(wanted) != 0)


@inline
def _spared(
    block: Pointer, cell: int, step: int, m0: Vector, m1: Vector, m2: Vector, gap1: Vector, gap2: Vector
) -> Vector:
    """The masks of a line's tiles that these merges leave alone."""
    used1, used2, used3 = taken(m0, m1, m2, gap1, gap2)
    return (
        (get_bits(block, MASKS + cell) & ~m0)
        | (get_bits(block, MASKS + cell + step) & ~used1)
        | (get_bits(block, MASKS + cell + 2 * step) & ~used2)
        | (get_bits(block, MASKS + cell + 3 * step) & ~used3)
    )


@inline
def _evaluate(
    block: Pointer, slots: int, survey: Pointer, work: Pointer, makers: Pointer, start: int, stop: int, rule_set: int
) -> Vector:
    """Evaluate both moves of a survey, whose tiles are the list's rows from `start` to `stop`."""
    used = as_bits(load(survey, _USED * _PAIR, _PAIR))
    points = load(survey, _POINTS * _PAIR, _PAIR)
    if rule_set != WEB:
        used |= points == 0
    unlocked = local(block, _MAKERS_SIZE)
    found = 0
    for row in range(start, stop):
        made, mask, residue = (
            as_bits(load(makers, row * _PAIR, _PAIR)),
            get_bits(work, FOUND + row),
            get(work, RESIDUES + row),
        )
        used |= made & join(mask, mask)
        store(unlocked, found * _PAIR, select(made & join(residue > 1, residue > 1), join(residue, residue), 0))
        found += lanes_of(residue > 1) != 0

    largest = second = splat(block, 0, _PAIR)
    count = as_bits(largest)
    for index in range(found):
        seed = load(unlocked, index * _PAIR, _PAIR)
        for earlier in range(index):
            seed = select(seed == load(unlocked, earlier * _PAIR, _PAIR), 0, seed)
        count -= seed > 0
        largest, second = maximum(largest, seed), maximum(second, minimum(largest, seed))
    for slot in range(slots):
        held = join(get(block, SEEDS + slot), get(block, SEEDS + slot))
        seed = select((used & (1 << slot)) == 0, 0, held)
        points += held - seed
        count -= seed > 0
        largest, second = maximum(largest, seed), maximum(second, minimum(largest, seed))

    score = convert(join(get(block, SCORE), get(block, SCORE)) + points, np.float32) * 0.001 + 1
    large, other = convert(largest, np.float32) * 0.001 + 1, convert(second, np.float32) * 0.001 + 1
    empty = convert(load(survey, _EMPTY * _PAIR, _PAIR), np.float32)
    seeds = convert(maximum(count, 1), np.float32)
    weights = at(work, WEIGHTS)
    if weights[TUNED]:
        value = _f(score) * weights[BY_SCORE] + _f(large) * weights[BY_LARGEST] - _f(other) * weights[BY_SECOND]
        value += empty * weights[BY_EMPTY] + weights[BY_SEEDS] / seeds
    else:  # the same sum, with the logarithms of the two seeds taken as one
        ratio = large / other
        value = (
            log(score) * 8000
            + log(ratio * ratio * large) * 500
            + (25500 - 24000 / score + (ratio * 3000 - 4500) / large)
        )
        value += empty * 70 + 3100 / seeds
    return select(as_bits(load(survey, _LEGAL * _PAIR, _PAIR)), value, 0)


@inline
def _f(scaled: Vector) -> Vector:
    """diveAI's f(x), from 1 + x / 1000."""
    return (3 - 3 / scaled + log(scaled)) * 1000

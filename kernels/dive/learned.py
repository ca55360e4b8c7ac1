"""The `learned` policy: expectimax over afterstates, with the value network at the leaves.

The search deepens only while moves remain close. A move's search has a number of *samples* to share out: an
afterstate tries all of its spawns if it has enough, else an even selection, and passes the rest down. Below the root,
a reply other than the network's favourite is searched only if it is close and there are samples to tell them apart.

`cache` holds a key and a value for each position met. Values depend on the position alone, so it never changes play.
"""

import numpy as np

from kernels.dive import rules
from kernels.dive.network import final_value, value
from kernels.dive.rules import CELLS, MAX_DEPTH, SCORE, SEED_COUNT, SEEDS, SIZE
from kernels.jit import inline, inner
from kernels.rng import mix
from kernels.simd import Pointer, at, local

CACHE_SLOTS = 1 << 14
ILLEGAL = -1.0

# By depth: how far behind the best a move may be and still be searched that deep, and the samples that it gets.
TUNE = np.zeros(1)
_LEVELS = MAX_DEPTH + 1

# A level of the stack has four afterstates, the last spawn's replies, and these numbers.
_SAMPLES, _TRIED, _SPAWNS, _CHOSEN, _OFFSET, _WAITING, _KEY, _FRAME = range(8)
_STATIC, _BEST, _SUM, _SUMS = 0, 4, 5, 6
_POSITIONS_SIZE, _FRAMES_SIZE, _SUMS_SIZE = _LEVELS * 4 * SIZE, _LEVELS * _FRAME, _LEVELS * _SUMS
AFTERS_SIZE = 4 * SIZE

_SALT = np.array([pow(0x9E3779B97F4A7C15, 7 + 11 * slot, 2**64 - 59) | 1 for slot in range(SIZE)], dtype=np.uint64)


@inner
def static_values(
    table: Pointer, head: Pointer, cache: Pointer, position: Pointer, rule_set: int, afters: Pointer, values: Pointer
) -> float:
    """Make the four moves into `afters`, with the network's value of each. Gives the best, or `ILLEGAL`."""
    best = ILLEGAL
    for direction in range(4):
        after = at(afters, direction * SIZE)
        rules.copy(position, after)
        values[direction] = ILLEGAL
        if rules.move(after, direction, rule_set):
            key = _key(after, direction)
            slot = _slot(key)
            if cache[slot] != key:
                cache[slot], cache[slot + 1] = key, _pack(value(table, head, after, direction))
                head[-1] += 1
            values[direction] = _unpack(cache[slot + 1])
            best = max(best, values[direction])
    return best


@inner
def deepen(
    table: Pointer, head: Pointer, cache: Pointer, afters: Pointer, depth: int, rule_set: int, values: Pointer, every: bool, tune: Pointer
) -> None:
    """Replace static values by searched ones. Unless `every` is set, a move that falls behind becomes `ILLEGAL`."""
    for reach in range(1, depth + 1):
        best = max(values[0], values[1], values[2], values[3])
        rivals = 0
        for direction in range(4):
            if not every and values[direction] < best - tune[reach]:
                values[direction] = ILLEGAL
            rivals += values[direction] != ILLEGAL
        if rivals < 2 and not every:
            return
        for direction in range(4):
            if values[direction] != ILLEGAL:
                after = at(afters, direction * SIZE)
                deeper = _search(table, head, cache, after, reach, np.int64(tune[10 + reach]), rule_set, tune)
                values[direction] += (deeper - values[direction]) * tune[20 + reach]


@inner
def _search(table: Pointer, head: Pointer, cache: Pointer, root: Pointer, depth: int, samples: int, rule_set: int, tune: Pointer) -> float:
    """The mean, over an afterstate's spawns, of the best reply's value."""
    positions, spawned = local(np.int64, _POSITIONS_SIZE), local(np.int64, SIZE)
    frames, all_sums = local(np.int64, _FRAMES_SIZE), local(np.float64, _SUMS_SIZE)
    parents = local(np.int64, _LEVELS)
    rules.copy(root, at(positions, MAX_DEPTH * AFTERS_SIZE))
    parents[0], level = MAX_DEPTH * AFTERS_SIZE, 0
    _enter(frames, all_sums, root, samples, _key(root, 4 + depth + samples * _LEVELS))
    while True:
        frame, sums = at(frames, level * _FRAME), at(all_sums, level * _SUMS)
        if frame[_WAITING]:  # search the next reply to the last spawn
            direction = 0
            while not frame[_WAITING] >> direction & 1:
                direction += 1
            frame[_WAITING] &= frame[_WAITING] - 1
            reply = level * AFTERS_SIZE + direction * SIZE
            share = max(frame[_SAMPLES] // frame[_CHOSEN], 1)
            key = _key(at(positions, reply), 4 + depth - level - 1 + share * _LEVELS)
            if cache[_slot(key)] == key:
                sums[_BEST] = max(sums[_BEST], _unpack(cache[_slot(key) + 1]))
            else:
                level += 1
                parents[level] = reply
                _enter(at(frame, _FRAME), at(sums, _SUMS), at(positions, reply), share, key)
            continue
        sums[_SUM] += sums[_BEST]
        if frame[_TRIED] < frame[_CHOSEN]:
            rules.copy(at(positions, parents[level]), spawned)
            rules.spawn(spawned, _next_spawn(frame, spawned[SEED_COUNT]))
            best = static_values(table, head, cache, spawned, rule_set, at(positions, level * AFTERS_SIZE), sums)
            if best == ILLEGAL:
                sums[_BEST] = final_value(spawned)
            elif level + 1 == depth:
                sums[_BEST] = best
            else:
                sums[_BEST] = 0
                margin = tune[30] if frame[_SAMPLES] >= tune[31] * frame[_CHOSEN] else 0
                for direction in range(4):
                    frame[_WAITING] |= np.int64(sums[_STATIC + direction] >= best - margin) << direction
            continue
        slot = _slot(np.uint64(frame[_KEY]))
        cache[slot], cache[slot + 1] = np.uint64(frame[_KEY]), _pack(sums[_SUM] / frame[_CHOSEN])
        if level == 0:
            return _unpack(cache[slot + 1])
        level -= 1
        all_sums[level * _SUMS + _BEST] = max(all_sums[level * _SUMS + _BEST], _unpack(cache[slot + 1]))


@inline
def _enter(frame: Pointer, sums: Pointer, after: Pointer, samples: int, key: np.uint64) -> None:
    spawns = max(rules.spawn_count(after), 1)
    frame[_SAMPLES], frame[_SPAWNS], frame[_CHOSEN] = samples, spawns, min(samples, spawns)
    frame[_TRIED] = frame[_WAITING] = 0
    frame[_KEY], frame[_OFFSET] = np.int64(key), np.int64(key >> np.uint64(40)) % spawns
    sums[_BEST] = sums[_SUM] = 0


@inline
def _next_spawn(frame: Pointer, seeds: int) -> int:
    """Spread the chosen spawns evenly over the seeds, and turn each seed's cells so that they differ too."""
    cells = max(frame[_SPAWNS] // seeds, 1)
    slot, cell = divmod((frame[_TRIED] * frame[_SPAWNS] + frame[_OFFSET]) // frame[_CHOSEN], cells)
    frame[_TRIED] += 1
    return slot * cells + (cell + slot * (cells * 5 // 8)) % cells


@inline
def _key(position: Pointer, kind: int) -> np.uint64:
    key = np.uint64(kind + 1) * _SALT[SEED_COUNT]
    for slot in range(CELLS):
        key += np.uint64(position[slot]) * _SALT[slot]
    key += np.uint64(position[SCORE]) * _SALT[SCORE]
    for slot in range(SEEDS, SEEDS + position[SEED_COUNT]):
        key += np.uint64(position[slot]) * _SALT[slot]
    return mix(key)


@inline
def _slot(key: np.uint64) -> int:
    return np.int64(key & np.uint64(CACHE_SLOTS - 1)) * 2


@inline
def _pack(number: float) -> np.uint64:
    """A value in fixed point. No network, however bad, can give one that reads as illegal."""
    return np.uint64(np.int64(min(number, 1e6) * 2.0**32) if number > 0 else 0)


@inline
def _unpack(packed: np.uint64) -> float:
    return np.int64(packed) * 2.0**-32

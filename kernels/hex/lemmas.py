"""Every solved position leaves a lemma, which settles or narrows any other position that it fits.

The index is sliced by cell. For each block of lemmas and each cell there is the set of lemmas that use the cell, and
the set that need a stone there, so one pass over a position's cells tests a whole block.
"""

from kernels.hex.compiling import inline, inner
from kernels.hex.graph import write
from kernels.hex.memory import (
    BLOCK,
    FULL,
    HALVES,
    LEMMAS,
    MAX_HALVES,
    MIRROR,
    NODES,
    PINNED,
    RED,
    SHELVES,
    SPAN,
    SYMMETRIC,
)
from kernels.hex.offers import offer
from kernels.hex.parts import inherit, pair_of, support_of
from kernels.hex.sets import Nodes
from kernels.hex.steps import finish, goal_of, side_of
from kernels.hex.tables import Block, Memory

# In blocks. Older lemmas seldom fit, and looking at them all would slow a long search down.
_WINDOW, _HALVES_WINDOW = 64, 8


@inline
def slices_of(m: Memory, shelf: int, block: int) -> int:
    return (SHELVES * block + shelf) * m.count[NODES]


@inner
def _mirrored(m: Memory, step: int, parts: int) -> int:
    side, needs, carrier = side_of(m, step), m.none, m.none
    for cell in m.step_needs[step]:
        needs |= m.mirror[RED, cell]
    for cell in m.step_carrier[step]:
        carrier |= m.mirror[RED, cell]
    one, other = divmod(m.step_goal[step] >> 1, SPAN)
    write(m, -step)
    return finish(m, MIRROR, goal_of(side, m.mirror[side, one], m.mirror[side, other]), needs, carrier, parts)


@inner
def learn(m: Memory, step: int) -> None:
    """Index a step that joins a terminal to the other, or to a stone; and its mirror image if the goal has one."""
    shelf = side_of(m, step) + (0 if m.step_goal[step] >> 1 == 1 else HALVES)
    while not m.step_is_lemma[step]:
        number = m.count[LEMMAS + shelf]
        if number >= m.room[LEMMAS + shelf]:
            m.count[FULL] = 1
            return
        m.count[LEMMAS + shelf] = number + 1
        m.step_is_lemma[step], m.lemma_step[number, shelf] = 1, step
        base = slices_of(m, shelf, number // BLOCK)
        m.lemma_uses[base] |= number % BLOCK
        for cell in m.step_needs[step]:
            m.lemma_needs[base + cell] |= number % BLOCK
        for cell in support_of(m, step):
            m.lemma_uses[base + cell] |= number % BLOCK
        if m.count[SYMMETRIC]:
            parts = inherit(m, step, m.none)
            for i in range(parts):
                if m.part[i] > 0:
                    m.part[i] = _mirrored(m, m.part[i], 0)
                else:
                    m.part[i] = pair_of(m.mirror[RED, -m.part[i] // SPAN], m.mirror[RED, -m.part[i] % SPAN])
            step = _mirrored(m, step, parts)


@inline
def _fitting(m: Memory, shelf: int, block: int, empty: Nodes, hostile: Nodes) -> Block:
    """The block's lemmas that use no hostile stone, and lack one stone at most."""
    base = slices_of(m, shelf, block)
    unfit = lacking = m.no_lemmas
    for cell in hostile:
        unfit |= m.lemma_uses[base + cell]
    for cell in empty:
        unfit |= lacking & m.lemma_needs[base + cell]
        lacking |= m.lemma_needs[base + cell]
    return m.lemma_uses[base] - unfit  # node 0 is never a cell, so its slice is free to list the lemmas that exist


@inner
def recall_halves(m: Memory, side: int, empty: Nodes, hostile: Nodes) -> int:
    """List in `fitting` the halves that lack one stone at most, and return their number."""
    shelf, count = HALVES + side, 0
    last = (m.count[LEMMAS + shelf] + BLOCK - 1) // BLOCK - 1
    for block in range(last, -1, -1):
        if m.count[PINNED + shelf] <= block < last - _HALVES_WINDOW:
            continue
        for index in _fitting(m, shelf, block, empty, hostile):
            if count < MAX_HALVES:
                m.fitting[count] = m.lemma_step[block * BLOCK + index, shelf]
                count += 1
    return count


@inner
def recall(m: Memory, side: int, since: int, empty: Nodes, hostile: Nodes) -> int:
    """Offer the lemmas, from number `since` on, that lack one stone. Return one that lacks none, if there is one."""
    count, won, left = m.count[LEMMAS + side], 0, empty
    if since >= count:
        return 0
    last = (count - 1) // BLOCK
    for block in range(last, since // BLOCK - 1, -1):
        if m.count[PINNED + side] <= block < last - _WINDOW:
            continue
        for index in _fitting(m, side, block, empty, hostile):
            if block * BLOCK + index < since:
                continue
            step = m.lemma_step[block * BLOCK + index, side]
            support = support_of(m, step)
            if m.step_needs[step] & empty:
                offer(m, step, support & empty, support, not left <= support)
                left &= support
            elif not won or len(support) < len(support_of(m, won)):
                won = step
        if won:
            break
    return won

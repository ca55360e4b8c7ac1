"""Every solved position leaves a lemma, which settles or narrows any other position that it fits.

The index is sliced by cell. For each block of lemmas and each cell there is the set of lemmas that use the cell, and
the set that need a stone there, so one pass over a position's cells tests a whole block.
"""

import numpy as np

from kernels.hex.compiling import inline, inner
from kernels.hex.graph import write
from kernels.hex.memory import BLOCK, FULL, KEPT, MIRROR, NODES, PINNED, RED_LEMMAS, ROOT_BLUE, ROOT_RED, SYMMETRIC
from kernels.hex.offers import offer
from kernels.hex.sets import Nodes
from kernels.hex.steps import finish, goal_of, side_of
from kernels.hex.tables import Memory, memory_at
from kernels.jit import kernel

_WINDOW = 64  # blocks. Older lemmas seldom fit, and looking at them all would slow a long search down


@inline
def _slices(m: Memory, side: int, block: int) -> int:
    return (2 * block + side) * m.count[NODES]


@inner
def learn(m: Memory, step: int) -> None:
    """Index a step that joins the terminals, and its mirror image if the goal has one."""
    side = side_of(m, step)
    while not m.step_is_lemma[step]:
        number = m.count[RED_LEMMAS + side]
        if number >= m.room[RED_LEMMAS + side]:
            m.count[FULL] = 1
            return
        m.count[RED_LEMMAS + side] = number + 1
        m.step_is_lemma[step], m.lemma_step[number, side] = 1, step
        base, needs, carrier = _slices(m, side, number // BLOCK), m.none, m.none
        m.lemma_uses[base] |= number % BLOCK
        for cell in m.step_needs[step]:
            m.lemma_needs[base + cell] |= number % BLOCK
            m.lemma_uses[base + cell] |= number % BLOCK
            needs |= m.mirror[cell]
        for cell in m.step_carrier[step]:
            m.lemma_uses[base + cell] |= number % BLOCK
            carrier |= m.mirror[cell]
        if m.count[SYMMETRIC]:
            write(m, -step)
            step = finish(m, MIRROR, m.step_goal[step], needs, carrier)


@kernel
def teach(addresses: np.ndarray, width: tuple[int, ...], side: int) -> int:
    """Take a lemma that another search proved, with its needs in ROOT_RED and its carrier in ROOT_BLUE, as a step."""
    m = memory_at(addresses, width)
    step = finish(m, KEPT, goal_of(side, 0, 1), m.given[ROOT_RED], m.given[ROOT_BLUE])
    if not m.count[FULL]:
        learn(m, step)
    return step


@inner
def recall(m: Memory, side: int, since: int, empty: Nodes, hostile: Nodes) -> int:
    """Offer the lemmas, from number `since` on, that lack one stone. Return one that lacks none, if there is one."""
    count, won, left = m.count[RED_LEMMAS + side], 0, empty
    if since >= count:
        return 0
    last = (count - 1) // BLOCK
    for block in range(last, since // BLOCK - 1, -1):
        if m.count[PINNED] <= block < last - _WINDOW:
            continue
        base = _slices(m, side, block)
        unfit = lacking = m.no_lemmas
        for cell in hostile:
            unfit |= m.lemma_uses[base + cell]
        for cell in empty:
            unfit |= lacking & m.lemma_needs[base + cell]
            lacking |= m.lemma_needs[base + cell]
        # Node 0 is never a cell, so its slice is free to list the lemmas that exist.
        for index in m.lemma_uses[base] - unfit:
            if block * BLOCK + index < since:
                continue
            step = m.lemma_step[block * BLOCK + index, side]
            support = m.step_needs[step] | m.step_carrier[step]
            if m.step_needs[step] & empty:
                offer(m, step, support & empty, support, not left <= support)
                left &= support
            elif not won or len(support) < len(m.step_needs[won] | m.step_carrier[won]):
                won = step
        if won:
            break
    return won

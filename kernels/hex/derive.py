"""Proof steps for the entries of the latest H-search, and for positions that are already decided."""

from kernels.hex.compiling import inline, inner
from kernels.hex.connections import DETAIL, FORK, KIND, MEET, SLOT, SOURCE, STEP, STRETCH
from kernels.hex.graph import flood, write, write_path
from kernels.hex.memory import BLUE, CASES, CELLS, CUT, FIXED, JOIN, RED
from kernels.hex.sets import Nodes, first, rest
from kernels.hex.steps import finish, goal_of
from kernels.hex.tables import Memory

_PENDING = -1


@inline
def decided(m: Memory, red: Nodes, blue: Nodes) -> int:
    """The step for a position in which Red has joined the terminals or has no path left, or else 0."""
    if 1 in flood(m, RED, 0, red):
        write(m, 0)
        return finish(m, JOIN, goal_of(RED, 0, 1), write_path(m, RED, 0, 1, red), m.none)
    everything = m.given[CELLS] | m.given[FIXED]
    upper = flood(m, RED, 0, (everything - blue) | red)
    if 1 in upper:
        return 0
    # Of the stones round the upper terminal's region, only those that the lower terminal can reach are needed.
    return finish(m, CUT, goal_of(BLUE, 0, 1), upper & flood(m, RED, 1, everything - upper), m.none)


@inner
def _walk(m: Memory, side: int, entry: int, start: int, end: int, own: Nodes) -> Nodes:
    """Write the part of a chain that an entry covers, and return the stones that it needs."""
    if not m.entry_carrier[entry]:
        return write_path(m, side, start, end, own)
    write(m, -m.entry[entry, STEP])
    return m.step_needs[m.entry[entry, STEP]]


@inner
def _stretched(m: Memory, side: int, source: int, target: int, carrier: Nodes, own: Nodes) -> int:
    """The step for the entry `source`, followed by one link to `target`."""
    node, terminal = m.entry[source, SLOT] >> 2, m.entry[source, SLOT] & 1
    carrier -= node
    between, bridge = carrier - m.entry_carrier[source], 0
    if between:
        needs, one, other = m.none, 0, 0
        for cell in between:
            write(m, node)
            used = write_path(m, side, node, cell, own)
            used |= write_path(m, side, cell, target, own)
            one, other = other, finish(m, JOIN, goal_of(side, node, target), used, m.none)
            needs |= used - cell
        for word in (first(between), -one, first(rest(between)), -other):
            write(m, word)
        bridge = finish(m, CASES, goal_of(side, node, target), needs, between)
        if node == terminal:
            return bridge
    write(m, terminal)
    needs = _walk(m, side, source, terminal, node, own)
    if bridge:
        write(m, -bridge)
        needs |= m.step_needs[bridge]
    else:
        needs |= write_path(m, side, node, target, own)
    return finish(m, JOIN, goal_of(side, terminal, target), needs, carrier)


@inline
def _fork(m: Memory, side: int, entry: int, own: Nodes) -> int:
    slot, chosen, needs = m.entry[entry, SLOT], m.entry[entry, DETAIL], m.none
    for i in range(m.semis[slot]):
        if chosen >> i & 1:
            m.branch[i] = _stretched(m, side, m.semi_entry[slot, i], slot >> 2, m.semi_carrier[slot, i], own)
    for i in range(m.semis[slot]):
        if chosen >> i & 1:
            key = m.entry[m.semi_entry[slot, i], SLOT] >> 2
            write(m, key)
            write(m, -m.branch[i])
            needs |= m.step_needs[m.branch[i]] - key
    return finish(m, CASES, goal_of(side, slot & 1, slot >> 2), needs, m.entry_carrier[entry])


@inline
def _want(m: Memory, entry: int) -> None:
    if m.entry_carrier[entry] and not m.entry[entry, STEP]:
        m.entry[entry, STEP] = _PENDING


@inner
def derive(m: Memory, side: int, meeting: int, own: Nodes) -> int:
    """The step for a meeting. An entry rests only on earlier ones, so one pass marks them and one builds them."""
    m.entry[meeting, STEP] = _PENDING
    for entry in range(meeting, 0, -1):
        if m.entry[entry, STEP] != _PENDING:
            continue
        slot, detail = m.entry[entry, SLOT], m.entry[entry, DETAIL]
        if m.entry[entry, KIND] == FORK:
            for i in range(m.semis[slot]):
                if detail >> i & 1:
                    _want(m, m.semi_entry[slot, i])
        else:
            _want(m, m.entry[entry, SOURCE])
            if m.entry[entry, KIND] == MEET:
                _want(m, detail)
    for entry in range(1, meeting + 1):
        if m.entry[entry, STEP] != _PENDING:
            continue
        node, source, carrier = m.entry[entry, SLOT] >> 2, m.entry[entry, SOURCE], m.entry_carrier[entry]
        if m.entry[entry, KIND] == FORK:
            m.entry[entry, STEP] = _fork(m, side, entry, own)
        elif m.entry[entry, KIND] == STRETCH:
            m.entry[entry, STEP] = _stretched(m, side, source, node, carrier, own)
        else:
            write(m, 0)
            needs = _walk(m, side, source, 0, node, own)
            needs |= _walk(m, side, m.entry[entry, DETAIL], node, 1, own)
            m.entry[entry, STEP] = finish(m, JOIN, goal_of(side, 0, 1), needs, carrier)
    return m.entry[meeting, STEP]

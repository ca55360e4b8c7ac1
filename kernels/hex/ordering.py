"""Which moves to try first: those that carry the most current when each side's graph is taken as a circuit."""

import math

from kernels.hex.compiling import inline, inner
from kernels.hex.connections import UNREACHED
from kernels.hex.inferior import fill_in
from kernels.hex.memory import MOVES, NODES, RED
from kernels.hex.sets import Nodes
from kernels.hex.tables import Memory

_TINY = 1e-9
LAST_RESORT = 1e6  # a move of this weight is tried only when no other is left


@inline
def _wire(m: Memory, side: int, one: int, other: int, empty: Nodes) -> float:
    """An empty cell is a resistor, and a group is none. A virtual connection to a terminal is a wire too."""
    if other in m.direct[side, one]:
        return 1.0 if one in empty and other in empty else m.knob[3]
    return (m.knob[4] if one in empty else m.knob[5]) / (m.knob[6] + m.anchor[side, 2 * one + other])


@inline
def _anchors(m: Memory, side: int, node: int) -> Nodes:
    wires = m.direct[side, node]
    for terminal in range(2):
        if m.anchor[side, 2 * node + terminal] != UNREACHED:
            wires |= terminal
    return wires


@inner
def _circuit(m: Memory, side: int, empty: Nodes, moves: Nodes) -> float:
    """Set each move's share of the current between the terminals, and return the conductance."""
    span, nodes = m.count[NODES], (empty | m.groups[side]) - 0 - 1
    lower = m.none | 0 | 1
    m.conductance[span] = 0.0
    for node in nodes:
        for other in range(node):
            m.conductance[node * span + other] = 0.0
        m.wires[node] = _anchors(m, side, node) & lower
        for other in m.wires[node]:
            m.conductance[node * span + other] = _wire(m, side, node, other, empty)
        lower |= node
    # Take the nodes out from the last, each time wiring its neighbours to each other (the star-mesh transform).
    for node in range(span - 1, 1, -1):
        if node in nodes:
            total, row, lower = _TINY, node * span, m.none
            for other in m.wires[node]:
                total += m.conductance[row + other]
            for other in m.wires[node]:
                strength = m.conductance[row + other]
                for third in lower:
                    m.conductance[other * span + third] += strength * m.conductance[row + third]
                m.conductance[row + other] = strength / total
                m.wires[other] |= lower
                lower |= other
    m.voltage[0], m.voltage[1] = 1.0, 0.0
    for node in nodes:
        voltage = 0.0
        for other in m.wires[node]:
            voltage += m.conductance[node * span + other] * m.voltage[other]
        m.voltage[node] = voltage
    whole = m.conductance[span] + _TINY
    for cell in moves:
        flow = 0.0
        for other in _anchors(m, side, cell):
            flow += _wire(m, side, cell, other, empty) * abs(m.voltage[cell] - m.voltage[other])
        m.current[side, cell] = flow / (2 * whole)
    return whole


@inner
def list_moves(m: Memory, mover: int, red: Nodes, blue: Nodes, empty: Nodes, moves: Nodes) -> float:
    """Add the moves to their pool, best first, each with a weight of 1 or more. Return the mover's edge, about 1."""
    mine, theirs = _circuit(m, mover, empty, moves), _circuit(m, 1 - mover, empty, moves)
    for cell in moves:
        m.score[cell] = m.knob[7 + mover] * m.current[mover, cell] + m.current[1 - mover, cell] + m.knob[9]
        anchored = (m.anchor[mover, 2 * cell] != UNREACHED) | (m.anchor[mover, 2 * cell + 1] != UNREACHED)
        m.score[cell] *= m.knob[10] if anchored else 1.0
    # A move that captures or kills another cell is at least as good as a move there.
    kept = moves
    if m.knob[11]:
        for cell in moves:
            if cell in kept:
                after = fill_in(m, red | cell, blue) if mover == RED else fill_in(m, red, blue | cell)
                for other in (after[mover] & kept) - cell:
                    kept -= other
                    m.score[cell] = max(m.score[cell], m.score[other])
                m.score[cell] *= 1 + m.knob[12] * (len(after[mover] & empty) - 1)
    start = end = m.count[MOVES]
    for cell in moves:
        weight = m.score[cell] ** -m.knob[13] if cell in kept else LAST_RESORT * LAST_RESORT / m.score[cell]
        place = end
        while place > start and m.move_weight[place - 1] > weight:
            m.move_cell[place], m.move_weight[place] = m.move_cell[place - 1], m.move_weight[place - 1]
            place -= 1
        m.move_cell[place], m.move_weight[place] = cell, weight
        end += 1
    m.count[MOVES] = end
    return math.pow(mine / theirs, m.knob[14]) if min(mine, theirs) > 2 * _TINY else 1.0

"""The transposition table: what is known of each filled-in position, and the proof once it is solved.

A position's result is a step that joins the terminals for the winner. If the winner is to move, the step may need one
stone more than the position has: that is the winning move.
"""

from kernels.hex.compiling import inline, inner
from kernels.hex.connections import connect
from kernels.hex.derive import decided, derive
from kernels.hex.graph import empty_cells, write
from kernels.hex.inferior import KILLER, VICTIM, fill_in, witnesses
from kernels.hex.lemmas import recall
from kernels.hex.memory import BLUE, CASES, FIXED, FULL, MOVES, OFFERS, POSITIONS, RED, RED_LEMMAS, THREATS
from kernels.hex.offers import offer, pick
from kernels.hex.ordering import list_moves
from kernels.hex.sets import Nodes, first
from kernels.hex.steps import bucket_mask, enter, finish, goal_of, hash_of, side_of
from kernels.hex.tables import Memory


@inline
def _empty(m: Memory, position: int) -> Nodes:
    return empty_cells(m, m.stones[position, RED], m.stones[position, BLUE])


@inner
def note(m: Memory, position: int, step: int) -> None:
    """Take in a step that lacks at most one stone here: it solves the position, or narrows the must-play region."""
    if side_of(m, step) == m.mover[position] or not m.step_needs[step] & _empty(m, position):
        m.result[position] = step
        return
    threat = m.count[THREATS]
    if threat >= m.room[THREATS]:
        m.count[FULL] = 1
        return
    m.count[THREATS] = threat + 1
    m.threat_step[threat], m.threat_before[threat] = step, m.last_threat[position]
    m.last_threat[position] = threat
    m.must_play[position] &= m.step_needs[step] | m.step_carrier[step]


@inner
def catch_up(m: Memory, position: int) -> None:
    """Apply the lemmas learnt since the last visit."""
    empty, mover = _empty(m, position), m.mover[position]
    for side in (mover, 1 - mover):
        m.count[OFFERS] = 0
        won = recall(m, side, m.lemmas_seen[position, side], empty, m.stones[position, 1 - side] - m.given[FIXED])
        m.lemmas_seen[position, side] = m.count[RED_LEMMAS + side]
        if won:
            m.result[position] = won
        elif m.count[OFFERS]:
            for i in range(pick(m, m.none if side == mover else m.must_play[position])):
                if side == mover or not m.must_play[position] <= m.offer_region[m.picked[i]]:
                    note(m, position, m.offer_item[m.picked[i]])
        if m.result[position]:
            return


@inline
def _vulnerable(m: Memory, killer: int, empty: Nodes) -> Nodes:
    cells = m.none
    for cell in empty:
        if m.killers[killer, cell] & empty:
            cells |= cell
    return cells


@inner
def concede(m: Memory, position: int) -> None:
    """Prove that the mover loses, now that every move is answered by a threat or by a killer."""
    side, empty = 1 - m.mover[position], _empty(m, position)
    own = m.stones[position, side]
    m.count[OFFERS] = 0
    threat = m.last_threat[position]
    while threat:
        step = m.threat_step[threat]
        support = m.step_needs[step] | m.step_carrier[step]
        offer(m, step, support & empty, support, True)
        threat = m.threat_before[threat]
    recall(m, side, 0, empty, m.stones[position, 1 - side] - m.given[FIXED])
    fill_in(m, m.stones[position, RED], m.stones[position, BLUE])
    vulnerable = _vulnerable(m, side, empty)
    needs, carrier, common = m.none, m.none, own | empty
    for i in range(pick(m, empty - vulnerable)):
        step = m.offer_item[m.picked[i]]
        move = first(m.step_needs[step] & empty)
        write(m, move)
        write(m, -step)
        needs |= m.step_needs[step] - move
        carrier |= m.step_carrier[step] | move
        common &= m.step_carrier[step] | move
    needs |= common & own  # a lemma's carrier may have cells that are now stones
    if not common & empty <= vulnerable:
        m.count[FULL] = 1  # there were more threats than the list of offers can hold
        return
    kills = 0
    for cell in common & empty:
        killers = m.killers[side, cell] & empty
        killer = first(killers & carrier if killers & carrier else killers)
        m.kill[kills, VICTIM], m.kill[kills, KILLER] = cell, killer
        kills += 1
        write(m, cell)
        write(m, killer)
        carrier |= killer
    m.result[position] = finish(m, CASES, goal_of(side, 0, 1), witnesses(m, side, kills, needs, carrier, own), carrier)


@inline
def _examine(m: Memory, position: int) -> None:
    """Solve a new position if lemmas or H-search can, and otherwise list its moves."""
    red, blue, mover = m.stones[position, RED], m.stones[position, BLUE], m.mover[position]
    empty = _empty(m, position)
    m.result[position] = decided(m, red, blue)
    if not m.result[position]:
        catch_up(m, position)
    playable = empty - _vulnerable(m, 1 - mover, empty)
    for side in (mover, 1 - mover):
        if m.result[position] or (m.last_threat[position] and not m.must_play[position] & playable):
            return
        own, cells = m.stones[position, side], m.none if side == mover else m.must_play[position] & playable
        m.count[OFFERS] = 0
        won = connect(m, side, own, empty, cells)
        if won:
            m.result[position] = derive(m, side, won, own)
        elif m.count[OFFERS]:
            for i in range(pick(m, cells)):
                note(m, position, derive(m, side, m.offer_item[m.picked[i]], own))
    # A case split needs one threat at least, so with none even a vulnerable move has to be tried.
    moves = m.must_play[position] & playable if playable or m.last_threat[position] else empty
    if moves and not m.result[position]:
        m.first_move[position] = m.count[MOVES]
        list_moves(m, position, empty, moves)
        m.end_move[position] = m.count[MOVES]


@inner
def position_of(m: Memory, red: Nodes, blue: Nodes, mover: int) -> int:
    """Fill a position in, and find it in the table or add it."""
    red, blue = fill_in(m, red, blue)
    new, code = m.count[POSITIONS], hash_of(red, blue, mover)
    old = m.position_bucket[code & bucket_mask(new)]
    while old:
        if m.stones[old, RED] == red and m.stones[old, BLUE] == blue and m.mover[old] == mover:
            return old
        old = m.position_next[old]
    m.count[POSITIONS] = new + 1
    m.stones[new, RED], m.stones[new, BLUE], m.mover[new], m.position_hash[new] = red, blue, mover, code
    m.must_play[new] = empty_cells(m, red, blue)
    enter(m.position_bucket, m.position_next, m.position_hash, new)
    _examine(m, new)
    return new

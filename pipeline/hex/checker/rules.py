"""The rules of inference. Goals, needs and carriers are worked out here, and never read from the file."""

from typing import NamedTuple

from pipeline.hex.checker.board import LEFT, LOWER, RIGHT, UPPER, Board, Fault

Goal = tuple[str, int]  # the player, and the two ends

RED_GOAL: Goal = ("red", UPPER | LOWER)
CUT: Goal = ("blue", LEFT | RIGHT)  # stands for "Red has no path", also where the board has no L and R
_MAX_LINKS = 1000


class Fact(NamedTuple):
    """Holding `needs`, and with no opposing stone in `carrier`, the player reaches `goal` as second player."""

    goal: Goal
    needs: int
    carrier: int
    parts: tuple["Fact", ...] = ()  # these hold side by side
    pair: int = 0  # two captured cells, or one dead cell
    # (the opponent's moves, the reply, what then holds); after a kill that is None, as this fact still holds
    answers: tuple[tuple[int, int, "Fact | None"], ...] = ()


class Facts:
    def __init__(self, board: Board) -> None:
        self.board = board
        self.known: dict[str, Fact] = {}
        self._links: dict[int, int] = {}  # by its two ends, the bit that stands in `needs` for an assumed link
        self._empty = {name: node for name, node in board.node.items() if node & board.empty}
        self._stones = {name: 0 for name, node in board.node.items() if node & board.stones}

    def step(self, label: str) -> Fact:
        if label not in self.known:
            raise Fault(f"`{label[:20]}` is not an earlier step")
        return self.known[label]

    def cells(self, names: list[str]) -> int:
        nodes, empty = 0, self._empty
        for name in names:
            if name not in empty:
                raise Fault(f"`{name[:20]}` is not an empty cell of the diagram")
            nodes |= empty[name]
        return nodes

    def add(self, line: str) -> None:
        clauses = [clause.split() for clause in line.split("|")]
        given = 0
        if clauses[-1][:1] == ["given"]:
            given = self.cells([name for name in clauses.pop()[1:] if name not in self._stones])
        label, rule, words = clauses[0][0], "".join(clauses[0][1:2]), clauses[0][2:]
        if label in self.known:
            raise Fault(f"step {label[:20]} is defined twice")
        if rule == "cases":
            fact = self._cases([["if", *words], *clauses[1:]], given)
        elif rule in ("join", "blue-join") and words and len(clauses) == 1:
            fact = self._join("red" if rule == "join" else "blue", words, given)
        elif rule == "pair" and len(words) == 3 and len(clauses) == 1:
            fact = self._pair(self.cells(words[:1]), self.cells(words[1:2]), self.step(words[2]), given)
        elif rule == "dead" and len(words) == 2 and len(clauses) == 1:
            fact = self._dead(self.cells(words[:1]), self.step(words[1]), given)
        elif rule == "using" and len(words) == 2 and len(clauses) == 1:
            fact = self._using(self.step(words[0]), self.step(words[1]), given)
        elif rule == "cut" and len(clauses) == 1:
            fact = self._cut(self.cells(words) | given)
        else:
            raise Fault("expected a well-formed `join`, `blue-join`, `cases`, `using`, `pair`, `dead` or `cut`")
        self.known[label] = fact

    def _join(self, side: str, words: list[str], needs: int) -> Fact:
        board = self.board
        graph, own = (board.red, board.stones) if side == "red" else (board.blue, board.shores)
        usable = own | board.empty
        start = here = carrier = shared = 0
        parts = []
        assumed = False
        for word in words:
            if word == "~" and side == "red" and here:
                assumed = True
            elif word[0] == "#" and not assumed:
                part = self.step(word)
                if part.goal[0] != side or part.goal == CUT or not part.goal[1] & here:
                    raise Fault(f"step {word} is no {side} connection from the node before it")
                here = part.goal[1] ^ here or here
                shared |= carrier & part.carrier
                carrier |= part.carrier
                needs |= part.needs
                parts.append(part)
            else:
                node = board.node.get(word, 0) & usable
                if not node or (here and not assumed and not graph[here] & node):
                    raise Fault(f"`{word[:20]}` is no {side} node that touches the one before it")
                if assumed:
                    needs |= self._link(here | node)
                here, start, assumed = node, start or node, False
            needs |= here
        if shared & ~needs:
            raise Fault(f"the joined connections overlap at {board.names(shared & ~needs)}")
        return Fact((side, start | here), needs & ~own, carrier & ~needs, tuple(parts))

    def _link(self, ends: int) -> int:
        if len(self._links) > _MAX_LINKS:
            raise Fault(f"the proof is past the limit of {_MAX_LINKS} assumed links")
        return self._links.setdefault(ends, 1 << len(self.board.node) + len(self._links))

    def _using(self, inner: Fact, outer: Fact, given: int) -> Fact:
        if inner.goal[0] != "red" or outer.goal[0] != "red":
            raise Fault("`using` takes two Red connections")
        needs = inner.needs | outer.needs & ~self._links.get(inner.goal[1], 0) | given
        if shared := inner.carrier & outer.carrier & ~needs:
            raise Fault(f"the two connections overlap at {self.board.names(shared)}")
        return Fact(outer.goal, needs, (inner.carrier | outer.carrier) & ~needs, (inner, outer))

    def _cases(self, clauses: list[list[str]], needs: int) -> Fact:
        answers: list[tuple[int, int, Fact | None]] = []
        goal, carrier, answered = None, 0, 0
        for words in clauses:
            if len(words) >= 4 and words[0] == "if" and words[-3] == "play":
                moves, reply, fact = self.cells(words[1:-3]), self.cells(words[-2:-1]), self.step(words[-1])
                goal = goal or fact.goal
                if fact.goal != goal:
                    raise Fault(f"step {words[-1]} has another goal than the first case")
                needs |= fact.needs & ~reply
                carrier |= fact.carrier | reply
                answers.append((moves, reply, fact))
            elif goal and len(words) == 4 and words[0] == "if" and words[2] == "kill":
                moves, reply = self.cells(words[1:2]), self.cells(words[3:])
                carrier |= moves | reply
                answers.append((moves, reply, None))
            else:
                raise Fault("expected `cases play CELL #STEP | if CELL... play CELL #STEP | if CELL kill CELL`")
            answered |= moves
        assert goal and answers[0][2]
        carrier &= ~needs
        for moves, reply, then in answers:
            if then is None:
                self._require_dead(moves, reply, goal, needs, carrier)
            elif clash := moves & (then.carrier | reply) & carrier:
                raise Fault(f"the answer to {self.board.names(clash)} needs that cell itself")
        if left := (answers[0][2].carrier | answers[0][1]) & carrier & ~answered:
            raise Fault(f"no case answers the must-play cells {self.board.names(left)}")
        return Fact(goal, needs, carrier, (), 0, tuple(answers))

    def _pair(self, one: int, other: int, inner: Fact, given: int) -> Fact:
        needs = inner.needs & ~(one | other) | given
        carrier = (inner.carrier | one | other) & ~needs
        self._require_dead(one, other, inner.goal, needs, carrier)
        self._require_dead(other, one, inner.goal, needs, carrier)
        return Fact(inner.goal, needs, carrier, (inner,), one | other)

    def _dead(self, cell: int, inner: Fact, given: int) -> Fact:
        if inner.goal != CUT:
            raise Fault("`dead` may be used only towards a cut")
        needs = inner.needs & ~cell | given
        self._require_dead(cell, 0, CUT, needs, inner.carrier)
        return Fact(CUT, needs, inner.carrier & ~needs, (inner,), cell)

    def _cut(self, stones: int) -> Fact:
        if self.board.reach(UPPER, ~stones) & LOWER:
            raise Fault("Red still has a path past these cells")
        return Fact(CUT, stones, 0)

    def _require_dead(self, cell: int, killer: int, goal: Goal, needs: int, carrier: int) -> None:
        """The player holds `needs` and `killer`; at worst the opponent holds every cell that the step does not use."""
        board, own, unused = self.board, needs | killer, self.board.empty & ~(needs | carrier)
        if goal[0] == "blue" and goal != CUT:
            raise Fault("Blue may use `pair` and `kill` only towards a cut")
        red, blue = (unused, own) if goal == CUT else (own, unused)
        if cell & (killer | goal[1]) or not board.is_dead(cell, red | board.stones, blue):
            raise Fault(f"{board.names(cell)} is not dead" + f" after {board.names(killer)}" * bool(killer))

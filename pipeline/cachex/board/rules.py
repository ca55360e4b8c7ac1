"""The rules of Cachex in plain Python. The referee, replays and `hexdive check` use these, and no kernel."""

from collections import Counter
from collections.abc import Iterable

RED, BLUE = 0, 1
COLOURS = ("red", "blue")
STEAL = -1
SIZES = range(3, 16)
MAX_TURNS, MAX_REPEATS = 343, 7

Cell = tuple[int, int]

STEPS = ((1, -1), (1, 0), (0, 1), (-1, 1), (-1, 0), (0, -1))
_DIAMONDS = [(STEPS[i], STEPS[(i + gap) % 6]) for gap in (1, 2) for i in range(6)]


class IllegalAction(ValueError):
    """The message says which rule the action breaks."""


class Game:
    """A game in progress. An action is r * n + q, or STEAL."""

    def __init__(self, n: int, actions: Iterable[int] = ()) -> None:
        self.n = n
        self.stones: dict[Cell, int] = {}
        self.actions: list[int] = []
        self.placed: Cell | None = None  # the stone of the last turn, stolen or not
        self.captured: list[Cell] = []
        self.chain: list[Cell] = []  # the winning one
        self.result: str | None = None  # red, blue or draw
        self.reason: str | None = None  # connection, repetition or turn-limit
        self._arrangement = bytearray(n * n)
        self._seen: Counter[bytes] = Counter()
        for action in actions:
            self.play(action)

    @property
    def mover(self) -> int:
        return len(self.actions) % 2

    def action_at(self, r: int, q: int) -> int:
        if not (0 <= r < self.n and 0 <= q < self.n):
            raise IllegalAction(f"{(r, q)} is off the board, whose coordinates run from 0 to {self.n - 1}")
        return r * self.n + q

    def check(self, action: int) -> None:
        """Raise IllegalAction unless the action can be played now."""
        if self.result:
            raise IllegalAction("the game is already over")
        if action == STEAL:
            if len(self.actions) != 1:
                raise IllegalAction("STEAL is allowed only as Blue's first action")
            return
        r, q = divmod(action, self.n)
        self.action_at(r, q)
        if not self.actions and 2 * r == 2 * q == self.n - 1:
            raise IllegalAction(f"{(r, q)} is the centre, which is forbidden on the first turn")
        if (r, q) in self.stones:
            raise IllegalAction(f"{(r, q)} is already occupied")

    def play(self, action: int) -> None:
        self.check(action)
        colour = self.mover
        if action == STEAL:
            q, r = divmod(self.actions[0], self.n)
            self._remove((q, r))
        else:
            r, q = divmod(action, self.n)
        self.actions.append(action)
        self.placed = (r, q)
        self.stones[r, q] = colour
        self._arrangement[r * self.n + q] = 1 + colour
        self.captured = self._captures(r, q, colour)
        for cell in self.captured:
            self._remove(cell)

        chain, arrangement = self._chain(r, q, colour), bytes(self._arrangement)
        self._seen[arrangement] += 1
        if len({cell[colour] for cell in chain}) == self.n:
            self.result, self.reason, self.chain = COLOURS[colour], "connection", sorted(chain)
        elif self._seen[arrangement] >= MAX_REPEATS:
            self.result, self.reason = "draw", "repetition"
        elif len(self.actions) >= MAX_TURNS:
            self.result, self.reason = "draw", "turn-limit"

    def _remove(self, cell: Cell) -> None:
        del self.stones[cell]
        self._arrangement[cell[0] * self.n + cell[1]] = 0

    def _captures(self, r: int, q: int, colour: int) -> list[Cell]:
        at, taken = self.stones.get, set()
        for (ar, aq), (br, bq) in _DIAMONDS:
            a, b = (r + ar, q + aq), (r + br, q + bq)
            if at(a) == at(b) == 1 - colour and at((r + ar + br, q + aq + bq)) == colour:
                taken |= {a, b}
        return sorted(taken)

    def _chain(self, r: int, q: int, colour: int) -> set[Cell]:
        chain, waiting = {(r, q)}, [(r, q)]
        while waiting:
            r, q = waiting.pop()
            for dr, dq in STEPS:
                cell = (r + dr, q + dq)
                if self.stones.get(cell) == colour and cell not in chain:
                    chain.add(cell)
                    waiting.append(cell)
        return chain

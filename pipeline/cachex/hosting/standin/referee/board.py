"""This folder holds what agents import from the course's `referee` package, for an agent with no copy beside it.

Agents inherit from it and reach into it, so the names are the course's, private ones included. There is no
`__init__.py`: the course's has none, and a package with one would be found ahead of an agent's own copy.
"""

from typing import Any

import numpy as np

_TOKEN_MAP_IN = {None: 0, "red": 1, "blue": 2}
_TOKEN_MAP_OUT = dict(enumerate(_TOKEN_MAP_IN))
_SWAP_PLAYER = {token: -token % 3 for token in _TOKEN_MAP_OUT}
# As in the course's, every cell that comes from a step is a pair of numpy.int32, which no action may hold.
_HEX_STEPS = np.array([(1, -1), (1, 0), (0, 1), (-1, 1), (-1, 0), (0, -1)], "i,i")
_STEPS = list(_HEX_STEPS)


def _ADD(cell: Any, step: Any) -> tuple:
    return cell[0] + step[0], cell[1] + step[1]


_CAPTURE_PATTERNS = [
    [_ADD(_STEPS[i], _STEPS[i - gap]), _STEPS[i], _STEPS[i - gap]] for gap in (1, 2) for i in range(6)
]  # the far corner, then the two cells taken


class Board:
    def __init__(self, n: int) -> None:
        self.n = n
        self._data: Any = np.zeros((n, n), int)

    def __getitem__(self, coord: tuple) -> Any:
        return _TOKEN_MAP_OUT[self._data[coord]]

    def __setitem__(self, coord: tuple, token: Any) -> None:
        self._data[coord] = _TOKEN_MAP_IN[token]

    def inside_bounds(self, coord: tuple) -> bool:
        return 0 <= coord[0] < self.n and 0 <= coord[1] < self.n

    def is_occupied(self, coord: tuple) -> bool:
        return bool(self._data[coord])

    def digest(self) -> bytes:
        return self._data.tobytes()

    def swap(self) -> None:
        self._data = -self._data.T % 3

    def place(self, token: str, coord: tuple) -> list:
        self[coord] = token
        return self._apply_captures(coord)

    def connected_coords(self, start_coord: tuple) -> list:
        chain = [start_coord]
        for cell in chain:
            near = self._coord_neighbours(cell)
            chain += [other for other in near if self._data[other] == self._data[cell] and other not in chain]
        return list(set(chain))  # in the order that the course's set gives

    def _coord_neighbours(self, coord: tuple) -> list:
        return list(filter(self.inside_bounds, (_ADD(coord, step) for step in _STEPS)))

    def _apply_captures(self, coord: tuple) -> list:
        def holds(step: tuple, token: int) -> bool:
            return self.inside_bounds(_ADD(coord, step)) and self._data[_ADD(coord, step)] == token

        own = self._data[coord]
        taken = {
            _ADD(coord, step)
            for corner, *pair in _CAPTURE_PATTERNS
            if holds(corner, own) and all(holds(step, _SWAP_PLAYER[own]) for step in pair)
            for step in pair
        }
        for cell in taken:
            self[cell] = None
        return list(taken)

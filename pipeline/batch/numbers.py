"""Sets of game numbers, held as ranges so that a billion games take a few bytes."""

from collections.abc import Callable, Iterable

import numpy as np
from numpy.typing import ArrayLike

_RANGES_SHOWN = 12


class Numbers:
    """An immutable set. `_edges` rises strictly, and alternates the start of a range and the number after its end."""

    def __init__(self, ranges: Iterable[tuple[int, int]] = ()) -> None:
        edges: list[int] = []
        for start, stop in sorted((start, stop) for start, stop in ranges if start < stop):
            if edges and start <= edges[-1]:
                edges[-1] = max(edges[-1], stop)
            else:
                edges += (start, stop)
        self._edges = np.array(edges, np.int64)

    @classmethod
    def span(cls, start: int, stop: int) -> "Numbers":
        return cls([(start, stop)])

    @classmethod
    def of(cls, numbers: ArrayLike) -> "Numbers":
        ordered = np.sort(np.asarray(numbers, np.int64))
        if not len(ordered):
            return cls()
        gaps = np.diff(ordered) > 1
        starts, lasts = ordered[np.append(True, gaps)], ordered[np.append(gaps, True)]
        return cls._from_edges(np.column_stack([starts, lasts + 1]).ravel())

    @classmethod
    def union(cls, parts: Iterable["Numbers"]) -> "Numbers":
        return cls._joined(np.concatenate([cls()._edges, *(part._edges for part in parts)]))

    @classmethod
    def _joined(cls, edges: np.ndarray) -> "Numbers":
        """From ranges that may touch, overlap and come in any order."""
        starts, stops = np.sort(edges[::2]), np.sort(edges[1::2])
        gaps = np.flatnonzero(starts[1:] > stops[:-1])  # there, every range that has started has also stopped
        inner = np.column_stack([stops[gaps], starts[gaps + 1]]).ravel()
        return cls._from_edges(np.concatenate([starts[:1], inner, stops[-1:]]))

    @classmethod
    def _from_edges(cls, edges: np.ndarray) -> "Numbers":
        numbers = cls.__new__(cls)
        numbers._edges = edges
        return numbers

    @property
    def ranges(self) -> list[tuple[int, int]]:
        """Each range as (start, stop), the stop left out."""
        return list(zip(self._edges[::2].tolist(), self._edges[1::2].tolist(), strict=True))

    @property
    def first(self) -> int:
        return int(self._edges[0])

    def array(self) -> np.ndarray:
        starts, stops = self._edges[::2], self._edges[1::2]
        return np.arange(len(self), dtype=np.int64) + np.repeat(stops - np.cumsum(stops - starts), stops - starts)

    def holds(self, numbers: np.ndarray) -> np.ndarray:
        """For each of `numbers`, whether it is in the set."""
        return np.searchsorted(self._edges, numbers, side="right") % 2 == 1

    def meets(self, start: int, stop: int) -> bool:
        """Whether any member is from `start` up to, but without, `stop`."""
        return bool(self._around(start, stop))

    def _around(self, start: int, stop: int) -> "Numbers":
        """The ranges that reach into this span. A search finds them, so that a small set is cheap beside a big one."""
        low, high = int(self._edges.searchsorted(start, "right")), int(self._edges.searchsorted(stop))
        return Numbers._from_edges(self._edges[low - low % 2 : high + high % 2])

    def _near(self, other: "Numbers") -> "Numbers":
        return self._around(other._edges[0], other._edges[-1]) if other else other

    def at(self, positions: "Numbers") -> "Numbers":
        """The members at these positions, the smallest member being at 0."""
        if not self:
            return self
        starts, stops = self._edges[::2], self._edges[1::2]
        ends = np.cumsum(stops - starts)
        edges = (positions & Numbers.span(0, len(self)))._edges.copy()
        edges[1::2] -= 1
        where = np.searchsorted(ends, edges, side="right")
        edges += stops[where] - ends[where]
        edges[1::2] += 1
        return Numbers._joined(edges) & self

    def _combine(self, other: "Numbers", rule: Callable[[np.ndarray, np.ndarray], np.ndarray]) -> "Numbers":
        edges = np.sort(np.concatenate([self._edges, other._edges]))
        inside = rule(self.holds(edges), other.holds(edges))
        return Numbers._from_edges(edges[inside != np.append(False, inside)[:-1]])

    def __or__(self, other: "Numbers") -> "Numbers":
        return self._combine(other, np.logical_or)

    def __and__(self, other: "Numbers") -> "Numbers":
        return self._near(other)._combine(other._near(self), np.logical_and)

    def __sub__(self, other: "Numbers") -> "Numbers":
        return self._combine(other._near(self), lambda mine, theirs: mine & ~theirs)

    def __bool__(self) -> bool:
        return len(self._edges) > 0

    def __len__(self) -> int:
        return int((self._edges[1::2] - self._edges[::2]).sum())

    def __contains__(self, number: int) -> bool:
        return 0 <= number < 1 << 63 and bool(self.holds(np.array([number]))[0])

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Numbers) and np.array_equal(self._edges, other._edges)

    def __str__(self) -> str:
        ranges = self.ranges
        shown = [f"{start}-{stop - 1}" if stop - start > 1 else str(start) for start, stop in ranges[:_RANGES_SHOWN]]
        rest = f" and {len(ranges) - _RANGES_SHOWN:,} more ranges" if len(ranges) > _RANGES_SHOWN else ""
        return (", ".join(shown) or "none") + rest

    def __repr__(self) -> str:
        return f"Numbers({self.ranges})"

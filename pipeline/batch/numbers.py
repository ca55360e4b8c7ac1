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
        return cls(span for part in parts for span in part.ranges)

    @classmethod
    def _from_edges(cls, edges: np.ndarray) -> "Numbers":
        numbers = cls()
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
        return np.concatenate([self._edges[:0], *(np.arange(*span, dtype=np.int64) for span in self.ranges)])

    def holds(self, numbers: np.ndarray) -> np.ndarray:
        """For each of `numbers`, whether it is in the set."""
        return np.searchsorted(self._edges, numbers, side="right") % 2 == 1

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
        return Numbers(Numbers._from_edges(edges).ranges) & self

    def _combine(self, other: "Numbers", rule: Callable[[np.ndarray, np.ndarray], np.ndarray]) -> "Numbers":
        edges = np.sort(np.concatenate([self._edges, other._edges]))
        inside = rule(self.holds(edges), other.holds(edges))
        return Numbers._from_edges(edges[inside != np.append(False, inside)[:-1]])

    def __or__(self, other: "Numbers") -> "Numbers":
        return self._combine(other, np.logical_or)

    def __and__(self, other: "Numbers") -> "Numbers":
        return self._combine(other, np.logical_and)

    def __sub__(self, other: "Numbers") -> "Numbers":
        return self._combine(other, lambda mine, theirs: mine & ~theirs)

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

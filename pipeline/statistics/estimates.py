"""Estimates with 95% intervals, over columns that arrive in pieces and may not fit in memory."""

import math
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TypedDict

import numpy as np

Z = 1.959963984540054

_BUCKET_BITS = 12  # to an octave, so scores below 8,192 have a bucket each
_BUCKETS = 65 << _BUCKET_BITS


class Estimate(TypedDict):
    """`low` and `high` are None where there are too few games to tell."""

    value: float | None
    low: float | None
    high: float | None


@dataclass
class Moments:
    """The count, mean and spread of some numbers."""

    count: int = 0
    mean: float = 0.0
    squares: float = 0.0  # about the mean

    @classmethod
    def of(cls, values: np.ndarray) -> "Moments":
        moments = cls()
        moments.add(values)
        return moments

    def add(self, values: np.ndarray) -> None:
        if len(values):
            mean, count = float(values.mean()), self.count + len(values)
            shift = mean - self.mean
            self.squares += float(np.square(values - mean).sum()) + shift**2 * self.count * len(values) / count
            self.mean += shift * len(values) / count
            self.count = count

    @property
    def error(self) -> float:
        """The standard error of the mean."""
        return math.sqrt(self.squares / (self.count - 1) / self.count) if self.count > 1 else math.inf

    def estimate(self, undo: Callable[[float], float] = float) -> Estimate:
        """The mean by Student's t. `undo` turns it back into the unit of interest."""
        if self.count < 2:
            return Estimate(value=undo(self.mean) if self.count else None, low=None, high=None)
        margin = _student(self.count - 1) * self.error
        return Estimate(value=undo(self.mean), low=undo(self.mean - margin), high=undo(self.mean + margin))


def _student(freedom: int) -> float:
    """The 97.5% point of t, within 0.2%. Importing SciPy for it would double the time of a short run."""
    if freedom < 3:
        return (12.7062, 4.3027)[freedom - 1]
    return Z + (2.37227 + (2.82250 + (2.55585 + 1.58953 / freedom) / freedom) / freedom) / freedom


def log_scores(scores: np.ndarray) -> np.ndarray:
    """What a geometric mean averages. A score of 0 counts as 1."""
    return np.log(np.maximum(scores, 1))


def share(hits: int, count: int) -> Estimate:
    """Wilson's interval."""
    if count == 0:
        return Estimate(value=None, low=None, high=None)
    centre = (hits + Z**2 / 2) / (count + Z**2)
    margin = Z * math.sqrt(hits * (count - hits) / count + Z**2 / 4) / (count + Z**2)
    low, high = (centre - margin if hits else 0.0), (centre + margin if hits < count else 1.0)
    return Estimate(value=hits / count, low=low, high=high)


def median(pieces: Callable[[], Iterable[np.ndarray]]) -> Estimate:
    """The exact median of whole numbers, with an interval from their ranks. It reads them twice."""
    counts = np.zeros(_BUCKETS, np.int64)
    for scores in pieces():
        counts += np.bincount(_bucket(scores), minlength=_BUCKETS)
    ends = np.cumsum(counts)
    count = int(ends[-1])
    if count == 0:
        return Estimate(value=None, low=None, high=None)
    outer = math.floor((count - 1 - Z * math.sqrt(count)) / 2)
    ranks = [(count - 1) // 2, count // 2, *([max(outer, 0), count - 1 - max(outer, 0)] if count > 5 else [])]
    buckets = np.searchsorted(ends, ranks, side="right").tolist()
    found: dict[int, Counter[int]] = {bucket: Counter() for bucket in buckets}
    for scores in pieces():
        placed = _bucket(scores)
        for bucket, counter in found.items():
            counter.update(
                dict(zip(*(part.tolist() for part in np.unique_counts(scores[placed == bucket])), strict=True))
            )

    def ranked(rank: int, bucket: int) -> float:
        values, repeats = zip(*sorted(found[bucket].items()), strict=True)
        return float(values[np.searchsorted(np.cumsum(repeats), rank - ends[bucket] + counts[bucket], side="right")])

    lower, upper, *interval = map(ranked, ranks, buckets)
    low, high = interval or (None, None)
    return Estimate(value=(lower + upper) / 2, low=low, high=high)


def _bucket(scores: np.ndarray) -> np.ndarray:
    """The exponent and the leading bits of a float rise with its value."""
    bits = (np.maximum(scores, 0) + 1.0).view(np.int64)
    return (bits >> (52 - _BUCKET_BITS)) - (1023 << _BUCKET_BITS)

"""What the DIVE charts and comparisons need beyond the summary, gathered a file at a time."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from pipeline.batch import Run
from pipeline.dive.runs.summary import THRESHOLDS
from pipeline.statistics.estimates import log_scores

BINS_A_DECADE = 120
# Bin i holds the scores from EDGES[i] up to the next edge. A score of 0 counts as 1.
EDGES = 10.0 ** (np.arange(19 * BINS_A_DECADE + 1) / BINS_A_DECADE)
SAMPLE = 1500
BEST = 10
FEWEST_PAIRS = 30  # with fewer, a correlation is too rough to lean on

_LENGTHS_A_DECADE = 16
_COLUMNS = ["game", "score", "moves", "max_tile", "cpu_s"]


class Scores:
    """`sample` is the moves and scores of the first games, which are as random as any; `best` is rows, best first."""

    def __init__(self, run: Run) -> None:
        self.counts = np.zeros(len(EDGES), np.int64)
        self.sample = np.empty((2, 0), np.int64)
        self.best: list[dict[str, Any]] = []
        self.cpu_s = 0.0
        self._by_length = np.zeros((3, 19 * _LENGTHS_A_DECADE))  # games, and the sums of log moves and log score
        for rows in run.batches(_COLUMNS):
            moves, scores = (np.maximum(rows[name].to_numpy(), 1) for name in ("moves", "score"))
            self.counts += np.bincount(np.searchsorted(EDGES, scores, side="right") - 1, minlength=len(EDGES))
            room = SAMPLE - self.sample.shape[1]
            self.sample = np.hstack([self.sample, [moves[:room], scores[:room]]])
            self.cpu_s += float(rows["cpu_s"].to_numpy().sum())
            logs = np.log10(moves)
            bins = (logs * _LENGTHS_A_DECADE).astype(np.int64)
            self._by_length += [
                np.bincount(bins, by, self._by_length.shape[1]) for by in (None, logs, np.log10(scores))
            ]
            high = np.flatnonzero(scores >= np.partition(scores, -min(BEST, len(rows)))[-min(BEST, len(rows))])
            leaders = rows.take(high[np.argsort(-scores[high], kind="stable")[:BEST]]).to_pylist()
            self.best = sorted(self.best + leaders, key=lambda row: (-row["score"], row["game"]))[:BEST]
        self.games = int(self.counts.sum())

    def span(self) -> tuple[int, int]:
        """The first bin that holds a game, and the one after the last."""
        held = np.flatnonzero(self.counts)
        return int(held[0]), int(held[-1]) + 1

    def reaching(self) -> tuple[np.ndarray, np.ndarray]:
        """Scores across the run's range, and exactly how many games reached each."""
        first, end = self.span()
        return EDGES[first:end], np.cumsum(self.counts[::-1])[::-1][first:end]

    def trend(self, fewest: int = 10) -> tuple[np.ndarray, np.ndarray]:
        """Geometric means of moves and score, for each band of lengths that has enough games."""
        games, moves, scores = self._by_length[:, self._by_length[0] >= fewest]
        return 10 ** (moves / games), 10 ** (scores / games)


def correlations(runs: Sequence[Run], summaries: Sequence[dict[str, Any]]) -> dict[str, float]:
    """How the estimates of two runs move together, by figure; empty if the runs are independent.

    Under one seed a game's number fixes its random stream, so two policies that mostly agree play mostly the same
    games. Ignoring that would hide a real difference behind luck that both runs share.
    """
    if runs[0].seed != runs[1].seed or len(runs[0].done & runs[1].done) < FEWEST_PAIRS:
        return {}
    names = ["mean", "geometric_mean", "median", *map(str, THRESHOLDS)]

    def measures(scores: np.ndarray, summary: dict[str, Any]) -> np.ndarray:
        bars = (summary["median"]["value"], *THRESHOLDS)
        return np.array([scores - summaries[0]["mean"]["value"], log_scores(scores), *(scores >= bar for bar in bars)])

    sums, pairs = np.zeros((5, len(names))), 0
    for pair in _shared_games(*runs):
        x, y = map(measures, pair, summaries)
        sums += [part.sum(axis=1) for part in (x, y, x * x, y * y, x * y)]
        pairs += len(pair[0])
    x, y, xx, yy, xy = sums / pairs
    spread = np.sqrt(np.maximum(xx - x * x, 0) * np.maximum(yy - y * y, 0))
    within = np.divide(xy - x * y, spread, out=np.zeros(len(names)), where=spread > 0).clip(-1, 1)
    overlap = min(pairs / math.sqrt(summaries[0]["games"] * summaries[1]["games"]), 1.0)
    return dict(zip(names, (within * overlap).tolist(), strict=True))


def _shared_games(one: Run, other: Run) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """The two runs' scores in the games that both have."""
    streams = [run.batches(["game", "score"]) for run in (one, other)]
    tables = [next(stream, None) for stream in streams]
    while tables[0] is not None and tables[1] is not None:
        games = [table["game"].to_numpy() for table in tables if table is not None]
        _, here, there = np.intersect1d(games[0], games[1], assume_unique=True, return_indices=True)
        yield tables[0]["score"].to_numpy()[here], tables[1]["score"].to_numpy()[there]
        behind = int(games[1][-1] < games[0][-1])
        tables[behind] = next(streams[behind], None)

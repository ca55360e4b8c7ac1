"""Training by rounds: search random diagrams with the latest weights, then fit new ones to all that was solved."""

import functools
import time
from collections.abc import Iterator

import numpy as np

from pipeline.batch.backends.workers import parallel_map
from pipeline.hex.automatic.search import warm_up
from pipeline.hex.automatic.weights import Weights, shipped_weights
from pipeline.hex.training.lessons import Lessons, study
from pipeline.hex.training.network import first_weights, fit

# Each round's share of the diagrams, its positions for one question, and its epochs.
_ROUNDS = ((0.12, 3_000, 6), (0.38, 6_000, 4), (0.5, 25_000, 10))
_REFINING = ((0.4, 4_000, 4), (0.6, 4_000, 4))


def train(diagrams: int, seed: int, jobs: int | None, refine: bool = False) -> Iterator[tuple[Weights, str]]:
    """Each round's weights, and a line about it. To `refine` is to start from the shipped weights."""
    warm_up()
    weights, parts, rng = shipped_weights() if refine else first_weights(), [], np.random.default_rng(seed)
    for number, (share, positions, epochs) in enumerate(_REFINING if refine else _ROUNDS, 1):
        started, searched = time.monotonic(), 0
        seeds = [f"{seed}/{number}/{i}" for i in range(max(round(share * diagrams), 1))]
        for part, count in parallel_map(functools.partial(study, weights=weights, positions=positions), seeds, jobs):
            parts.append(part)
            searched += count
        parts = [Lessons.joined(parts)]
        report = (
            f"round {number}: {len(seeds):,} diagrams, {searched:,} positions, {len(parts[0].moves):,} lessons so far"
        )
        if len(parts[0].moves):
            weights, (move, winner, work) = fit(parts[0], epochs, rng, weights if refine else None)
            report += f"; loss {move:.3f} on moves, {winner:.3f} on winners, {work:.3f} on work"
        yield weights, f"{report}; {time.monotonic() - started:.0f} s"

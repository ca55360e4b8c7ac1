from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Unpack

from hexdive._flags import Batch, Count, Location
from hexdive._runs import Run

if TYPE_CHECKING:
    from hexdive.dive import Position


def run_dive(
    ngames: Count | None = None,
    *,
    seed: Count | None = None,
    depth: Count = 0,
    verbose: bool = False,
    reset: bool = False,
    goal: Count | None = None,
    policy: Location | Callable[..., Any] = "learned",
    rules: str = "web",
    schedule: Count | None = None,
    replay_above: Count = 5_000_000,
    until: Count | None = None,
    start: "Location | Position | None" = None,
    **batch: Unpack[Batch],
) -> Run:
    """Play a batch of DIVE games, as `run-dive` does. The same call again plays only what is missing.

    The keywords are the command's long flags. `batch` takes those that all batches share, such as `out` and `jobs`.
    `ngames` is 100 unless `until` is given, and `goal` implies `reset`. `start` may be a `hexdive.dive.Position`, and
    `policy` an `evaluate` or `choose` function, whose parameters `functools.partial` sets.

    >>> run = hexdive.run_dive(ngames=200, seed=7, policy="classic", schedule=0, out="shallow")
    >>> run.summary()["games"]
    200
    >>> def choose(board, seeds, score, legal):
    ...     return legal[0]
    >>> len(hexdive.run_dive(ngames=20, seed=7, policy=choose).table())
    20
    """
    flags = {name: value for name, value in locals().items() if name != "batch"}
    from pipeline.dive.runs.request import DiveRequest

    return Run(DiveRequest(**flags).call(dict(batch)).path)

from typing import Unpack

from hexdive._flags import Batch, Count, Location
from hexdive._runs import Run


def run_dive(
    ngames: Count = 100,
    *,
    seed: Count | None = None,
    depth: Count = 0,
    verbose: bool = False,
    reset: bool = False,
    policy: Location = "learned",
    rules: str = "web",
    schedule: Count | None = None,
    replay_above: Count = 5_000_000,
    **batch: Unpack[Batch],
) -> Run:
    """Play a batch of DIVE games, as `run-dive` does. The same call again plays only what is missing.

    The keywords are the command's long flags. `batch` takes those that all batches share, such as `out` and `jobs`.

    >>> run = hexdive.run_dive(ngames=200, seed=7, policy="classic", schedule=0, out="shallow")
    >>> run.summary()["games"]
    200
    """
    flags = {name: value for name, value in locals().items() if name != "batch"}
    from pipeline.dive.runs.request import DiveRequest

    return Run(DiveRequest(**flags).call(dict(batch)).path)

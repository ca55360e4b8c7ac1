from collections.abc import Sequence
from typing import Unpack

from hexdive._flags import Batch, Count, Location
from hexdive._runs import Run


def run_cachex(
    agents: Sequence[Location] = (),
    *,
    size: Count | Sequence[Count] | None = None,
    games: Count | None = None,
    seed: Count | None = None,
    time: float | None = None,
    space: float = 100,
    gauntlet: bool = False,
    sprt: tuple[float, float] | None = None,
    opening: Count = 2,
    no_openings: bool = False,
    **batch: Unpack[Batch],
) -> Run:
    """Play a Cachex tournament, as `run-cachex` does. The same call again plays only what is missing.

    The keywords are the command's long flags. `batch` takes those that all batches share, such as `out` and `jobs`.

    >>> run = hexdive.run_cachex(["random", "greedy"], size=[5, 8], games=20, seed=1)
    >>> run.summary()["ratings"][0]["agent"]
    'greedy'
    """
    flags = {name: value for name, value in locals().items() if name != "batch"}
    from pipeline.cachex.runs.request import CachexRequest

    return Run(CachexRequest(**flags).call(dict(batch)).path)

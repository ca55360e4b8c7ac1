from collections.abc import Sequence
from typing import Any, Unpack

from hexdive._flags import Batch, Count, Location
from hexdive._runs import Run
from pipeline import values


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
    opening: Count | None = None,
    no_openings: bool = False,
    force_openings: bool = False,
    roster: Location | None = None,
    python: Location | None = None,
    panel: Location | Sequence[Location] | None = None,
    swiss: Count | None = None,
    anchor: str | None = None,
    update: bool = False,
    dry_run: bool = False,
    **batch: Unpack[Batch],
) -> Run | Any:
    """Play a Cachex tournament, as `run-cachex` does. The same call again plays only what is missing.

    The keywords are the command's long flags. `batch` takes those that all batches share, such as `out` and `jobs`.
    Agents that cannot be imported are left out, and listed under `absent` in the summary.

    >>> run = hexdive.run_cachex(["random", "greedy"], size=[5, 8], games=20, seed=1)
    >>> run.summary()["ratings"][0]["agent"]
    'greedy'

    With `dry_run` nothing is played, and the result is the dict that `--dry-run --json` prints.

    >>> hexdive.run_cachex(["classic", "shallow"], panel=["random", "greedy"], games=20, dry_run=True)["games"]
    80
    """
    flags = {name: value for name, value in locals().items() if name not in ("batch", "dry_run")}
    from pipeline.batch import Options
    from pipeline.cachex.runs.request import CachexRequest

    request = CachexRequest(**flags)
    if values.truth(dry_run, "--dry-run"):
        return request.preview(Options.of(request.program, **batch))
    return Run(request.call(dict(batch)).path)

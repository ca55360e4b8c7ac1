from collections.abc import Sequence
from typing import Any, Literal, Unpack, overload

from hexdive._flags import Batch, Count, Location
from hexdive._runs import Run


class _Flags(Batch, total=False):
    size: Count | Sequence[Count] | None
    games: Count | None
    seed: Count | None
    time: float | None
    space: float
    gauntlet: bool
    sprt: tuple[float, float] | None
    opening: Count | None
    no_openings: bool
    force_openings: bool
    roster: Location | None
    python: Location | None
    panel: Location | Sequence[Location] | None
    swiss: Count | None
    anchor: str | None
    update: bool


@overload
def run_cachex(agents: Sequence[Location] = (), *, dry_run: Literal[False] = False, **flags: Unpack[_Flags]) -> Run: ...
@overload
def run_cachex(
    agents: Sequence[Location] = (), *, dry_run: Literal[True], **flags: Unpack[_Flags]
) -> dict[str, Any]: ...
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
) -> Run | dict[str, Any]:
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
    flags = {name: value for name, value in locals().items() if name != "batch"}
    from pipeline.cachex.runs.request import CachexRequest

    request = CachexRequest(**flags)
    if request.dry_run:
        return request.preview(request.options(dict(batch)))
    return Run(request.call(dict(batch)).path)

from collections.abc import Sequence
from typing import Unpack

from hexdive._flags import Batch, Count, Location
from hexdive._runs import Run


def solve(
    files: Location | Sequence[Location],
    *,
    all_moves: bool = False,
    move: Count | None = None,
    to_move: str | None = None,
    time: float = 60.0,
    memory: Count = 2048,
    **batch: Unpack[Batch],
) -> Run:
    """Say who wins Hex positions, from files or links, as `hexdive solve` does.

    The keywords are the command's long flags. `batch` takes those that all batches share, such as `out` and `jobs`.

    >>> row = hexdive.solve("https://hexworld.org/board/#3,a2b2", all_moves=True).table().iloc[0]
    >>> row.winner, list(row.winning_names)
    ('black', ['a3', 'c1', 'c2'])
    """
    flags = {name: value for name, value in locals().items() if name != "batch"}
    from pipeline.hex.runs.request import SolveRequest

    return Run(SolveRequest(**flags).call(dict(batch)).path)

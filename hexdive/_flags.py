"""The types of the batch functions' keywords."""

import os
from collections.abc import Sequence
from typing import SupportsInt, TypedDict

Count = SupportsInt | str  # 10000, NumPy's 10000, 1e4 or "10_000"
Location = str | os.PathLike[str]


class Batch(TypedDict, total=False):
    """The flags that every batch command has."""

    out: Location | None
    jobs: Count | None
    shard: tuple[int, int] | str | None
    backend: str
    scheduler: object  # an address, a scheduler file or a `distributed.Client`
    tasks: Count | None
    throttle: Count | None
    partition: str | None
    walltime: str | None
    sbatch: Sequence[str] | None
    stop_after: str | float | None
    quiet: bool

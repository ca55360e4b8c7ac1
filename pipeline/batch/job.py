"""What a game hands to the batch layer, and how the user wants it run."""

import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

import numpy as np
import pyarrow as pa

from pipeline.batch.numbers import Numbers
from pipeline.errors import InputError

BACKENDS = ("local", "dask", "slurm")
MAX_SHARDS = 1_000_000
MAX_JOBS = 4096


@dataclass(frozen=True)
class Best:
    """A second table, with a row for every game whose column `by` is over `above` and for the run's `count` best.

    Both tables have the key and `by` columns. Of two equal games, the lower number is the better.
    """

    name: str
    schema: pa.Schema
    by: str
    above: float
    count: int = 10
    block: int = 1 << 13


@dataclass(frozen=True)
class Layout:
    """A run's main table, with one row for each number in its `key` column and `block` numbers to a file.

    `retry` names a column that is null in a final row, and otherwise holds the limit under which the work was given
    up. `files` names a column of paths inside the run: a row whose file has gone is played again.
    """

    name: str
    schema: pa.Schema
    key: str = "game"
    block: int = 1 << 17
    best: Best | None = None
    retry: str | None = None
    unit: str = "games"
    files: str | None = None


@dataclass(frozen=True)
class Rows:
    """Some finished work. Each table is an Arrow table or a mapping of column names to arrays."""

    main: Any
    best: Any = None
    files: Mapping[str, bytes] = field(default_factory=dict)


class Tally(Protocol):
    """The live line beside the progress bar."""

    @property
    def columns(self) -> Sequence[str]: ...

    def add(self, table: pa.Table) -> None: ...

    def line(self) -> str: ...


class Job(ABC):
    """A batch of numbered work. It is pickled to each worker once, so it carries whatever play needs."""

    game: str
    layout: Layout
    seed: int | None
    limit: float = 0.0  # a row that was given up under a lower limit is played again
    isolate: bool = False  # never play in the parent process

    @abstractmethod
    def identity(self) -> dict[str, Any]:
        """Everything but the seed that decides how a game goes, as JSON values."""

    def growing(self) -> dict[str, list[Any]]:
        """Lists that are part of the identity but may be appended to."""
        return {}

    def settings(self) -> dict[str, Any]:
        """Values that are stored with the run and never compared."""
        return {}

    @abstractmethod
    def wanted(self) -> Numbers: ...

    def prepare(self) -> None:  # noqa: B027
        """Compile or load the kernels. Runs in the parent before any worker starts, and then in each worker."""

    @abstractmethod
    def play(self, numbers: np.ndarray) -> Iterator[Rows]:
        """Yield the rows for these numbers. The caller may stop after any yield, and hand the rest out again."""

    def tally(self) -> Tally | None:
        return None

    def stopper(self) -> Callable[[pa.Table], int | None] | None:
        """A rule that is fed every row in order, and returns the last number to keep once the run may stop."""
        return None


@dataclass(frozen=True)
class Options:
    """Where and how a batch runs. None of this changes a row."""

    out: str | os.PathLike[str] | None = None
    jobs: int | None = None
    shard: tuple[int, int] | None = None
    backend: str = "local"
    scheduler: str | None = None
    tasks: int | None = None
    sbatch: tuple[str, ...] = ()
    verbose: bool = False
    progress: bool = True
    command: tuple[str, ...] = ()  # the command line, which the manifest records and Slurm's tasks repeat

    def __post_init__(self) -> None:
        if self.backend not in BACKENDS:
            raise InputError(f"--backend must be one of {', '.join(BACKENDS)}, not {self.backend!r}")
        if self.out is not None and not os.fspath(self.out):
            raise InputError("--out needs the name of a folder")
        if self.jobs is not None and not 1 <= self.jobs <= MAX_JOBS:
            raise InputError(f"--jobs must be from 1 to {MAX_JOBS}, not {self.jobs}")
        if self.tasks is not None and not 1 <= self.tasks <= MAX_SHARDS:
            raise InputError(f"--tasks must be from 1 to {MAX_SHARDS:,}, not {self.tasks}")
        if self.shard is not None and not 0 <= self.shard[0] < self.shard[1] <= MAX_SHARDS:
            index, count = self.shard
            raise InputError(f"--shard I/N needs I from 0 to N-1 and N up to {MAX_SHARDS:,}, not {index}/{count}")
        if self.scheduler and self.backend != "dask":
            raise InputError("--scheduler needs --backend dask")
        if (self.tasks or self.sbatch) and self.backend != "slurm":
            raise InputError("--partition, --walltime, --tasks and --sbatch need --backend slurm")
        if self.shard and self.backend == "slurm":
            raise InputError("--backend slurm makes its own shards; leave out --shard and set --tasks")
        if self.verbose and self.backend != "local":
            raise InputError("-v plays in this process, so it needs --backend local")


def with_flags(command: tuple[str, ...], *flags: str) -> tuple[str, ...]:
    """A command line with more flags, which override its own."""
    end = command.index("--") if "--" in command else len(command)
    return (*command[:end], *flags, *command[end:])

"""What a game hands to the batch layer."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol

import numpy as np
import pyarrow as pa

from pipeline.batch.numbers import Numbers

ENDLESS = 10**12  # a job with a stopper that wants this many has no set end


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
    up. `files` names a column of paths inside the run: a row whose file is lost or damaged is played again.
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
    memory_mb: int = 500  # the most that one worker and its children need; Slurm is asked for it
    chunk_seconds: float = 0.5  # how long a chunk is meant to take
    solo_seconds: float = 0.0  # how long the parent plays alone before it thinks of workers
    stop_flag: str = "--sprt"  # the flag that asks for `stopper`, for messages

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

    def kept_files(self) -> Mapping[str, bytes]:
        """Files for the run to keep, by their paths inside it. They are in place before any play."""
        return {}

    def carry_on(self, is_begun: "Callable[[Job], bool]") -> None:  # noqa: B027
        """A job whose flags meant another player in an earlier release may become that one, if its run is there."""

    def opened(self, folder: Path) -> None:  # noqa: B027
        """Told the run's folder, as an absolute path, before any play. A Dask worker may be unable to reach it."""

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

"""Where and how a batch runs: the flags that every batch command shares."""

import contextlib
import os
import re
import shlex
import sys
import time
from dataclasses import dataclass, field
from typing import Any

from pipeline import values
from pipeline.errors import InputError

BACKENDS = ("local", "dask", "slurm")
MAX_SHARDS = 1_000_000
MAX_JOBS = 4096

Shard = tuple[int, int]  # share I of N


@dataclass(frozen=True)
class Options:
    """Where and how a batch runs. None of this changes a row."""

    out: str | os.PathLike[str] | None = None
    jobs: int | None = None
    shard: Shard | None = None
    backend: str = "local"
    scheduler: str | None = None
    tasks: int | None = None
    sbatch: tuple[str, ...] = ()
    verbose: bool = False
    progress: bool = True
    command: tuple[str, ...] = ()  # the command line, which the manifest records and Slurm's tasks repeat
    stop_after: float | None = None  # seconds of wall time, counted from when these options were made
    as_json: bool = False  # how a command prints the summary
    throttle: int | None = None  # the most Slurm tasks to run at once
    client: Any = field(default=None, repr=False, compare=False)  # the user's own Dask client, of `scheduler`
    _made: float = field(default_factory=time.monotonic, repr=False, compare=False)

    @classmethod
    def of(
        cls,
        command: tuple[str, ...],
        *,
        out: object = None,
        jobs: object = None,
        shard: object = None,
        backend: object = "local",
        scheduler: object = None,
        tasks: object = None,
        throttle: object = None,
        partition: object = None,
        walltime: object = None,
        sbatch: object = None,
        stop_after: object = None,
        quiet: object = False,
    ) -> "Options":
        """From the values of the flags, as a command or a program gives them."""
        named = {"partition": partition, "time": walltime}
        passed = [f"--{name}={values.text(value, f'--{name}')}" for name, value in named.items() if value is not None]
        dask = sys.modules.get("distributed")
        client: Any = scheduler if dask and isinstance(scheduler, dask.Client) else None
        if client and not client.scheduler:
            raise InputError("--scheduler is a Dask client that has been closed")
        return cls(
            out=None if out is None else values.path(out, "--out"),
            jobs=values.as_type(jobs, int | None, "--jobs"),
            shard=values.as_type(parse_shard(shard) if isinstance(shard, str) else shard, Shard | None, "--shard"),
            backend=values.text(backend, "--backend").lower(),
            scheduler=client.scheduler.address if client else values.as_type(scheduler, str | None, "--scheduler"),
            client=client,
            throttle=values.as_type(throttle, int | None, "--throttle"),
            tasks=values.as_type(tasks, int | None, "--tasks"),
            sbatch=(*passed, *(values.as_type(sbatch, tuple[str, ...] | None, "--sbatch") or ())),
            stop_after=None if stop_after is None else values.duration(stop_after, "--stop-after"),
            progress=not values.truth(quiet, "--quiet"),
            command=command,
        )

    @property
    def seconds_left(self) -> float | None:
        return None if self.stop_after is None else self._made + self.stop_after - time.monotonic()

    @property
    def out_of_time(self) -> bool:
        return (left := self.seconds_left) is not None and left <= 0

    def __post_init__(self) -> None:
        if self.backend not in BACKENDS:
            raise InputError(f"--backend must be one of {', '.join(BACKENDS)}, not {self.backend!r}")
        if self.out is not None and not os.fspath(self.out):
            raise InputError("--out needs the name of a folder")
        if self.jobs is not None and not 1 <= self.jobs <= MAX_JOBS:
            raise InputError(f"--jobs must be from 1 to {MAX_JOBS}, not {self.jobs}")
        for flag, count in (("--tasks", self.tasks), ("--throttle", self.throttle)):
            if count is not None and not 1 <= count <= MAX_SHARDS:
                raise InputError(f"{flag} must be from 1 to {MAX_SHARDS:,}, not {count}")
        if self.shard is not None and not 0 <= self.shard[0] < self.shard[1] <= MAX_SHARDS:
            index, count = self.shard
            raise InputError(f"--shard I/N needs I from 0 to N-1 and N up to {MAX_SHARDS:,}, not {index}/{count}")
        if self.scheduler and self.backend != "dask":
            raise InputError("--scheduler needs --backend dask")
        if (self.tasks or self.throttle or self.sbatch) and self.backend != "slurm":
            raise InputError("--partition, --walltime, --tasks, --throttle and --sbatch need --backend slurm")
        if self.shard and self.backend == "slurm":
            raise InputError("--backend slurm makes its own shards; leave out --shard and set --tasks")
        if self.verbose and self.as_json:
            raise InputError("-v draws boards where --json prints; choose one")
        if self.verbose and self.backend != "local":
            raise InputError("-v plays in this process, so it needs --backend local")


def with_flags(command: tuple[str, ...], *flags: str) -> tuple[str, ...]:
    """A command line with more flags, which override its own."""
    end = command.index("--") if "--" in command else len(command)
    return (*command[:end], *flags, *command[end:])


def with_seed(command: tuple[str, ...], seed: int | None) -> tuple[str, ...]:
    given = seed is None or any(re.match(r"--seed\b|-s", word) for word in command)
    return command if given else with_flags(command, "--seed", str(seed))


def command_line(command: tuple[str, ...]) -> str:
    return shlex.join([os.path.basename(command[0]), *command[1:]]) if command else ""


def parse_shard(text: str) -> Shard:
    if text.lower() == "slurm":
        return _slurm_shard()
    if match := re.fullmatch(r"\s*([0-9]{1,9})\s*/\s*([0-9]{1,9})\s*", text):
        return int(match[1]), int(match[2])
    raise InputError(f"--shard must be I/N, such as 0/4, or the word slurm; not {text!r}")


def srun_tasks() -> int:
    """How many processes srun started beside and with this one, or 0 if it started none.

    A batch job that was submitted from under srun inherits that srun's variables. Only the title of the slurmstepd
    above this process tells the two apart.
    """
    count = os.environ.get("SLURM_STEP_NUM_TASKS", "")
    if not count.isdecimal():
        return 0
    import psutil

    for parent in psutil.Process().parents():
        with contextlib.suppress(psutil.Error):
            if step := re.match(r"\S*slurmstepd: \[(\S+)", " ".join(parent.cmdline())):
                return 0 if ".batch" in step[1] else int(count)
    return int(count)


def _slurm_shard() -> Shard:
    """This process's place among a job array's tasks, and among the processes that srun started in each."""

    def number(name: str, default: int) -> int:
        value = os.environ.get(f"SLURM_{name}", "")
        return int(value) if value.isdecimal() else default

    ranks = srun_tasks()
    if not ranks and number("ARRAY_TASK_ID", -1) < 0:
        raise InputError("--shard slurm works only inside a Slurm job array or under srun")
    first, step = number("ARRAY_TASK_MIN", 0), max(number("ARRAY_TASK_STEP", 1), 1)
    index, count = ((number(f"ARRAY_TASK_{name}", 0) - first) // step for name in ("ID", "MAX"))
    if number("ARRAY_TASK_COUNT", count + 1) != count + 1:
        raise InputError("--shard slurm needs an array without gaps; otherwise give --shard $SLURM_ARRAY_TASK_ID/N")
    return (index * ranks + number("PROCID", 0), (count + 1) * ranks) if ranks else (index, count + 1)

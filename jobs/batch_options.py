"""What the three batch commands share: their flags, and running a job with its closing summary."""

import _thread
import contextlib
import functools
import inspect
import os
import re
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Annotated, Any

import pyarrow as pa
import typer

from pipeline.batch import Job, Options, Run, run_batch, summary
from pipeline.batch.job import with_flags
from pipeline.batch.runner import Unfinished, command_line
from pipeline.batch.tables import skip_pandas
from pipeline.errors import InputError
from pipeline.terminal import messages, printable

_CTRL_C_SECONDS, _TERM_SECONDS = 1.7, 10.0
_SHARD_SUMMARY_ROWS = 10**8  # the most that all shards together read for summaries of an unfinished run


def _flag(*names: str, metavar: str, help: str) -> Any:
    return typer.Option(*names, metavar=metavar, help=help, show_default=False)


def _options(
    out: Annotated[
        Path | None, _flag("--out", metavar="RUN", help="The run's folder. [default: under results/]")
    ] = None,
    jobs: Annotated[
        int | None, _flag("-j", "--jobs", metavar="N", help="Workers; with Slurm, CPUs a task. [default: all CPUs]")
    ] = None,
    shard: Annotated[
        str | None, _flag("--shard", metavar="I/N", help="Play share I of N, from 0; 'slurm' asks Slurm for both.")
    ] = None,
    backend: Annotated[
        str, _flag("--backend", metavar="NAME", help="local, dask or slurm. [default: local]")
    ] = "local",
    scheduler: Annotated[
        str | None, _flag("--scheduler", metavar="ADDRESS", help="Dask: join this cluster. [default: a local one]")
    ] = None,
    tasks: Annotated[
        int | None, _flag("--tasks", metavar="N", help="Slurm: tasks in the job array. [default: 16]")
    ] = None,
    partition: Annotated[str | None, _flag("--partition", metavar="NAME", help="Slurm: the partition.")] = None,
    walltime: Annotated[str | None, _flag("--walltime", metavar="TIME", help="Slurm: a task's time limit.")] = None,
    sbatch: Annotated[
        list[str] | None, _flag("--sbatch", metavar="OPTION", help="Slurm: any sbatch option, as --sbatch=--mem=2G.")
    ] = None,
) -> Options:
    if task := os.environ.pop("HEXDIVE_TASK", None):  # one of the tasks that --backend slurm submitted
        return Options(out=out, shard=parse_shard(task), command=tuple(sys.argv))
    passed = [f"--{name}={value}" for name, value in (("partition", partition), ("time", walltime)) if value]
    return Options(
        out=out,
        jobs=jobs,
        shard=None if shard is None else parse_shard(shard),
        backend=backend.lower(),
        scheduler=scheduler,
        tasks=tasks,
        sbatch=(*passed, *(sbatch or ())),
        command=tuple(sys.argv),
    )


def parse_shard(text: str) -> tuple[int, int]:
    if text.lower() == "slurm":
        return _slurm_shard()
    if match := re.fullmatch(r"\s*([0-9]{1,9})\s*/\s*([0-9]{1,9})\s*", text):
        return int(match[1]), int(match[2])
    raise InputError(f"--shard must be I/N, such as 0/4, or the word slurm; not {text!r}")


def _slurm_shard() -> tuple[int, int]:
    """This process's place among a job array's tasks, and among the processes that srun started in each."""

    def number(name: str, default: int) -> int:
        value = os.environ.get(f"SLURM_{name}", "")
        return int(value) if value.isdecimal() else default

    ranks = number("STEP_NUM_TASKS", 0)
    if not ranks and number("ARRAY_TASK_ID", -1) < 0:
        raise InputError("--shard slurm works only inside a Slurm job array or under srun")
    first, step = number("ARRAY_TASK_MIN", 0), max(number("ARRAY_TASK_STEP", 1), 1)
    index, count = ((number(f"ARRAY_TASK_{name}", 0) - first) // step for name in ("ID", "MAX"))
    if number("ARRAY_TASK_COUNT", count + 1) != count + 1:
        raise InputError("--shard slurm needs an array without gaps; otherwise give --shard $SLURM_ARRAY_TASK_ID/N")
    return (index * ranks + number("PROCID", 0), (count + 1) * ranks) if ranks else (index, count + 1)


def batch_command(command: Callable[..., None]) -> Callable[..., None]:
    """Give a Typer command the shared flags, which reach it as its keyword argument `batch`."""
    shared = inspect.signature(_options).parameters
    own = [entry for entry in inspect.signature(command, eval_str=True).parameters.values() if entry.name != "batch"]

    @functools.wraps(command)
    def wrapper(**values: Any) -> None:
        skip_pandas()
        pa.set_memory_pool(pa.system_memory_pool())  # Arrow's own keeps tens of megabytes that it has finished with
        options = _options(**{name: values.pop(name) for name in shared})
        command(**values, batch=options)

    parameters = [entry.replace(kind=entry.KEYWORD_ONLY) for entry in (*own, *shared.values())]
    wrapper.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    wrapper.__annotations__ = {entry.name: entry.annotation for entry in parameters}
    return wrapper


def run_and_summarise(job: Job, options: Options) -> Run:
    """Play the job, write summary.json and print the summary."""
    seeded = job.seed is None or any(re.match(r"--seed\b|-s", word) for word in options.command)
    again = options.command if seeded else with_flags(options.command, "--seed", str(job.seed))
    with _stopping_at_once(command_line(again)):
        try:
            run = run_batch(job, options)
        except Unfinished as failure:
            _close(failure.run, options)
            raise
        return _close(run, options)


def _close(run: Run, options: Options) -> Run:
    if options.shard and options.shard[1] * len(run.wanted) > _SHARD_SUMMARY_ROWS and not run.finished:
        summary.show_state(run)
    else:
        run, figures = summary.save(run)
        summary.show(run, figures)
    return run


@contextlib.contextmanager
def _stopping_at_once(again: str) -> Iterator[None]:
    """On Ctrl-C, SIGTERM or a hang-up, let the batch store what it has, and then leave."""
    received: list[int] = []

    def interrupt(number: int, _frame: object) -> None:
        received.append(number)
        if len(received) == 1:
            _thread.start_new_thread(_leave_after, (number,))
        if len(received) == 1 or number == signal.SIGINT:  # Slurm may send its SIGTERM twice
            raise KeyboardInterrupt

    numbers = [signal.SIGINT, signal.SIGTERM]
    if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # nohup
        numbers.append(signal.SIGHUP)
    in_main = threading.current_thread() is threading.main_thread()
    before = {number: signal.signal(number, interrupt) for number in numbers if in_main}
    try:
        yield
    except KeyboardInterrupt:
        try:
            messages.print(printable(f"Stopped. Finished work is kept. To carry on: {again}"))
            sys.stdout.flush()
        finally:
            # A thread may be deep in a kernel, whose code an orderly exit would unload under it.
            os._exit(128 + (received[0] if received else signal.SIGINT))
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


def _leave_after(number: int) -> None:
    """Leave even if a library swallows the interrupt or the disk hangs. The store is safe under any kill."""
    time.sleep(_CTRL_C_SECONDS if number == signal.SIGINT else _TERM_SECONDS)
    os._exit(128 + number)

"""What the batch commands share: their flags, and running a job with its closing summary."""

import _thread
import contextlib
import dataclasses
import functools
import inspect
import json
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Annotated, Any

import pyarrow as pa
import typer

from jobs import shell
from pipeline.batch import Job, Options, Run, run_batch, summary
from pipeline.batch.backends.dispatch import Unfinished
from pipeline.batch.options import command_line, with_seed
from pipeline.batch.request import Request, close
from pipeline.batch.storage.tables import skip_pandas
from pipeline.terminal import messages, printable

_CTRL_C_SECONDS, _TERM_SECONDS = 1.7, 10.0


def _flag(*names: str, metavar: str, help: str) -> Any:
    return typer.Option(*names, metavar=metavar, help=help, show_default=False)


def _options(
    out: Annotated[
        Path | None, _flag("--out", metavar="RUN", help="The run's folder. [default: under results/]")
    ] = None,
    jobs: Annotated[
        int | None, shell.count("-j", "--jobs", help="Workers; with Slurm, CPUs a task. [default: all CPUs]")
    ] = None,
    shard: Annotated[
        str | None, _flag("--shard", metavar="I/N", help="Play share I of N, from 0; 'slurm' asks Slurm for both.")
    ] = None,
    backend: Annotated[
        str, _flag("--backend", metavar="NAME", help="local, dask or slurm. [default: local]")
    ] = "local",
    scheduler: Annotated[
        str | None,
        _flag("--scheduler", "--scheduler-file", metavar="ADDRESS|FILE", help="Dask: join this running cluster."),
    ] = None,
    tasks: Annotated[int | None, shell.count("--tasks", help="Slurm: tasks in the job array. [default: 16]")] = None,
    throttle: Annotated[int | None, shell.count("--throttle", help="Slurm: the most tasks to run at once.")] = None,
    partition: Annotated[str | None, _flag("--partition", metavar="NAME", help="Slurm: the partition.")] = None,
    walltime: Annotated[str | None, _flag("--walltime", metavar="TIME", help="Slurm: a task's time limit.")] = None,
    sbatch: Annotated[
        list[str] | None, _flag("--sbatch", metavar="OPTION", help="Slurm: any sbatch option, as --sbatch=--mem=2G.")
    ] = None,
    stop_after: Annotated[
        str | None, _flag("--stop-after", metavar="TIME", help="Stop cleanly after this long, such as 45m or 8h.")
    ] = None,
    quiet: Annotated[bool, typer.Option("--quiet", help="Show no progress.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print the summary as JSON.")] = False,
) -> Options:
    flags = {name: value for name, value in locals().items() if name != "as_json"}
    if task := os.environ.pop("HEXDIVE_TASK", None):  # one of the tasks that --backend slurm submitted
        told = json.loads(os.environ.pop("HEXDIVE_TASK_FLAGS", "{}"))
        left = told["until"] - time.time() if told.get("until") else None
        options = Options.of(tuple(sys.argv), out=told.get("out", out), jobs=told.get("jobs"), shard=task)
        return dataclasses.replace(options, stop_after=left)
    return dataclasses.replace(Options.of(tuple(sys.argv), **flags), as_json=as_json)


def batch_command(command: Callable[..., None]) -> Callable[..., None]:
    """Give a Typer command the shared flags, which reach it as its keyword argument `batch`."""
    return _with_flags(command, without=())


def back_end_command(command: Callable[..., None]) -> Callable[..., None]:
    """The same for a command that shares out work but makes no run."""
    return _with_flags(command, without=("out", "shard", "stop_after", "as_json"))


def _with_flags(command: Callable[..., None], without: tuple[str, ...]) -> Callable[..., None]:
    shared = {name: entry for name, entry in inspect.signature(_options).parameters.items() if name not in without}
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


def carry_out(request: Request, options: Options) -> None:
    """Play what the flags ask for, write summary.json and print the summary."""
    _play_and_show(lambda: request.play(options), options, lambda: getattr(request, "seed", None))
    if error := request.left_out():
        raise error


def run_and_summarise(job: Job, options: Options) -> Run:
    """The same for a job that is ready."""
    return _play_and_show(lambda: run_batch(job, options), options, lambda: job.seed)


def _play_and_show(play: Callable[[], Run], options: Options, seed: Callable[[], int | None]) -> Run:
    def again() -> str:
        return command_line(with_seed(options.command, seed()))

    with _stopping_at_once(again):
        try:
            run = _show(play(), options)
        except Unfinished as failure:
            _show(failure.run, options)
            raise
    if options.out_of_time and not run.finished:
        messages.print(printable(f"Stopped, as --stop-after asked. To carry on: {again()}"))
    return run


def _show(run: Run, options: Options) -> Run:
    run, figures = close(run, options)
    if options.as_json:
        sys.stdout.write(summary.as_json(figures or {"run": summary.facts(run)}))
    elif figures:
        summary.show(run, figures)
    else:
        summary.show_state(run)
    return run


@contextlib.contextmanager
def _stopping_at_once(again: Callable[[], str]) -> Iterator[None]:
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
            messages.print(printable(f"Stopped. Finished work is kept. To carry on: {again()}"))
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

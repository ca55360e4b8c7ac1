"""The Slurm back end: a job array whose tasks repeat the user's command, each as one shard.

The watcher keeps no state of its own. It finds its tasks by their job name and judges them by the rows on disk, so it
can be stopped and started again at any time, and needs no accounting database.
"""

import os
import re
import shlex
import shutil
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

from pipeline.batch.backends.plan import share
from pipeline.batch.backends.progress import Progress
from pipeline.batch.job import Job
from pipeline.batch.numbers import Numbers
from pipeline.batch.options import Options, with_flags
from pipeline.batch.storage import atomic
from pipeline.batch.storage.manifest import fingerprint
from pipeline.batch.storage.run import Run
from pipeline.batch.storage.store import Store
from pipeline.batch.storage.survey import Needs, survey
from pipeline.errors import HexdiveError, InputError
from pipeline.terminal import messages, printable

DEFAULT_TASKS = 16

_POLL_SECONDS = (0.5, 30.0)
_SILENCE_SECONDS = 600.0  # how long a controller may be away, as for a restart
_FRUITLESS_FAILURES = 2
_FRUITLESS_STOPS = 5
_ENDED = {
    "BOOT_FAIL", "CANCELLED", "COMPLETED", "DEADLINE", "FAILED", "NODE_FAIL", "OUT_OF_MEMORY", "PREEMPTED", "TIMEOUT",
}  # fmt: skip
_OURS = re.compile(r"(--(array|job-name|wrap|wait)(=.*)?|-[aJW].*)")


@dataclass(frozen=True)
class Task:
    job: int
    index: int
    state: str
    reason: str
    shards: int


def check_usable(options: Options) -> None:
    if not (shutil.which("sbatch") and shutil.which("squeue")):
        raise InputError(
            "--backend slurm needs sbatch and squeue. Run it on the cluster's login node, or install Slurm's commands "
            "(on Debian, the package slurm-client); nothing more is needed from pip."
        )
    if not options.command:
        raise InputError("the slurm back end needs Options.command: the command line that each task is to run")
    if taken := [word for word in _sbatch_options(options) if _OURS.fullmatch(word)]:
        raise InputError(f"--sbatch {taken[0]} cannot be passed on: hexdive sets it (see --tasks)")


def _sbatch_options(options: Options) -> list[str]:
    try:
        return [word for option in options.sbatch for word in shlex.split(option)]
    except ValueError as error:
        raise InputError(f"--sbatch cannot be split into words: {error}") from None


class Watcher:
    """Keeps a task in the queue for every shard that lacks rows, until none does."""

    def __init__(self, job: Job, options: Options, run: Run, wanted: Numbers) -> None:
        self._job, self._options, self._run, self._wanted = job, options, run, wanted
        self._store = Store(run)
        self._folder = run.path.resolve() / "work" / "slurm"
        self._name = f"hexdive-{fingerprint([str(self._folder), run.manifest.digest])[:10]}"
        self._started: set[tuple[int, int]] = set()
        self._submitted: dict[int, tuple[int, int, int]] = {}  # by shard: its job, what it lacked, its fruitless tries
        self._failed: dict[str, Numbers] = {}
        self._given_up: set[int] = set()

    def play_all(self) -> dict[str, Numbers]:
        """Returns the numbers that failed, by cause."""
        tasks, needs = self._queue(patience=0), self._survey()
        active = [task for task in tasks if task.state not in _ENDED]
        if active:
            messages.print(f"Slurm job {active[0].job} is already playing this run; watching it.")
        elif needs.rows or needs.repairs:
            self._job.prepare()  # so that nodes with this CPU find the kernels compiled
        else:
            return {}
        count = active[0].shards if active else min(self._options.tasks or DEFAULT_TASKS, len(self._wanted))
        shards = [share(self._wanted, index, count, self._run.layout.block) for index in range(count)]
        try:
            self._watch(shards, needs)
        except KeyboardInterrupt:
            messages.print(f"Slurm's tasks go on. To stop them too: scancel --name {self._name}")
            raise
        self._store.settle(everyone=True)
        return self._failed

    def _survey(self) -> Needs:
        return survey(self._store, self._wanted, self._job.limit, lambda _: None)

    def _watch(self, shards: list[Numbers], needs: Needs) -> None:
        total, started, repairs = len(self._wanted), time.monotonic(), needs.repairs
        with Progress(total, total - len(needs.rows), self._run.layout.unit, None, self._options.progress) as progress:
            while True:
                tasks = self._queue(_SILENCE_SECONDS)  # before the disk, so that an ended task's rows are seen
                active = {task.index: task for task in tasks if task.state not in _ENDED}
                self._hurry_requeued(list(active.values()))
                idle = [index for index in range(len(shards)) if index not in active and index not in self._given_up]
                lacking = self._lacking() | repairs
                if any(shards[index] & lacking for index in idle):
                    self._store.settle(everyone=True)
                    lacking = self._lacking() | repairs
                due = {index: owed for index in idle if (owed := shards[index] & lacking)}
                due = {index: owed for index, owed in due.items() if self._worth_trying(index, owed, tasks)}
                if due:
                    self._submit(due, len(shards))
                elif not active:
                    return
                repairs = Numbers()
                running = sum(task.state == "RUNNING" for task in active.values())
                progress.show(total - len(lacking), f"{running} tasks running, {len(active) - running} waiting")
                time.sleep(min(max((time.monotonic() - started) / 20, _POLL_SECONDS[0]), _POLL_SECONDS[1]))

    def _lacking(self) -> Numbers:
        """Footers tell what is missing, unless rows can be replaced or a file is damaged."""
        try:
            return self._survey().rows if self._run.layout.retry else self._wanted - self._run.stored()
        except InputError:
            return self._survey().rows

    def _worth_trying(self, index: int, owed: Numbers, tasks: list[Task]) -> bool:
        """Whether to submit a shard that has no task. One that keeps ending with no new row is given up."""
        if index not in self._submitted:
            return True
        job, lacked, fruitless = self._submitted[index]
        state = next((task.state for task in tasks if (task.job, task.index) == (job, index)), "ENDED")
        fruitless = fruitless + 1 if len(owed) >= lacked else 0
        self._submitted[index] = job, lacked, fruitless
        if fruitless < (_FRUITLESS_FAILURES if state == "FAILED" else _FRUITLESS_STOPS):
            messages.print(f"Task {job}_{index} ended early ({state}); submitting it again.")
            return True
        self._given_up.add(index)
        self._failed[f"task {job}_{index} ended as {state}; {self._last_words(job, index)}"] = owed
        return False

    def _last_words(self, job: int, index: int) -> str:
        log = self._folder / f"{job}_{index}.log"
        try:
            return f"{log} ends: {log.read_text(errors='replace').strip().splitlines()[-1].strip()}"
        except (OSError, IndexError):
            return f"it wrote nothing to {log}; is that folder on a disk that the nodes share?"

    def _submit(self, due: dict[int, Numbers], count: int) -> None:
        script = self._folder / f"task-of-{count}.sh"
        atomic.write(self._run.path, script, os.fsencode(self._script(count)))
        array = ",".join(f"{start}-{stop - 1}" for start, stop in Numbers.of(list(due)).ranges)
        log = f"{str(self._folder).replace('%', '%%')}/%A_%a.log"
        defaults = [f"--cpus-per-task={self._options.jobs or 1}", "--requeue", "--open-mode=append", f"--output={log}"]
        fixed = ["--parsable", f"--job-name={self._name}", f"--array={array}", str(script)]
        done = _call("sbatch", *defaults, *_sbatch_options(self._options), *fixed)
        if done.returncode or not (number := re.search(r"^[0-9]+", done.stdout, re.MULTILINE)):
            raise (HexdiveError if self._submitted else InputError)(f"sbatch refused the job: {done.stderr.strip()}")
        if not self._submitted:
            again = "You may log out: the same command picks the run up."
            messages.print(printable(f"Submitted Slurm job {number[0]}, with logs in {self._folder}. {again}"))
        for index, owed in due.items():
            self._submitted[index] = int(number[0]), len(owed), self._submitted.get(index, (0, 0, 0))[2]

    def _script(self, count: int) -> str:
        seed = () if self._job.seed is None else ("--seed", str(self._job.seed))
        program, *words = self._options.command
        # A script is run by this interpreter, which the nodes' PATH may not find.
        path = Path(program) if Path(program).is_file() else Path(sys.executable).with_name(program)
        command = with_flags(
            (sys.executable, str(path.absolute()), *words), *seed, "--out", str(self._folder.parents[1])
        )
        return (
            f"#!/bin/sh\ncd {shlex.quote(os.getcwd())} || exit 1\n"
            f'HEXDIVE_TASK="$SLURM_ARRAY_TASK_ID/{count}" exec {shlex.join(command)}\n'
        )

    def _queue(self, patience: float) -> list[Task]:
        give_up = time.monotonic() + patience
        asked = ("--noheader", "--array", "--all", "--states=all", f"--name={self._name}", "--format=%F|%K|%T|%r|%o")
        while (done := _call("squeue", *asked)).returncode:
            if time.monotonic() >= give_up:
                raise HexdiveError(f"squeue failed: {done.stderr.strip()}")
            time.sleep(_POLL_SECONDS[1])
        lines = re.findall(r"^(\d+)\|(\d+)\|(\w+)\|([^|]*)\|.*task-of-(\d+)\.sh\s*$", done.stdout, re.MULTILINE)
        return [Task(int(job), int(index), state, reason, int(count)) for job, index, state, reason, count in lines]

    def _hurry_requeued(self, tasks: list[Task]) -> None:
        """Slurm holds a requeued task back for two minutes."""
        for task in tasks:
            if task.state != "PENDING":
                self._started.add((task.job, task.index))
            elif task.reason == "BeginTime" and (task.job, task.index) in self._started and shutil.which("scontrol"):
                _call("scontrol", "update", f"JobId={task.job}_{task.index}", "StartTime=now")


def _call(*command: str) -> subprocess.CompletedProcess[str]:
    # The user's defaults for squeue could hide our tasks.
    env = {name: value for name, value in os.environ.items() if not name.startswith("SQUEUE_")}
    return subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True, errors="replace", env=env)

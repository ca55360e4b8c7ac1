"""Worker processes that can be killed one at a time, and that leave nothing behind.

They are started by joblib's loky, each with a pipe of its own. In a shared pool, one death would abort every worker's
chunk and hide whose fault it was.
"""

import contextlib
import logging
import os
import queue
import re
import signal
import sys
import threading
import time
import uuid
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, TypeVar

from pipeline.batch.backends.plan import ATTEMPTS
from pipeline.batch.storage.tables import skip_pandas
from pipeline.errors import HexdiveError

TAG = "HEXDIVE_WORKER"  # inherited, so that a worker's descendants can be found after it has died

_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "NUMBA_NUM_THREADS"), "1")
_process_table = threading.Lock()  # multiprocessing's record of its children is not safe across threads

T = TypeVar("T")
R = TypeVar("R")


class WorkerDied(HexdiveError):
    pass


def usable_cpus() -> int:
    """The CPUs that this process may use, by its affinity, its cgroup and its Slurm allocation."""
    import joblib

    def slurm(name: str) -> int:
        number = re.match(r"[0-9]+", os.environ.get(f"SLURM_{name}", ""))
        return int(number[0]) if number else 0

    cpus = int(joblib.cpu_count())
    # Under srun with no --cpus-per-task, a task has one CPU, whatever the node's other tasks have.
    allotted = slurm("CPUS_PER_TASK") or (1 if slurm("STEP_NUM_TASKS") > 1 else slurm("CPUS_ON_NODE"))
    return min(cpus, allotted or cpus)


def new_tag() -> str:
    """A tag within this process's own, if it is a worker itself."""
    return f"{os.environ.get(TAG, '')}{uuid.uuid4().hex[:12]}/"


def kill_tagged(tag: str) -> None:
    """Kill every other process whose tag starts with this one."""
    import psutil

    for _ in range(20):  # again, in case one of them was starting another
        found = []
        for process in psutil.process_iter():
            with contextlib.suppress(psutil.Error, OSError):
                if process.pid != os.getpid() and process.environ().get(TAG, "").startswith(tag):
                    found.append(process)
                    process.kill()
        if not found:
            return
        time.sleep(0.01)


def become_worker(parent: int) -> None:
    """Leave Ctrl-C and messages to the parent, and die with it."""

    def watch() -> None:
        import psutil

        with contextlib.suppress(psutil.Error):
            process = psutil.Process(parent)
            while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                time.sleep(0.2)
        _leave()

    with contextlib.suppress(ValueError):  # not the main thread
        signal.signal(signal.SIGINT, signal.SIG_IGN)
    logging.getLogger("hexdive.compile").disabled = True
    threading.Thread(target=watch, daemon=True).start()


def _leave() -> None:
    kill_tagged(os.environ[TAG])
    os._exit(0)


def _serve(pipe: Any, parent: int) -> None:
    from joblib.externals.loky.backend.reduction import dumps, loads

    become_worker(parent)
    signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGINT])
    skip_pandas()
    with contextlib.suppress(EOFError, OSError):
        while True:
            request = pipe.recv_bytes()
            try:
                function, args = loads(request)
                reply = dumps((function(*args), None))
            except Exception as error:
                try:
                    loads(reply := dumps((None, error)))
                except Exception:
                    reply = dumps((None, RuntimeError(f"{type(error).__name__}: {error}")))
            sys.stdout.flush()
            pipe.send_bytes(reply)
    _leave()


class Worker:
    """One process, started when first called and again after it dies. One thread calls it; any may close it."""

    def __init__(self, tag: str) -> None:
        self._tag = f"{tag}{uuid.uuid4().hex[:8]}/"
        self._process: Any = None
        self._pipe: Any = None
        self._closed = False
        self.used = False

    @property
    def running(self) -> bool:
        return self._process is not None

    def call(self, function: Callable[..., R], *args: Any) -> R:
        from joblib.externals.loky.backend.reduction import dumps, loads

        request = dumps((function, args))
        self._start()
        try:
            self._pipe.send_bytes(request)
            reply = self._pipe.recv_bytes()
        except (EOFError, OSError):
            self._pipe.close()
            status = self._reap()
            if not self._closed:
                kill_tagged(self._tag)
            cause = signal.strsignal(-status) if status and status < 0 else f"exit status {status}"
            raise WorkerDied(f"the worker died ({cause})") from None
        result, error = loads(reply)
        if error is not None:
            raise error
        return result

    def _start(self) -> None:
        import multiprocessing.resource_tracker

        from joblib.externals.loky.backend import get_context, resource_tracker

        with _process_table:
            if self._closed:
                raise WorkerDied("the worker was stopped")
            if self._process is not None:
                return
            # A Ctrl-C must not reach the child before it can ignore it. Starting a tracker would lift the mask.
            resource_tracker.ensure_running()
            multiprocessing.resource_tracker.ensure_running()
            mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
            context = get_context("loky")
            self._pipe, theirs = context.Pipe()
            self.used = True
            try:
                process = context.Process(target=_serve, args=(theirs, os.getpid()), env=_ONE_THREAD | {TAG: self._tag})
                process.start()
                self._process = process
            except BrokenPipeError:
                raise WorkerDied("the worker died as it started") from None
            finally:
                theirs.close()
                signal.pthread_sigmask(signal.SIG_SETMASK, mask)

    def _reap(self) -> int | None:
        with _process_table:
            process, self._process = self._process, None
            if process is None:
                return None
            if process.exitcode is None:
                os.kill(process.pid, signal.SIGKILL)
            process.join()
            return process.exitcode

    def close(self) -> None:
        self._closed = True
        self._reap()


class Workers:
    """A set of workers, all of which are killed with their descendants when the `with` block ends."""

    def __init__(self, jobs: int | None = None) -> None:
        self._jobs, self._tag, self._closed = jobs, new_tag(), False
        self._all: list[Worker] = []
        self._idle: queue.LifoQueue[Worker] = queue.LifoQueue()

    def __enter__(self) -> "Workers":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._closed = True
        for worker in self._all:
            worker.close()
        if any(worker.used for worker in self._all):
            kill_tagged(self._tag)

    def hire(self) -> Worker:
        worker = Worker(self._tag)
        self._all.append(worker)
        if self._closed:
            worker.close()
        return worker

    def map(self, function: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
        """`function` of each item, in order. An item whose worker is killed is tried again."""
        jobs = self._jobs or usable_cpus()
        while len(self._all) < jobs:
            self._idle.put(self.hire())
        threads = ThreadPoolExecutor(jobs)
        ahead: deque[Future[R]] = deque()
        try:
            for item in items:
                ahead.append(threads.submit(self._apply, function, item))
                if len(ahead) >= 4 * jobs:
                    yield ahead.popleft().result()
            while ahead:
                yield ahead.popleft().result()
        finally:
            threads.shutdown(wait=False, cancel_futures=True)

    def _apply(self, function: Callable[[T], R], item: T) -> R:
        worker = self._idle.get()
        try:
            for _ in range(ATTEMPTS - 1):
                with contextlib.suppress(WorkerDied):
                    return worker.call(function, item)
            return worker.call(function, item)
        finally:
            self._idle.put(worker)


def parallel_map(function: Callable[[T], R], items: Iterable[T], jobs: int | None = None) -> Iterator[R]:
    """`Workers.map` on workers that last as long as the iteration."""
    with Workers(jobs) as workers:
        yield from workers.map(function, items)

import os
import signal

import psutil
import pytest

from pipeline.batch.backends.workers import Workers, usable_cpus


def test_map_keeps_order_outlives_a_kill_and_passes_errors_on(tmp_path):
    def square(number):
        if number == 3 and not (tmp_path / "killed").exists():
            (tmp_path / "killed").touch()
            os.kill(os.getpid(), signal.SIGKILL)
        return number * number, os.getpid()

    with Workers(2) as workers:
        squares, pids = zip(*workers.map(square, range(20)), strict=True)
        with pytest.raises(ZeroDivisionError):
            list(workers.map(lambda number: 1 / number, [0]))
    assert squares == tuple(number * number for number in range(20))
    assert not any(map(psutil.pid_exists, pids))


@pytest.mark.parametrize("given", [{"CPUS_PER_TASK": 1}, {"CPUS_ON_NODE": 1}, {"CPUS_ON_NODE": 8, "STEP_NUM_TASKS": 8}])
def test_a_slurm_allocation_bounds_the_cpus(monkeypatch, given):
    for name, value in given.items():
        monkeypatch.setenv(f"SLURM_{name}", str(value))
    assert usable_cpus() == 1

import json
import os
import signal
import socket
import sys

import pyarrow.parquet as pq
import pytest

from pipeline.batch import Options, run_batch
from pipeline.errors import InputError
from tests.games.toy.driver import assert_whole, wait_for
from tests.games.toy.job import Toy

DASK = ("--backend", "dask")
QUIET = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")


def test_a_killed_worker_of_a_real_cluster_costs_no_game(toy):
    cli, contact = (sys.executable, "-m", "dask"), toy.folder / "scheduler.json"
    toy.spawn(*cli, "scheduler", *QUIET, "--port", 0, "--scheduler-file", contact)
    address = json.loads(wait_for(lambda: contact.exists() and contact.read_text()))["address"]
    workers = [toy.spawn(*cli, "worker", address, *QUIET, "--nthreads", 1, "--no-nanny") for _ in range(2)]
    run = toy.start(*DASK, "--scheduler", address, games=600, pause=0.01)
    wait_for(lambda: len(toy.players()) == 2)
    workers[0].kill()
    toy.finish(run)
    assert_whole(toy.out, 600)
    assert set(pq.read_table(toy.out / "games")["pid"].to_pylist()) <= {worker.pid for worker in workers}


def test_a_local_cluster_replaces_its_worker_and_stops_on_ctrl_c(toy):
    run = toy.start(*DASK, "-j", 1, games=200, pause=0.01, hangs=[150], child=True)
    (worker,) = wait_for(toy.players)
    assert worker != run.pid
    os.kill(worker, signal.SIGKILL)
    wait_for((toy.trace / "hanging").exists)
    os.killpg(run.pid, signal.SIGINT)
    toy.finish(run, 130)
    toy.assert_nothing_left()
    assert toy.stored() > 0
    assert "Warning" not in toy.run(*DASK, "-j", 1, games=200)
    assert_whole(toy.out, 200)
    toy.assert_nothing_left()


def test_without_dask_the_message_says_what_to_install(tmp_path, monkeypatch):
    monkeypatch.delitem(sys.modules, "pipeline.batch.backends.dask", raising=False)
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(InputError, match=r"pip install 'dask\[distributed\]'"):
        run_batch(Toy(), Options(out=tmp_path / "run", backend="dask"))
    assert not (tmp_path / "run").exists()


def test_a_scheduler_that_cannot_be_reached_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr("pipeline.batch.backends.dask._CONNECT_SECONDS", 0.2)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{deaf.getsockname()[1]}"
        with pytest.raises(InputError, match=f"--scheduler {address} cannot be reached"):
            run_batch(Toy(), Options(out=tmp_path, backend="dask", scheduler=address))

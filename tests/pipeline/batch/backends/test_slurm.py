import signal
import subprocess

import pytest

from tests.games.toy.driver import COMMAND, assert_whole, wait_for
from tests.one_node_slurm import slurm  # noqa: F401

SLURM = ("--backend", "slurm")


@pytest.fixture
def cluster(toy, slurm):  # noqa: F811
    toy.env |= slurm
    return lambda *command: subprocess.run(command, env=toy.env, capture_output=True, text=True, check=True).stdout


def running(cluster):
    return cluster("squeue", "--noheader", "--array", "--states=running", "--format=%i").split()


def test_cancelled_and_requeued_tasks_are_played_again_after_a_log_out(toy, cluster):
    flags = (*SLURM, "--tasks", 2, "--partition", "other", "--walltime", "10", "--sbatch=--comment='a b'")
    watcher = toy.start(*flags, games=1600, pause=0.01)
    wait_for(lambda: len(toy.players()) == 2)
    assert cluster("squeue", "--noheader", "--format=%P|%l|%k").splitlines() == ["other|10:00|a b"] * 2
    watcher.send_signal(signal.SIGHUP)
    assert "scancel --name hexdive-" in toy.finish(watcher, 128 + signal.SIGHUP)

    watcher = toy.start(*flags, games=1600, pause=0.01)
    assert "already playing" in watcher.stderr.readline()
    cancelled, requeued = running(cluster)
    cluster("scancel", cancelled)
    wait_for(lambda: len(toy.players()) == 3)
    cluster("scontrol", "requeue", requeued)
    assert "1600 toy games" in toy.finish(watcher)
    assert len(toy.players()) == 4
    assert_whole(toy.out, 1600)
    toy.assert_nothing_left()


def test_a_task_that_always_fails_is_given_up_and_named(toy, cluster):
    said = toy.run(*SLURM, "--tasks", 1, "-j", 2, "--sbatch=--comment=doomed", raises=[41], status=1)
    assert "games 41: task" in said
    assert "a toy fault" in said
    assert toy.stored() == 99
    failed = cluster("squeue", "--noheader", "--states=failed", "--format=%k|%c").splitlines()
    assert {job for job in failed if job.startswith("doomed")} == {"doomed|2"}  # other tests' jobs are listed too


def test_a_script_of_ones_own_takes_its_shard_from_slurm(toy, cluster):
    command = f"{' '.join(COMMAND)} --seed 1 --out '{toy.out}' --shard slurm"
    cluster("sbatch", "--array=3-5:2", f"--chdir={toy.folder}", f"--wrap={command}")
    wait_for(lambda: not cluster("squeue", "--noheader"))
    assert_whole(toy.out, 100)


def test_sbatch_s_refusal_is_passed_on(toy, cluster):
    assert "nvalid partition" in toy.run(*SLURM, "--partition", "absent", status=2)


def test_without_slurm_the_message_says_what_to_install(toy):
    toy.env["PATH"] = str(toy.folder)
    assert "slurm-client" in toy.run(*SLURM, status=2)
    assert not toy.out.exists()

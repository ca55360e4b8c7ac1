import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

ROOT = Path(__file__).parent.parent
SHARED_DATA = ROOT.parent / "shared" / "data"

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if {"slurm", "chromium", "firefox"} & set(item.fixturenames):
            item.add_marker("extended")


@pytest.fixture(scope="session", autouse=True)
def children_hear_signals():
    """Under nohup or `&`, commands would inherit an ignored signal. A caught one goes back to its default in them."""
    for number in (signal.SIGHUP, signal.SIGINT):
        if signal.getsignal(number) == signal.SIG_IGN:
            signal.signal(number, lambda *_: None)


@pytest.fixture(scope="session")
def shared_data():
    if not SHARED_DATA.is_dir():
        pytest.skip("the reference data in ../shared/data is absent")
    return SHARED_DATA


@pytest.fixture
def cli(tmp_path):
    """Run an installed command in a scratch folder, and check its exit status and that it shows no traceback."""

    def run(script, *args, status=0, stdin="", env=None):
        done = subprocess.run(
            [Path(sys.executable).parent / script, *map(str, args)],
            cwd=tmp_path,
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            env={**os.environ, **(env or {})},
            timeout=900,
        )
        assert done.returncode == status, done.stdout + done.stderr
        assert "Traceback (most recent call last)" not in done.stderr
        return done

    return run

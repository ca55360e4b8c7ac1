"""Checking a run or a file of any game."""

from pathlib import Path

from pipeline import textfile
from pipeline.batch import Run
from pipeline.batch.storage.check import check_storage
from pipeline.batch.storage.manifest import Damaged
from pipeline.errors import InputError
from pipeline.games import Fault, all_games, game_named


def check(path: Path, fault: Fault) -> str:
    """Report each fault of a run or a file, and say what was checked."""
    try:
        return _check_run(Run(path), fault) if path.is_dir() else _check_file(path, fault)
    except Damaged as damage:
        fault(str(damage))
        return ""


def check_games(run: Run, fault: Fault) -> str:
    """Judge a run's rows by the rules of its game."""
    checks = game_named(run.game).checks()
    return checks.checked(run, checks.check_rows(run, run.done, fault)) if run.done else f"0 {run.layout.unit}"


def _check_run(run: Run, fault: Fault) -> str:
    if not check_storage(run, fault):
        return ""
    checked = check_games(run, fault)
    return checked if run.finished else f"{checked}; the run is unfinished, lacking {run.layout.unit} {run.missing}"


def _check_file(path: Path, fault: Fault) -> str:
    text = textfile.read_opening(path)
    for game in all_games():
        if game.checks().recognises(text):
            return game.checks().check_file(path, fault)
    raise InputError("is not a proof, replay or log that hexdive knows", path)

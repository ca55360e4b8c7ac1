"""`hexdive check`"""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated

import typer

from jobs import shell
from pipeline import textfile
from pipeline.batch import Run, hooks
from pipeline.batch.manifest import Damaged
from pipeline.batch.tables import skip_pandas
from pipeline.batch.verify import verify
from pipeline.errors import InputError
from pipeline.terminal import messages, printable, results

_FAULTS_SHOWN = 50

app = shell.new_app()


@app.command()
def check(
    paths: Annotated[list[Path], typer.Argument(metavar="RUN|FILE...", help="Runs, proofs, replays or logs.")],
) -> None:
    """Verify stored games and proofs from the rules alone."""
    skip_pandas()
    raise typer.Exit(max([_check(path) for path in paths]))


def _check(path: Path) -> int:
    """Print the verdict on one run or file, and return its exit status."""
    faults = 0

    def fault(text: str) -> None:
        nonlocal faults
        faults += 1
        if faults <= _FAULTS_SHOWN:
            results.print(printable(text if text.startswith(str(path)) else f"{path}: {text}"))

    try:
        checked = _check_run(path, fault) if path.is_dir() else _check_file(path, fault)
    except Damaged as damage:
        fault(str(damage))
        checked = ""
    except InputError as error:
        messages.print(printable(f"error: {error}"))
        return error.status
    verdict = f"FAILED with {faults:,} fault{'s' * (faults > 1)}" if faults else "ok"
    results.print(printable(f"{path}: {verdict}; checked {checked}" if checked else f"{path}: {verdict}"))
    return 1 if faults else 0


def _check_run(path: Path, fault: Callable[[str], None]) -> str:
    run = Run(path)
    if not verify(run, fault):
        return ""
    checked = hooks.hook(run.game, "check").check_run(run, fault)
    return checked if run.finished else f"{checked}; the run is unfinished, lacking {run.layout.unit} {run.missing}"


def _check_file(path: Path, fault: Callable[[str], None]) -> str:
    text = textfile.read_opening(path)
    for game in hooks.games():
        checker = hooks.hook(game, "check")
        if hasattr(checker, "recognises") and checker.recognises(text):
            return checker.check_file(path, fault)
    raise InputError("is not a proof, replay or log that hexdive knows", path)

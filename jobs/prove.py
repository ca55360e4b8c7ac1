"""`hexdive prove`"""

from pathlib import Path
from typing import Annotated, cast

import typer

from jobs import shell
from jobs.batch_options import batch_command, run_and_summarise
from pipeline.batch import Options
from pipeline.errors import InputError
from pipeline.hex.diagram import Side
from pipeline.terminal import messages, printable

_ERRORS_SHOWN = 200

app = shell.new_app()


@app.command()
@batch_command
def prove(
    files: Annotated[
        list[Path] | None,
        typer.Argument(metavar="[FILE]...", help=".hdg files or puzzle data. [default: the shipped templates]"),
    ] = None,
    time: Annotated[float, typer.Option(metavar="S", help="CPU seconds of search for each diagram.")] = 60.0,
    memory: Annotated[int, typer.Option(metavar="MB", help="The most that one search may take.")] = 2048,
    to_move: Annotated[
        str | None,
        typer.Option(metavar="blue|red", help="With red, list the winning moves. [default: blue, or as a puzzle says]"),
    ] = None,
    minimal: Annotated[bool, typer.Option("--minimal", help="List the cells that a template can do without.")] = False,
    *,
    batch: Options,
) -> None:
    """Prove or refute Hex templates, and store a checked proof of each verdict."""
    from pipeline.hex.job import ProveJob, read_inputs
    from pipeline.hex.prover import Settings

    settings = Settings(time, memory, cast(Side | None, to_move and to_move.lower()), minimal)
    inputs = read_inputs(files or [])
    for note in inputs.skipped:
        messages.print(printable(note))
    for error in inputs.errors[:_ERRORS_SHOWN]:
        messages.print(printable(f"error: {error}"))
    if len(inputs.errors) > _ERRORS_SHOWN:
        messages.print(f"and {len(inputs.errors) - _ERRORS_SHOWN:,} more errors")
    if inputs.files:
        run_and_summarise(ProveJob(inputs, settings), batch)
    elif not inputs.errors:
        raise InputError("every puzzle was skipped, so there is nothing to prove")
    if inputs.errors:
        raise typer.Exit(InputError.status)

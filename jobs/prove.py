"""`hexdive prove`"""

from pathlib import Path
from typing import Annotated

import typer

from jobs import shell
from jobs.batch_options import batch_command, carry_out
from pipeline.batch import Options
from pipeline.hex.runs.request import ProveRequest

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
    carry_out(ProveRequest(tuple(map(str, files or ())), time, memory, to_move, minimal), batch)

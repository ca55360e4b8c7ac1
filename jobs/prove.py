"""`hexdive prove`"""

from typing import Annotated

import typer

from jobs import shell
from jobs.batch_options import batch_command, carry_out
from pipeline.batch import Options
from pipeline.hex.runs.request import ProveRequest

app = shell.new_app()

Time = Annotated[float, typer.Option(metavar="S", help="CPU seconds of search for each diagram.")]
Memory = Annotated[int, shell.count(metavar="MB", help="The most that one search may take.")]
Move = Annotated[int | None, shell.count(help="Take each game after this many moves. [default: where it stands]")]


@app.command()
@batch_command
def prove(
    files: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[FILE|LINK]...",
            help=".hdg, HexWiki markup, puzzle data, or a position as for solve. [default: the shipped templates]",
        ),
    ] = None,
    time: Time = 60.0,
    memory: Memory = 2048,
    to_move: Annotated[
        str | None,
        typer.Option(metavar="blue|red", help="With red, list the winning moves. [default: blue, or as the file says]"),
    ] = None,
    minimal: Annotated[bool, typer.Option("--minimal", help="List the cells that a template can do without.")] = False,
    shrink: Annotated[bool, typer.Option("--shrink", help="Find a minimal template inside each valid one.")] = False,
    intrusions: Annotated[bool, typer.Option("--intrusions", help="Give Red's answer to each Blue move.")] = False,
    move: Move = None,
    *,
    batch: Options,
) -> None:
    """Prove or refute Hex templates, and store a checked proof of each verdict."""
    carry_out(ProveRequest(tuple(files or ()), time, memory, to_move, minimal, shrink, intrusions, move), batch)

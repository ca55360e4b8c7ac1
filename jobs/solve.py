"""`hexdive solve`"""

from typing import Annotated

import typer

from jobs import shell
from jobs.batch_options import batch_command, carry_out
from jobs.prove import Memory, Move, Time
from pipeline.batch import Options
from pipeline.hex.runs.request import SolveRequest

app = shell.new_app()


@app.command()
@batch_command
def solve(
    files: Annotated[
        list[str],
        typer.Argument(metavar="FILE|LINK...", help="SGF, .hsgf, HexWiki markup, or a HexWorld or trmph link."),
    ],
    all_moves: Annotated[bool, typer.Option("--all-moves", help="List every winning move.")] = False,
    move: Move = None,
    to_move: Annotated[
        str | None, typer.Option(metavar="black|white", help="Who moves. [default: as the file says]")
    ] = None,
    time: Time = 60.0,
    memory: Memory = 2048,
    *,
    batch: Options,
) -> None:
    """Say who wins Hex positions and with which move, and store a checked proof of each."""
    carry_out(SolveRequest(tuple(files), time, memory, to_move, all_moves, move), batch)

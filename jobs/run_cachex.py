"""`run-cachex`: a Cachex tournament."""

from typing import Annotated

import typer

from jobs import shell
from jobs.batch_options import batch_command, carry_out
from pipeline.batch import Options
from pipeline.cachex.runs.request import CachexRequest

app = shell.new_app(add_completion=True)


@app.command(no_args_is_help=True)
@batch_command
def run_cachex(
    agents: Annotated[list[str], typer.Argument(metavar="AGENT...", help="Two or more.", show_default=False)],
    size: Annotated[
        list[int] | None, typer.Option(metavar="N", help="Board size, 3 to 15; repeat it for several. [default: 8]")
    ] = None,
    games: Annotated[
        int | None, shell.count(help="For each pairing and size. [default: 100; 100000 with --sprt]")
    ] = None,
    seed: Annotated[int | None, typer.Option(metavar="N", help="[default: that of --out, or a new one]")] = None,
    time: Annotated[
        float | None, typer.Option(metavar="S", help="CPU seconds a player a game; 0 for no limit. [default: n*n]")
    ] = None,
    space: Annotated[float, typer.Option(metavar="MB", help="Memory for an outside agent; 0 for no limit.")] = 100,
    gauntlet: Annotated[bool, typer.Option("--gauntlet", help="Only the first agent meets all the others.")] = False,
    sprt: Annotated[
        tuple[float, float] | None,
        typer.Option(metavar="ELO0 ELO1", help="Stop once it is clear which of these is the first agent's lead."),
    ] = None,
    opening: Annotated[
        int, typer.Option(metavar="N", help="Random moves, 0 to 4, that start a game of two built-in agents.")
    ] = 2,
    no_openings: Annotated[bool, typer.Option("--no-openings", help="The same as --opening 0.")] = False,
    *,
    batch: Options,
) -> None:
    """Play a Cachex tournament, in pairs of games with colours swapped, and rate the agents.

    An AGENT is random, greedy, shallow, classic or engine, or else a course agent: a package, a dotted module or a
    path, with an optional :ClassName. Options follow commas:

    \b
      engine,nodes=20000    engine,time=6.4    classic,depth=2,weights=w.json
      teams/a/bot,name=team-a,python=old/bin/python

    Outside agents run with your rights. The limits contain mistakes; they are no sandbox against malice.
    """
    sizes = tuple(size) if size else None
    carry_out(
        CachexRequest(tuple(agents), sizes, games, seed, time, space, gauntlet, sprt, opening, no_openings), batch
    )


def main() -> None:
    shell.run(app)


if __name__ == "__main__":
    main()

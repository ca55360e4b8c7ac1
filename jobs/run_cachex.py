"""`run-cachex`: a Cachex tournament."""

from typing import Annotated

import typer

from jobs import shell
from jobs.batch_options import batch_command, run_and_summarise
from pipeline.batch import Options, choose_seed
from pipeline.errors import InputError
from pipeline.terminal import messages, printable

app = shell.new_app()

_GAMES, _SPRT_GAMES = 100, 100_000


@app.command(no_args_is_help=True)
@batch_command
def run_cachex(
    agents: Annotated[list[str], typer.Argument(metavar="AGENT...", help="Two or more.", show_default=False)],
    size: Annotated[
        list[int] | None, typer.Option(metavar="N", help="Board size, 3 to 15; repeat it for several. [default: 8]")
    ] = None,
    games: Annotated[
        int | None, typer.Option(metavar="N", help="For each pairing and size. [default: 100; 100000 with --sprt]")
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
    from pipeline.cachex.tournament import Settings, Tournament

    games = games if games is not None else _SPRT_GAMES if sprt else _GAMES
    settings = Settings(tuple(size or [8]), games, time, space, 0 if no_openings else opening, gauntlet, sprt)
    job = Tournament(agents, settings)
    job.seed = choose_seed(seed, batch)
    job.join(batch)
    if settings.games != games:
        messages.print(f"Games come in pairs, so each pairing plays {settings.games} on each size.")
    for absence in job.absences():
        messages.print(printable(f"warning: {absence}"))
    run_and_summarise(job, batch)
    if job.absent:
        raise InputError(f"played without {', '.join(job.absent)}, which cannot be imported")


def main() -> None:
    shell.run(app)


if __name__ == "__main__":
    main()

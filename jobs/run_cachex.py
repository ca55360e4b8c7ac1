"""`run-cachex`: a Cachex tournament."""

import json
from pathlib import Path
from typing import Annotated, Any

import typer

from jobs import shell
from jobs.batch_options import batch_command, carry_out
from pipeline.batch import Options
from pipeline.cachex.runs.request import CachexRequest
from pipeline.errors import InputError

app = shell.new_app(add_completion=True)


@app.command(no_args_is_help=True)
@batch_command
def run_cachex(
    agents: Annotated[
        list[str] | None, typer.Argument(metavar="AGENT...", help="Two or more in all.", show_default=False)
    ] = None,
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
        int | None,
        typer.Option(metavar="N", help="Random moves, 0 to 4, that start a game of two built-in agents. [default: 2]"),
    ] = None,
    no_openings: Annotated[bool, typer.Option("--no-openings", help="The same as --opening 0.")] = False,
    force_openings: Annotated[
        bool, typer.Option("--force-openings", help="Give outside agents the opening too, through turn().")
    ] = False,
    roster: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A CSV of agents, with the columns name, path and any options.")
    ] = None,
    python: Annotated[
        str | None, typer.Option(metavar="PATH", help="The interpreter for outside agents. [default: ours]")
    ] = None,
    panel: Annotated[
        list[str] | None, typer.Option(metavar="AGENT", help="The others meet only these; repeat it for several.")
    ] = None,
    swiss: Annotated[int | None, shell.count(metavar="ROUNDS", help="Each round pairs agents of like score.")] = None,
    anchor: Annotated[str | None, typer.Option(metavar="NAME=ELO", help="Fix one agent's rating.")] = None,
    update: Annotated[
        bool, typer.Option("--update", help="Take changed or withdrawn agents into the run in --out.")
    ] = False,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Play nothing; list the agents found, the games and their cost.")
    ] = False,
    *,
    batch: Options,
) -> None:
    """Play a Cachex tournament, in pairs of games with colours swapped, and rate the agents.

    An AGENT is random, greedy, shallow, classic or engine; a team's folder, .zip or .tar.gz; or a course agent's
    package, dotted module or path, with an optional :ClassName. Options follow commas:

    \b
      engine,nodes=2e4    engine,time=6.4    greedy,noise=0.2    classic,depth=2,weights=w.json
      team.zip,package=final    teams/a/bot,name=team-a,python=old/bin/python,depth=3

    Outside agents run with your rights. The limits contain mistakes; they are no sandbox against malice.
    """
    flags = {name: value for name, value in locals().items() if name != "batch"}
    flags |= {"agents": agents or (), "size": size or None, "panel": panel or None}
    request = CachexRequest(**flags)
    if dry_run:
        _show_plan(request.preview(batch), batch)
    else:
        carry_out(request, batch)


def _show_plan(plan: dict[str, Any], options: Options) -> None:
    from pipeline.cachex.runs.preview import show

    if options.as_json:
        print(json.dumps(plan, indent=2))
    else:
        show(plan)
    if broken := [entry["agent"] for entry in plan["agents"] if not entry["imports"]]:
        raise InputError(f"{', '.join(broken)} cannot be imported")


def main() -> None:
    shell.run(app)


if __name__ == "__main__":
    main()

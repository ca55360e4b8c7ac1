"""`run-dive`"""

from typing import Annotated

import typer

from jobs import shell
from jobs.batch_options import batch_command, carry_out
from pipeline.batch import Options
from pipeline.dive.runs.request import DiveRequest

app = shell.new_app(add_completion=True)


@app.command()
@batch_command
def run_dive(
    ngames: Annotated[
        int | None, shell.count("-n", "--ngames", help="Games to finish. [default: 100, or no limit with --until]")
    ] = None,
    seed: Annotated[
        int | None, typer.Option("-s", "--seed", metavar="N", help="The random seed. [default: chosen and printed]")
    ] = None,
    depth: Annotated[int, typer.Option("-d", "--depth", metavar="D", help="Search at least this many spawns.")] = 0,
    verbose: Annotated[bool, typer.Option("-v", "--verbose", help="Draw the board after every move.")] = False,
    reset: Annotated[bool, typer.Option("-r", "--reset", help="Abandon poor games, and do not count them.")] = False,
    goal: Annotated[
        int | None, shell.count(metavar="SCORE", help="Hunt for games of this score. [default: 1e6 with --reset]")
    ] = None,
    policy: Annotated[
        str,
        typer.Option(
            metavar="NAME|FILE",
            help="learned, learned-1, classic, random, mine.py or weights; parameters as in classic,empty=100.",
        ),
    ] = "learned",
    rules: Annotated[str, typer.Option(metavar="NAME", help="web or diveai.")] = "web",
    schedule: Annotated[
        str | None, typer.Option(metavar="STEPS", help="Depth by score, as 0,6500:1,250000:2. [default: the policy's]")
    ] = None,
    replay_above: Annotated[
        int, shell.count(metavar="SCORE", help="Store the moves of games above this, and of the ten best.")
    ] = 5_000_000,
    until: Annotated[
        int | None, shell.count(metavar="SCORE", help="Stop at the lowest-numbered game that reaches this.")
    ] = None,
    start: Annotated[
        str | None,
        typer.Option(
            metavar="FILE", help="Begin every game from a position, or from a replay's move, as in best.txt,move=120."
        ),
    ] = None,
    *,
    batch: Options,
) -> None:
    """Play a batch of DIVE games. The same command again carries on, and a higher --ngames adds to the run."""
    flags = (ngames, seed, depth, verbose, reset, policy, rules, schedule, replay_above, until, start, goal)
    carry_out(DiveRequest(*flags), batch)


def main() -> None:
    shell.run(app)


if __name__ == "__main__":
    main()

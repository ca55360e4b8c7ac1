"""`hexdive replay`"""

import importlib.util
from pathlib import Path
from typing import Annotated

import typer

from jobs import shell
from pipeline import textfile
from pipeline.batch import Run, hooks
from pipeline.batch.tables import skip_pandas
from pipeline.errors import InputError

MAX_DELAY = 3600

app = shell.new_app()


@app.command()
def replay(
    source: Annotated[Path, typer.Argument(metavar="RUN|FILE", help="A run, a DIVE replay or a Cachex log.")],
    game: Annotated[int | None, typer.Option(metavar="N", help="Which game of a run. [default: its best]")] = None,
    delay: Annotated[float, typer.Option(metavar="SECONDS", help="The pause between moves.")] = 0.4,
    export: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write the game instead: a viewer if FILE.html, else text.")
    ] = None,
    analyse: Annotated[bool, typer.Option("--analyse", help="Cachex: show the engine's view of each turn.")] = False,
) -> None:
    """Watch a game of DIVE or Cachex."""
    if not 0 <= delay <= MAX_DELAY:
        raise InputError(f"--delay must be from 0 to {MAX_DELAY} seconds, not {delay}")
    if export is not None and analyse:
        raise InputError("--analyse prints in the terminal, so it cannot be used with --export")
    if export is not None and export.resolve() == source.resolve():
        raise InputError("--export would overwrite the game that it reads", export)
    shell.stop_at_once_on_ctrl_c()
    skip_pandas()
    name = _game_of(source)
    if export is not None and export.suffix.lower() in (".html", ".htm"):
        from pipeline.report.viewer import export_viewer

        export_viewer(name, source, game=game, out=export)
    else:
        hooks.hook(name, "replay").replay(source, game=game, delay=delay, export=export, analyse=analyse)


def _game_of(source: Path) -> str:
    replayable = [game for game in hooks.games() if importlib.util.find_spec(f"pipeline.{game}.replay")]
    if source.is_dir():
        if (game := Run(source).game) not in replayable:
            raise InputError(f"is a {game} run, which has no games to replay; try hexdive report", source)
        return game
    text = textfile.read_opening(source)
    for game in replayable:
        if hooks.hook(game, "replay").recognises(text):
            return game
    raise InputError("is neither a DIVE replay, with one whole number a line, nor a Cachex log", source, 1)

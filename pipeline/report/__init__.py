"""Self-contained HTML pages: `write_report` for runs, and `viewer.export_viewer` for one game."""

import os
from collections.abc import Sequence
from pathlib import Path

from pipeline.games import game_named

__all__ = ["write_report"]

NAME = "report.html"

Folder = str | os.PathLike[str]


def write_report(folders: Folder | Sequence[Folder], out: Folder | None = None, feedback: Folder | None = None) -> Path:
    """Report on a run, or compare runs of one game with the first. Returns the page's path.

    By default the page goes inside a lone run, and a comparison goes in the current folder. The folder `feedback` gets
    a page for each entrant of a lone run.
    """
    # Imported here, so that `hexdive --help` does not wait for the libraries.
    from pipeline.report import document
    from pipeline.report.feedback import check_request, write_feedback
    from pipeline.report.runs import open_runs, ranking

    runs = open_runs([folders] if isinstance(folders, str | os.PathLike) else folders)
    game = runs[0].run.game
    reports = game_named(game).reports()
    path = Path(out) if out is not None else runs[0].run.path / NAME if len(runs) == 1 else Path(NAME)
    document.check_destination(path)
    pages = None if feedback is None else check_request(runs, Path(feedback), path)
    document.write(path, game, "report.html", runs=runs, **reports.contents(runs), ranking=ranking(runs))
    if pages and feedback is not None:
        write_feedback(runs[0], pages, Path(feedback))
    return path

"""`hexdive report`"""

from pathlib import Path
from typing import Annotated

import typer

from jobs import shell
from pipeline.batch.storage.tables import skip_pandas
from pipeline.report import write_report
from pipeline.terminal import printable, results

app = shell.new_app()


@app.command()
def report(
    folders: Annotated[
        list[Path], typer.Argument(metavar="RUN...", help="A run, or runs of one game to compare with the first.")
    ],
    out: Annotated[
        Path | None,
        typer.Option(metavar="FILE.html", help="The page. [default: RUN/report.html, or ./report.html for several]"),
    ] = None,
    feedback: Annotated[
        Path | None,
        typer.Option(metavar="FOLDER", help="Also write a page for each team of a Cachex run, to hand to that team."),
    ] = None,
) -> None:
    """Write a report on runs, as one HTML file that needs no network."""
    skip_pandas()
    results.print(printable(str(write_report(folders, out, feedback))))
    if feedback is not None:
        results.print(printable(str(feedback)))

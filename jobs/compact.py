"""`hexdive compact`"""

from pathlib import Path
from typing import Annotated

import typer

from jobs import shell
from pipeline.batch import Run, summary
from pipeline.batch.storage.merge import compact, count_files
from pipeline.terminal import results

app = shell.new_app()


@app.command()
def compact_run(folder: Annotated[Path, typer.Argument(metavar="RUN", help="A run's folder.")]) -> None:
    """Fold the small files that killed or busy writers left into the run's tables."""
    before = count_files(Run(folder))
    run, _ = summary.save(compact(folder))
    results.print(f"{len(run.done):,} {run.layout.unit} in {count_files(run):,} files ({before:,} before).")
    summary.show_state(run)

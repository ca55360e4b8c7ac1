"""Joining folders that hold shares of one run, and tidying a run after kills. Both can be killed and repeated."""

import os
from collections.abc import Sequence
from pathlib import Path

import pyarrow as pa

from pipeline.batch import summary
from pipeline.batch.storage import atomic, manifest
from pipeline.batch.storage.folder import open_run
from pipeline.batch.storage.manifest import Damaged
from pipeline.batch.storage.run import Run
from pipeline.batch.storage.store import Store, writing
from pipeline.batch.storage.tables import Table
from pipeline.errors import InputError
from pipeline.terminal import messages, printable


def merge(sources: Sequence[str | os.PathLike[str]], out: str | os.PathLike[str]) -> Run:
    """Add the rows of `sources`, which are only read, to the run in `out`, starting it if need be."""
    runs = [Run(source) for source in sources]
    whole = runs[0].manifest
    for run in runs[1:]:
        if differences := whole.differences(run.manifest):
            raise InputError(f"{runs[0].path} holds another run: {'; '.join(differences[:5])}", run.path)
        whole = whole.extended(run.manifest)
    store = Store(open_run(Path(out), whole))
    with writing(store.run.path):
        for run in runs:
            if not run.path.samefile(store.run.path):
                _copy(run, store)
        store.settle(everyone=True)
    return Run(out)


def _copy(source: Run, store: Store) -> None:
    pending = Store(source).pending()
    # As when playing, a game's files and record are safe before its row is.
    for name in (path.relative_to(source.path).as_posix() for path in _loose_files(source)):
        if not store.run.file(name).is_file():
            store.put_files({name: source.file(name).read_bytes()})
    for name, table in reversed(source.tables.items()):
        pieces = [(path, stem) for (owner, stem), paths in pending.items() if owner == name for path in sorted(paths)]
        for path, stem in [*pieces, *((table.path(stem), stem) for stem in table.stems())]:
            rows = _readable_rows(table, path, stem)
            if table is source.main:
                store.put(rows)
            else:
                store.put(None, rows)
    store.settle()


def _readable_rows(table: Table, path: Path, stem: str) -> pa.Table:
    try:
        return pa.concat_tables(table.groups(path, stem))
    except Damaged as damage:
        messages.print(printable(f"warning: {damage}. It is left out."))
        return pa.Table.from_batches([], table.schema)


def _loose_files(run: Run) -> list[Path]:
    """The files that a game stored beside its rows."""
    tops = [path for path in run.path.iterdir() if path.name not in (*run.tables, "work", manifest.NAME, summary.NAME)]
    return [path for top in tops for path in (top, *top.rglob("*")) if path.is_file() and not path.is_symlink()]


def compact(path: str | os.PathLike[str]) -> Run:
    """Fold in every waiting piece, sort and pack each file, and remove killed writers' drafts. The run may go on."""
    run = Run(path)
    with writing(run.path):
        atomic.sweep(run.path)
        store = Store(run)
        store.settle(everyone=True)
        for stem in run.main.stems():
            store.tidy(stem)
    return Run(path)


def count_files(run: Run) -> int:
    return sum(len(names) for _, _, names in os.walk(run.path))

"""What a summary needs of each full file, worked out by whoever wrote the file, so that no process reads every row.

A digest is only a shortcut. One that is missing, damaged or made from other content is passed over.
"""

import hashlib
import io
import os
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa

from pipeline.batch.storage import atomic
from pipeline.batch.storage.run import Run
from pipeline.games import GAMES, Digest, Digests, game_named

_FOOTER_BYTES = 1 << 14  # it has the place, size and range of every column


def keep_digest(run: Run, stem: str, rows: pa.Table) -> None:
    """Call this once a file of the main table has been written with `rows`."""
    if len(rows) == run.layout.block and run.game in GAMES and (digests := game_named(run.game).digests()):
        packed = io.BytesIO()
        np.savez_compressed(packed, of=_fingerprint(run, stem, digests), **digests.digest(rows))
        atomic.write(run.path, _path(run, stem), packed.getvalue())


def each_digest(run: Run) -> Iterator[Digest]:
    """A digest for each file of the main table, in order."""
    digests = game_named(run.game).digests()
    assert digests
    for stem in run.main.stems():
        if kept := _kept(run, stem, digests):
            yield kept
        else:
            yield from map(digests.digest, run.batches(digests.COLUMNS, within=run.main.span(stem)))


def _kept(run: Run, stem: str, digests: Digests) -> Digest | None:
    try:
        with np.load(_path(run, stem), allow_pickle=False) as stored:
            return dict(stored) if stored["of"] == _fingerprint(run, stem, digests) else None
    except (OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile, zlib.error):
        return None


def _path(run: Run, stem: str) -> Path:
    return run.path / "work" / "digests" / f"{stem}.npz"


def _fingerprint(run: Run, stem: str, digests: Digests) -> str:
    with open(run.main.path(stem), "rb") as file:
        size = file.seek(0, os.SEEK_END)
        file.seek(max(size - _FOOTER_BYTES, 0))
        return f"{digests.VERSION} {size} {hashlib.sha256(file.read()).hexdigest()}"

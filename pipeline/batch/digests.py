"""What a summary needs of each full file, worked out by whoever wrote the file, so that no process reads every row.

A digest is only a shortcut. One that is missing, damaged or made from other content is passed over.
"""

import hashlib
import os
import zlib
from collections.abc import Iterator
from pathlib import Path

import pyarrow as pa

from pipeline.batch.storage import atomic
from pipeline.batch.storage.run import Run
from pipeline.games import GAMES, Digests, game_named

_FOOTER_BYTES = 1 << 14  # it has the place, size and range of every column


def keep_digest(run: Run, stem: str, rows: pa.Table) -> None:
    """Call this once a file of the main table has been written with `rows`."""
    if len(rows) == run.layout.block and run.game in GAMES and (digests := game_named(run.game).digests()):
        atomic.write(
            run.path, _path(run, stem), zlib.compress(_fingerprint(run, stem, digests) + digests.digest(rows), 1)
        )


def each_digest(run: Run) -> Iterator[bytes]:
    """A digest for each file of the main table, in order."""
    digests = game_named(run.game).digests()
    assert digests
    for stem in run.main.stems():
        if kept := _kept(run, stem, digests):
            yield kept
        else:
            yield from map(digests.digest, run.batches(digests.COLUMNS, within=run.main.span(stem)))


def _kept(run: Run, stem: str, digests: Digests) -> bytes | None:
    try:
        stored, fingerprint = zlib.decompress(_path(run, stem).read_bytes()), _fingerprint(run, stem, digests)
    except (OSError, zlib.error):
        return None
    return stored.removeprefix(fingerprint) if stored.startswith(fingerprint) else None


def _path(run: Run, stem: str) -> Path:
    return run.path / "work" / "digests" / f"{stem}.digest"


def _fingerprint(run: Run, stem: str, digests: Digests) -> bytes:
    with open(run.main.path(stem), "rb") as file:
        size = file.seek(0, os.SEEK_END)
        file.seek(max(size - _FOOTER_BYTES, 0))
        return f"{digests.VERSION} {size} {hashlib.sha256(file.read()).hexdigest()}\n".encode()

"""Checking a run's files and tables against each other. The rules of play are the game's to check."""

from collections.abc import Callable

import numpy as np

from pipeline.batch.numbers import Numbers
from pipeline.batch.storage import manifest as manifests
from pipeline.batch.storage.run import Run
from pipeline.batch.storage.store import Store, top
from pipeline.batch.storage.tables import column
from pipeline.errors import InputError


def check_storage(run: Run, fault: Callable[[str], None]) -> bool:
    """Report each fault. Returns whether every file could be read."""
    try:
        if manifests.read(run.path / manifests.NAME) is None:
            fault(f"{manifests.NAME} is missing")
    except InputError as error:
        fault(str(error))
    readable = True
    for table in run.tables.values():
        for stray in table.strays():
            fault(f"{stray}: is not a file of this run, and would be read as one")
        for stem in table.stems():
            try:
                table.read(stem)
            except (InputError, OSError) as error:
                fault(str(error))
                readable = False
    if readable:
        if unasked := run.done - run.wanted:
            fault(f"{run.layout.unit} {unasked} are stored, but the manifest never asked for them")
        if run.layout.best:
            _check_records(run, fault)
    return readable


def _check_records(run: Run, fault: Callable[[str], None]) -> None:
    best, key = run.layout.best, run.layout.key
    assert best
    # Records are read first: in a live run, each one's game is stored before it.
    records = run.read([key, best.by], best.name)
    keys, scores = column(records, key), column(records, best.by)
    if doubled := Numbers.of(keys[1:][np.diff(keys) == 0]):
        fault(f"{best.name} holds {run.layout.unit} {doubled} twice")
    matched, owed = [], []
    leaders, leading_scores = keys[:0], scores[:0]
    for rows in run.batches([key, best.by]):
        numbers, values = column(rows, key), column(rows, best.by)
        start, stop = np.searchsorted(keys, [numbers[0], numbers[-1] + 1])
        places = np.searchsorted(numbers, keys[start:stop])
        agree = (numbers[places] == keys[start:stop]) & (values[places] == scores[start:stop])
        matched.append(Numbers.of(keys[start:stop][agree]))
        owed.append(Numbers.of(numbers[values > run.manifest.keep_above]))
        leaders, leading_scores = np.append(leaders, numbers), np.append(leading_scores, values)
        kept = np.sort(top(leading_scores, best.count))
        leaders, leading_scores = leaders[kept], leading_scores[kept]
    if unmatched := Numbers.of(keys) - Numbers.union(matched):
        fault(f"{best.name} {unmatched} have no row in {run.layout.name} with the same {best.by}")
    lacking = Numbers.union([*owed, Numbers.of(leaders)]) - Numbers.of(keys)
    if lacking and not _records_are_moving(run, keys):
        fault(f"{best.name} lacks {run.layout.unit} {lacking}; repeat the run's command to restore them")


def _records_are_moving(run: Run, seen: np.ndarray) -> bool:
    """Whether records wait in work/pending, or have arrived since `seen` was read."""
    assert run.layout.best
    name, key = run.layout.best.name, run.layout.key
    waiting = any(table == name for table, _ in Store(run).pending())
    return waiting or not np.array_equal(column(run.read([key], name), key), seen)

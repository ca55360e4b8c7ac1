"""Files of diagrams as a batch: one row and one proof for each diagram."""

import hashlib
import json
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from pipeline.batch import Job, Layout, Numbers, Rows
from pipeline.errors import InputError
from pipeline.hex.automatic.prove import SIGNATURE, ProveSettings, prove
from pipeline.hex.automatic.search import warm_up
from pipeline.hex.board.diagram import Diagram
from pipeline.hex.board.hdg import format_hdg
from pipeline.hex.board.sources import TEMPLATES, read_entries
from pipeline.hex.proofs.proof import SUFFIX
from pipeline.textfile import Source, source_name

_CELL = pa.list_(pa.int32())
SCHEMA = pa.schema(
    [
        ("item", pa.int64()),
        ("file", pa.string()),
        ("index", pa.int64()),
        ("title", pa.string()),
        ("verdict", pa.string()),
        ("cpu_s", pa.float64()),
        ("proof", pa.string()),
        ("winning_moves", pa.list_(_CELL)),
        ("spare_cells", pa.list_(_CELL)),
        ("to_move", pa.string()),
        ("move", _CELL),
        ("used_cells", pa.list_(_CELL)),
        ("empty", pa.int64()),
        ("steps", pa.int64()),
        ("proof_bytes", pa.int64()),
        ("nodes", pa.int64()),
        ("search_s", pa.float64()),
        ("check_s", pa.float64()),
        ("gave_up", pa.string()),
        ("gave_up_at", pa.float64()),
        ("diagram", pa.string()),
    ]
)


class Item(NamedTuple):
    file: str
    place: int  # in its file, from 1
    diagram: Diagram


@dataclass
class Inputs:
    """The diagrams that could be read, file by file, and what to tell the user about the others."""

    files: list[list[Item]] = field(default_factory=list)
    errors: list[InputError] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)

    @property
    def items(self) -> list[Item]:
        return [item for items in self.files for item in items]


def read_inputs(sources: Sequence[Source]) -> Inputs:
    """With no sources, the shipped templates."""
    inputs = Inputs()
    for source in sources or [TEMPLATES]:
        name = source_name(source).encode(errors="replace").decode() if sources else TEMPLATES.name
        try:
            entries = read_entries(source)
        except InputError as error:
            inputs.errors.append(error)
            continue
        inputs.errors += [entry.error for entry in entries if entry.error]
        inputs.skipped += [
            f"{name}: skipped {entry.kind} {entry.index}: {entry.skipped}" for entry in entries if entry.skipped
        ]
        if items := [Item(name, entry.index, entry.diagram) for entry in entries if entry.diagram]:
            inputs.files.append(items)
    return inputs


class ProveJob(Job):
    game = "hex"
    seed = None
    layout = Layout("diagrams", SCHEMA, key="item", block=1 << 12, retry="gave_up_at", unit="diagrams", files="proof")

    def __init__(self, inputs: Inputs, settings: ProveSettings) -> None:
        self._files, self._items, self._settings = inputs.files, inputs.items, settings
        # The memory bound sits in the last digits, so that more of it retries a row just as more time does.
        self.limit = settings.seconds * (1 + settings.memory_mb * 1e-14)

    def identity(self) -> dict[str, Any]:
        to_move = self._settings.to_move or "as given"
        # Most files mean Blue, and saying so must not make another run.
        if to_move == "blue" and all(item.diagram.to_move == "blue" for item in self._items):
            to_move = "as given"
        return {"to_move": to_move, "minimal": self._settings.minimal, "search": SIGNATURE}

    def growing(self) -> dict[str, list[Any]]:
        return {"files": [_digest(items) for items in self._files]}

    def settings(self) -> dict[str, Any]:
        return {"time": self._settings.seconds, "memory_mb": self._settings.memory_mb}

    def wanted(self) -> Numbers:
        return Numbers.span(0, len(self._items))

    def prepare(self) -> None:
        warm_up()
        for item in self._items:
            if len(item.diagram.cells) > 56:  # a smaller one fits the narrowest kernel
                warm_up(item.diagram)

    def play(self, numbers: np.ndarray) -> Iterator[Rows]:
        for number in numbers.tolist():
            item, started = self._items[number], time.thread_time()
            result = prove(item.diagram, self._settings)
            checked = result.checked
            # A proof of only part of what was asked must never be mistaken for the one that a retry writes.
            partial = f"-part-{checked.steps}-{len(checked.claims)}" if checked and result.gave_up else ""
            files = {f"proofs/{number + 1:05}{partial}{SUFFIX}": result.proof.encode()} if result.proof else {}
            row = {
                "item": number,
                "file": item.file,
                "index": item.place,
                "title": item.diagram.title,
                "verdict": result.verdict,
                "proof": next(iter(files), None),
                "winning_moves": checked.winning_moves if checked and result.to_move == "red" else None,
                "spare_cells": checked.spare_cells
                if checked and self._settings.minimal and result.verdict == "valid"
                else None,
                "to_move": result.to_move,
                "move": checked and checked.move,
                "used_cells": checked and checked.used_cells,
                "empty": len(item.diagram.empty),
                "steps": checked.steps if checked else 0,
                "proof_bytes": sum(map(len, files.values())),
                "nodes": result.positions,
                "search_s": result.search_s,
                "check_s": result.check_s,
                "gave_up": result.gave_up,
                "gave_up_at": self.limit if result.gave_up else None,
                "diagram": format_hdg(item.diagram, title=False),
                "cpu_s": time.thread_time() - started,
            }
            yield Rows(pa.Table.from_pylist([row], SCHEMA), files=files)

    def tally(self) -> "_Tally":
        return _Tally()


class _Tally:
    columns = ("item", "verdict")

    def __init__(self) -> None:
        self._verdicts: dict[int, str] = {}  # by item, since a row that is retried comes twice

    def add(self, table: pa.Table) -> None:
        self._verdicts.update(zip(table["item"].to_pylist(), table["verdict"].to_pylist(), strict=True))

    def line(self) -> str:
        verdicts = list(self._verdicts.values())
        return ", ".join(f"{verdicts.count(word):,} {word}" for word in ("valid", "invalid", "unknown"))


def _digest(items: list[Item]) -> str:
    """A file's diagrams, however it was saved."""
    content = [(item.place, item.diagram.to_move, format_hdg(item.diagram)) for item in items]
    return hashlib.sha256(json.dumps(content).encode()).hexdigest()[:16]

"""`hexdive check` for Hex: single proofs, and runs, where each proof must also say just what its row says."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from pipeline import textfile
from pipeline.batch import Numbers, Run
from pipeline.errors import InputError
from pipeline.hex import checker
from pipeline.hex.checker.board import Board, Fault
from pipeline.report.spelling import counted

_OPENING = re.compile(r"(?:\s++|;[^\n]*+)*+hexdive\s+proof\b", re.IGNORECASE)
_FINDINGS = ("move", "used_cells", "winning_moves", "spare_cells")


def recognises(text: str) -> bool:
    return bool(_OPENING.match(text))


def check_file(path: Path, fault: Callable[[str], None]) -> str:
    try:
        checked = checker.check_file(path)
    except checker.ProofError as error:
        fault(str(error))
        return ""
    first = f", who wins with {checked.move[0]},{checked.move[1]}" if checked.move else ""
    return f"{checked.steps:,} steps: the diagram is {checked.verdict} with {checked.to_move.title()} to move{first}"


def check_rows(run: Run, numbers: Numbers, fault: Callable[[str], None]) -> Counter[str]:
    counts = Counter[str]()
    for table in run.batches(within=numbers):
        for row in table.to_pylist():
            counts.update(diagram=1, proof=row["proof"] is not None)
            for cause in row_faults(run, row):
                fault(f"{row['file']}, diagram {row['index']}: {cause}")
    return counts


def checked(run: Run, counts: Counter[str]) -> str:
    return " and ".join(counted(counts[noun], noun) for noun in ("diagram", "proof"))


def row_faults(run: Run, row: dict[str, Any]) -> Iterator[str]:
    if row["proof"] is None:
        if row["verdict"] != "unknown" or any(row[name] is not None for name in _FINDINGS):
            yield "the row has a result and no proof"
        return
    try:
        checked = checker.check_text(textfile.read_text(run.file(row["proof"]), checker.MAX_FILE), row["proof"])
        drawn = Board((row["diagram"] or "").splitlines())
    except (checker.ProofError, InputError, Fault) as error:
        yield str(error)
        return
    if checked.board.symbols != drawn.symbols:
        yield f"{row['proof']} is a proof about another diagram"
        return
    for name in ("to_move", "verdict", *_FINDINGS):
        stored, proved = _plain(row[name]), _plain(getattr(checked, name))
        if stored != proved and stored is not None:
            yield f"`{name}` is {stored} in the row, but {proved} in {row['proof']}"
    if row["verdict"] is None:
        yield "the row has no verdict"


def _plain(value: Any) -> Any:
    return [_plain(item) for item in value] if isinstance(value, list | tuple) else value

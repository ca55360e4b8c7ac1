from collections.abc import Sequence
from typing import Unpack

from hexdive._flags import Batch, Count, Location
from hexdive._runs import Run


def prove(
    files: Location | Sequence[Location] = (),
    *,
    time: float = 60.0,
    memory: Count = 2048,
    to_move: str | None = None,
    minimal: bool = False,
    shrink: bool = False,
    intrusions: bool = False,
    move: Count | None = None,
    **batch: Unpack[Batch],
) -> Run:
    """Prove or refute Hex templates, as `hexdive prove` does. With no files, it takes the shipped templates.

    The keywords are the command's long flags. `batch` takes those that all batches share, such as `out` and `jobs`.

    >>> from pathlib import Path
    >>> _ = Path("bridge.hdg").write_text("  A\\n.   .\\n  V\\n")
    >>> hexdive.prove(["bridge.hdg"], time=10).table().verdict.tolist()
    ['valid']
    """
    flags = {name: value for name, value in locals().items() if name != "batch"}
    from pipeline.hex.runs.request import ProveRequest

    return Run(ProveRequest(**flags).call(dict(batch)).path)

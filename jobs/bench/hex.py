"""`hexdive bench hex`"""

import contextlib
from pathlib import Path
from typing import Annotated

import typer


def bench(
    files: Annotated[
        list[Path] | None, typer.Argument(metavar="[FILE]...", help="Diagrams. [default: the shipped templates]")
    ] = None,
    time: Annotated[float, typer.Option(metavar="S", help="Seconds for each diagram.")] = 15.0,
    openings: Annotated[
        int, typer.Option(metavar="N", min=0, max=8, help="Solve every opening on boards from 3x3 to NxN.")
    ] = 6,
    peer: Annotated[Path | None, typer.Option(metavar="PATH", help="benzene's mohex program, to time as well.")] = None,
) -> None:
    """Time Hex proofs and their checking, in CPU seconds on one core."""
    from pipeline.hex.automatic.prove import ProveSettings
    from pipeline.hex.bench import benzene, timings
    from pipeline.hex.runs.inputs import read_inputs
    from pipeline.terminal import printable

    settings, inputs = ProveSettings(time), read_inputs(files or [])
    if inputs.errors:
        raise inputs.errors[0]
    with benzene.started(peer) if peer else contextlib.nullcontext() as other:
        for line in timings.time_diagrams(inputs.items, settings, other) if inputs.items else ():
            print(printable(line), flush=True)
        for size in range(3, openings + 1):
            print(timings.time_openings(size, other), flush=True)

"""`hexdive bench dive`"""

from pathlib import Path
from typing import Annotated

import typer

from pipeline.errors import InputError


def bench(
    peer: Annotated[Path | None, typer.Option(metavar="PATH", help="A built diveAI, to time as well.")] = None,
    seconds: Annotated[float, typer.Option(metavar="S", help="CPU time for the shortest measurements.")] = 3.0,
    only: Annotated[
        list[str] | None,
        typer.Option(
            metavar="PART", help="classic, learned, hunt, command, policies, trials or gymnasium. [default: all]"
        ),
    ] = None,
) -> None:
    """Time DIVE's policies and measure their strength, with 95% intervals."""
    from pipeline.dive import bench, bench_policies
    from pipeline.dive.signatures import SIGNATURES, signature

    parts = bench.PARTS | bench_policies.PARTS
    if not 0 < seconds <= 3600:
        raise InputError(f"--seconds must be above 0 and at most 3600, not {seconds}")
    if unknown := set(only or ()) - set(parts):
        raise InputError(f"--only takes {', '.join(parts)}; not {min(unknown)!r}")
    for part in only or parts:
        for line in parts[part](peer, seconds):
            print(line, flush=True)
    for policy in SIGNATURES if set(only or parts) & set(bench.PARTS) else ():
        print(f"signature of {policy}: {signature(policy)}", flush=True)

"""`hexdive bench engine`."""

from typing import Annotated

import typer


def bench(
    nodes: Annotated[int, typer.Option(min=1, max=10**9, help="Nodes for each position.")] = 100_000,
) -> None:
    """The Cachex engine's nodes per second, and the signature of its play."""
    from pipeline.cachex.engine import bench

    for n, speed in bench.speeds(nodes).items():
        print(f"engine, n = {n}: {speed:,.0f} nodes per CPU-second")
    print(f"engine signature: {bench.signature()}")

"""What `hexdive bench hex` measures. Our times cover the search, writing the proof and checking it."""

import statistics
import time
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from pipeline.errors import HexdiveError
from pipeline.hex.automatic.prove import ProveSettings, prove
from pipeline.hex.automatic.search import warm_up
from pipeline.hex.bench.benzene import Benzene, lay_out
from pipeline.hex.board.diagram import Diagram
from pipeline.hex.runs.job import Item

_OPENING_S = 3600.0


class _Timing(NamedTuple):
    item: Item
    verdict: str
    cpu_s: float
    check_s: float
    positions: int
    steps: int
    size: int
    peer_verdict: str
    peer_s: float


def time_diagrams(items: Sequence[Item], settings: ProveSettings, peer: Benzene | None) -> Iterator[str]:
    timings = [_time(item, settings, peer) for item in items]
    solved = [timing for timing in timings if timing.verdict != "unknown"]
    valid, spent = sum(timing.verdict == "valid" for timing in solved), sum(timing.cpu_s for timing in timings)
    yield (
        f"Hex: {len(solved)} of {len(timings)} diagrams proved and checked ({valid} valid) with --time "
        f"{settings.seconds:g}, in {spent:.2f} s; {sum(timing.positions for timing in timings):,} positions"
    )
    slowest = max(timings, key=lambda timing: timing.cpu_s)
    yield f"  slowest: {slowest.cpu_s:.2f} s, {slowest.item.file}, diagram {slowest.item.place}"
    if solved:
        steps, checking = [timing.steps for timing in solved], sum(timing.check_s for timing in solved)
        yield (
            f"  proofs: median {statistics.median(steps):,.0f} steps, largest {max(steps):,} steps, "
            f"{sum(timing.size for timing in solved) / 1e6:.2f} MB in all; checked in {checking:.2f} s, "
            f"{checking / sum(steps) * 1e6:.0f} microseconds a step"
        )
    if peer:
        theirs = [timing for timing in timings if timing.peer_verdict in ("valid", "invalid")]
        unfit = sum(timing.peer_verdict == "unfit" for timing in timings)
        late = len(timings) - len(theirs) - unfit
        yield f"  benzene: {len(theirs)} solved, {late} out of time, {unfit} do not fit its board"
        both = [timing for timing in theirs if timing.verdict != "unknown"]
        ours_s, peer_s = sum(timing.cpu_s for timing in both), sum(timing.peer_s for timing in both)
        yield f"  the {len(both)} that both solve: hexdive {ours_s:.2f} s, {_against(ours_s, peer_s)}"


def time_openings(size: int, peer: Benzene | None) -> str:
    result = prove(Diagram(("." * size,) * size, top=True, bottom=True), ProveSettings(_OPENING_S, to_move="red"))
    moves, spent = result.checked.winning_moves if result.checked else None, result.search_s + result.check_s
    if result.checked is None or moves is None:
        return f"Hex openings, {size}x{size}: ran out of {result.gave_up} after {spent:.0f} s"
    line = (
        f"Hex openings, {size}x{size}: {len(moves)} win, in {spent:.2f} s; {result.checked.steps:,} steps, "
        f"{len(result.proof or '') / 1e6:.2f} MB, checked in {result.check_s:.2f} s"
    )
    if peer is None:
        return line
    peer_moves, peer_s = peer.winning_moves(size)
    if wrong := set(peer_moves) - set(moves):
        raise HexdiveError(f"benzene says that {min(wrong)} wins on {size}x{size}, and that is proved to lose")
    return f"{line}; {_against(spent, peer_s)}" + f", to find only {len(peer_moves)}" * (peer_moves != moves)


def _against(ours_s: float, peer_s: float) -> str:
    return f"benzene {peer_s:.2f} s ({peer_s / max(ours_s, 1e-6):.1f} times ours)"


def _time(item: Item, settings: ProveSettings, peer: Benzene | None) -> _Timing:
    warm_up(item.diagram)
    started = time.thread_time()
    result = prove(item.diagram, settings)
    spent = time.thread_time() - started
    layout = lay_out(item.diagram) if peer else None
    theirs = peer.verdict(layout, result.to_move, settings.seconds) if peer and layout else ("unfit", 0.0)
    if {result.verdict, theirs[0]} == {"valid", "invalid"}:
        raise HexdiveError(
            f"{item.file}, diagram {item.place} is proved {result.verdict}, but benzene says {theirs[0]}"
        )
    sizes = result.checked.steps if result.checked else 0, len(result.proof or "")
    return _Timing(item, result.verdict, spent, result.check_s, result.positions, *sizes, *theirs)

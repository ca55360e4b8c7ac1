"""A DIVE run's figures."""

import math
import shlex
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from pipeline.batch import Run
from pipeline.report.spelling import digits, percent
from pipeline.statistics import estimates
from pipeline.statistics.estimates import Estimate, Moments
from pipeline.terminal import printable, results

THRESHOLDS = (25_000, 100_000, 1_000_000)

_TOTALS = ("moves", "abandoned_moves", "resets", "cpu_s")
_AVERAGES = {"mean": "Mean", "median": "Median", "geometric_mean": "Geometric mean"}


def summarise(run: Run) -> dict[str, Any]:
    plain, logs, highest = Moments(), Moments(), None
    reached, totals = dict.fromkeys(THRESHOLDS, 0), dict.fromkeys(_TOTALS, 0)
    endings: Counter[str] = Counter()
    for rows in run.batches(["game", "score", "ending", *_TOTALS]):
        scores = rows["score"].to_numpy()
        plain.add(scores.astype(float))
        logs.add(estimates.log_scores(scores))
        if highest is None or scores.max() > highest["score"]:
            highest = {"score": int(scores.max()), "game": rows["game"][scores.argmax()].as_py()}
        for threshold in THRESHOLDS:
            reached[threshold] += int(np.count_nonzero(scores >= threshold))
        for name in _TOTALS:
            totals[name] += rows[name].to_numpy().sum().item()
        endings.update({entry["values"]: entry["counts"] for entry in rows["ending"].value_counts().to_pylist()})
    games, seconds = plain.count, totals["cpu_s"]
    return {
        **{name: run.identity.get(name) for name in ("policy", "rules", "schedule", "reset")},
        "games": games,
        "mean": plain.estimate(lambda mean: max(mean, 0.0)),
        "median": estimates.median(lambda: (rows["score"].to_numpy() for rows in run.batches(["score"]))),
        "geometric_mean": logs.estimate(math.exp),
        "highest": highest,
        "shares": {str(bar): {"games": hits, **estimates.share(hits, games)} for bar, hits in reached.items()},
        "completed": games / (games + totals["resets"]) if games else None,
        "endings": dict(endings),
        **totals,
        "games_per_cpu_s": games / seconds if seconds else None,
        "moves_per_cpu_s": (totals["moves"] + totals["abandoned_moves"]) / seconds if seconds else None,
        "replay_command": shlex.join(["hexdive", "replay", str(run.path), "--game", str(highest["game"])])
        if highest
        else None,
    }


def show(summary: dict[str, Any]) -> None:
    games = summary["games"]
    results.print(
        printable(
            f"DIVE: {games:,} game{'s' * (games != 1)}, {summary['policy']} policy, {summary['rules']} rules, "
            f"schedule {summary['schedule']}{', with resets' * bool(summary['reset'])}, seed {summary['run']['seed']}"
        )
    )
    if not games:
        return
    lines = [(label, with_interval(summary[name], "{:,.0f}".format)) for name, label in _AVERAGES.items()]
    lines.append(("Highest", f"{summary['highest']['score']:,}  (game {summary['highest']['game']})"))
    for bar, share in summary["shares"].items():
        lines.append((f"{int(bar):,} or more", with_interval(share, percent)))
    if summary["reset"]:
        lines.append(("Completed", f"{percent(summary['completed'])}  (of {games + summary['resets']:,} started)"))
    if limited := {ending: count for ending, count in summary["endings"].items() if ending != "no-move"}:
        lines.append(("Ended by a limit", ", ".join(f"{count:,} by {ending}" for ending, count in limited.items())))
    if summary["cpu_s"]:
        rates = f"{digits(summary['games_per_cpu_s'])} games, {summary['moves_per_cpu_s']:,.0f} moves"
        lines.append(("Per CPU-second", rates))
    for label, text in lines:
        results.print(printable(f"  {label:<19}{text}"))
    if games > 1:
        results.print("Brackets hold 95% intervals. Scores have a heavy tail, so trust the mean least.")
    results.print(printable(f"Replay the best: {summary['replay_command']}"))


def headline(summary: dict[str, Any]) -> str:
    typical = summary["geometric_mean"]["value"]
    played = f"{summary['policy']}, {summary['rules']} rules, schedule {summary['schedule']}"
    return played + ", with resets" * bool(summary["reset"]) + (f": geometric mean {typical:,.0f}" if typical else "")


def table(run: Run, summary: dict[str, Any]) -> Iterator[Sequence[Any]]:
    yield "figure", "value", "low", "high"
    yield "games", summary["games"], None, None
    shares = {f"share_{bar}": share for bar, share in summary["shares"].items()}
    for name, estimate in {**{name: summary[name] for name in _AVERAGES}, **shares}.items():
        yield name, estimate["value"], estimate["low"], estimate["high"]
    for name in ("score", "game"):
        yield f"highest_{name}", (summary["highest"] or {}).get(name), None, None
    for name in ("completed", "cpu_s", "games_per_cpu_s", "moves_per_cpu_s"):
        yield name, summary[name], None, None


def with_interval(estimate: Estimate, spell: Callable[[Any], str]) -> str:
    value, low, high = estimate["value"], estimate["low"], estimate["high"]
    return spell(value) if low is None else f"{spell(value)}  ({spell(low)} to {spell(high)})"

"""The contents of a DIVE report."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from pipeline.dive.report import charts
from pipeline.dive.report.charts import MILLION
from pipeline.dive.report.scores import BEST, Scores, correlations
from pipeline.dive.report.viewer import view
from pipeline.dive.runs import replay
from pipeline.errors import HexdiveError
from pipeline.report import spelling, viewer
from pipeline.report.runs import Shown
from pipeline.statistics.difference import Difference, Estimate, difference, mapped, ratio

_MOST_REPLAYS = 20
_TYPICAL = "geometric_mean"


@dataclass(frozen=True)
class Figure:
    """`key` names the entry of `correlations` that applies, and `gap` spells a difference."""

    label: str
    key: str
    estimate: Estimate
    spell: spelling.Spell
    gap: spelling.Spell


@dataclass(frozen=True)
class Comparison:
    """A run against the first that has games. `ratio`, of geometric means, decides the sentence."""

    base: Shown
    other: Shown
    ratio: Difference
    rows: list[tuple[Figure, Figure, Difference]]
    paired: bool


def contents(runs: Sequence[Shown]) -> dict[str, Any]:
    # Scores are read before the summary, so a run that is still growing has a summary for every chart.
    series = [(shown, scores) for shown in runs if (scores := Scores(shown.run)).games]
    played = [shown for shown, _ in series]
    if not series:
        return {"played": []}
    shelf = viewer.Shelf()
    return {
        "played": played,
        "figures": {shown.place: list(figures(shown.summary)) for shown in played},
        "comparisons": [compare(played[0], other) for other in played[1:]],
        "charts": _charts(series) if sum(scores.games for _, scores in series) > 1 else None,
        "best": _best_games(series, shelf),
        "shelf": shelf,
    }


def _charts(series: charts.Series) -> dict[str, Any]:
    timed = [(shown, scores) for shown, scores in series if scores.cpu_s > 0]
    return {
        "distribution": charts.distribution(series),
        "reaching": charts.reaching(series),
        "lengths": charts.lengths(series),
        "hourly": charts.hourly(timed) if timed else None,
    }


def figures(summary: dict[str, Any]) -> Iterator[Figure]:
    for label, key in (("Median", "median"), ("Geometric mean", _TYPICAL), ("Mean", "mean")):
        yield Figure(label, key, summary[key], spelling.whole, spelling.percent if key == _TYPICAL else spelling.whole)
    for bar, share in summary["shares"].items():
        yield Figure(f"{int(bar):,} or more", bar, share, spelling.percent, spelling.points)
    hourly: Estimate = dict.fromkeys(("value", "low", "high"))
    if pace := summary["games_per_cpu_s"]:
        hourly = mapped(summary["shares"][str(MILLION)], lambda share: share * pace * 3600)
    yield Figure("Million-point games per CPU-hour", str(MILLION), hourly, spelling.digits, spelling.digits)


def compare(base: Shown, other: Shown) -> Comparison:
    together = correlations([base.run, other.run], [base.summary, other.summary])
    typical = ratio(base.summary[_TYPICAL], other.summary[_TYPICAL], together.get(_TYPICAL, 0.0))
    rows = []
    for old, new in zip(figures(base.summary), figures(other.summary), strict=True):
        if new.key == _TYPICAL:
            rows.append((old, new, Difference(**mapped(vars(typical), lambda times: times - 1))))
        elif None not in (old.estimate["value"], new.estimate["value"]):
            rows.append((old, new, difference(_uncut(old), _uncut(new), together.get(new.key, 0.0))))
    return Comparison(base, other, typical, rows, bool(together))


def _uncut(figure: Figure) -> Estimate:
    """The summary stops the mean's interval at 0, which would understate the error of a difference."""
    estimate = figure.estimate
    if figure.key != "mean" or estimate["low"] is None:
        return estimate
    return {**estimate, "low": 2 * estimate["value"] - estimate["high"]}


def _best_games(series: charts.Series, shelf: viewer.Shelf) -> list[dict[str, Any]]:
    """Each run's best games, best first. `absent` says why one is not on the shelf."""
    count = min(BEST, max(_MOST_REPLAYS // len(series), 1))
    rows = [
        {**row, "shown": shown, "rank": rank}
        for shown, scores in series
        for rank, row in enumerate(scores.best[:count])
    ]
    full = False
    for row in sorted(rows, key=lambda row: row["rank"]):  # every run's best comes before any run's second
        shown, game = row["shown"], row["game"]
        try:
            if shown.run.row(game, "replays") is None:
                row["absent"] = "its moves are not stored yet"
            elif full := full or not shelf.add(shown, game, view(replay.load(shown.run.path, game))):
                row["absent"] = "the page has no room for it"
        except HexdiveError as error:
            row["absent"] = str(error)
    rows.sort(key=lambda row: -row["score"])
    keys = ((row["shown"].place, row["game"]) for row in rows if "absent" not in row)
    shelf.replays = {key: shelf.replays[key] for key in keys}
    return rows

"""The contents of a report on `hexdive prove`."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from pipeline.errors import InputError
from pipeline.hex.board.sources import parse_diagram
from pipeline.hex.runs.compare import against, diagrams
from pipeline.report.charts import chart, dots_of, line_of, log_axis, time_axis
from pipeline.report.runs import Shown

Row = dict[str, Any]
Series = Sequence[tuple[Shown, list[Row]]]

_SHORTEST = 1e-6  # seconds; a logarithmic axis has no place for 0
_MOST_DOTS = 4000


def contents(runs: Sequence[Shown]) -> dict[str, Any]:
    series = [(shown, rows) for shown in runs if (rows := _rows(shown))]
    settled = [(shown, some) for shown, rows in series if (some := [row for row in rows if _is_settled(row)])]
    return {
        "series": series,
        "played": [shown for shown, _ in series],
        "comparisons": [(other, against(diagrams(series[0][0].run), diagrams(other.run))) for other, _ in series[1:]],
        "charts": {"progress": progress(settled), "sizes": sizes(settled)} if settled else None,
    }


def _rows(shown: Shown) -> list[Row]:
    """The table, with `drawing`, the parsed diagram, and `cells`, its cells by symbol."""
    rows = [row for batch in shown.run.batches() for row in batch.to_pylist()]
    for row in rows:
        try:
            row["drawing"] = parse_diagram(row["diagram"] or "")
        except InputError as error:
            raise InputError(f"diagram {row['item']} is damaged: {error.cause}", shown.run.path) from None
        row["cells"] = defaultdict(list)
        for cell, symbol in row["drawing"].cells.items():
            row["cells"][symbol].append(cell)
    return rows


def _is_settled(row: Row) -> bool:
    return row["verdict"] in ("valid", "invalid")


def _seconds(row: Row) -> float:
    return max(row["cpu_s"], _SHORTEST)


@chart
def progress(axes: Axes, series: Series) -> None:
    """How many diagrams were settled within each amount of CPU time."""
    for shown, rows in series:
        times = sorted(map(_seconds, rows))
        axes.step([times[0], *times], range(len(times) + 1), where="post", **line_of(shown))
        axes.plot(times[-1], len(times), markersize=4, **dots_of(shown))
    time_axis(axes, "x", "CPU time for a diagram", [_seconds(row) for _, rows in series for row in rows])
    axes.set_ylim(bottom=0)
    axes.set_ylabel("Diagrams settled")
    axes.yaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10], integer=True))


@chart
def sizes(axes: Axes, series: Series) -> None:
    """The steps in each proof against the CPU time that it took, on logarithmic axes."""
    drawn = []
    for shown, rows in series:
        some = rows[:: 1 + len(rows) * len(series) // _MOST_DOTS]
        drawn.append([list(map(_seconds, some)), [max(row["steps"], 1) for row in some]])
        axes.plot(*drawn[-1], markersize=5, markeredgewidth=0, alpha=0.6, **dots_of(shown))
    times, steps = np.hstack(drawn).tolist()
    time_axis(axes, "x", "CPU time for a diagram", times)
    log_axis(axes, "y", "Steps in the proof", min(steps), max(steps))

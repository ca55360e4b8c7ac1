"""The summary of a `prove` run."""

from collections.abc import Iterator, Sequence
from typing import Any

from pipeline.batch import Run
from pipeline.terminal import printable, results

MAX_LISTED = 500

_VERDICTS = ("valid", "invalid", "unknown")
_TOTALS = ("cpu_s", "search_s", "check_s", "nodes", "steps", "proof_bytes")
_CELLS = ("move", "winning_moves", "spare_cells")
_COLUMNS = ["file", "index", "title", "to_move", "verdict", "gave_up", *_CELLS, "empty", *_TOTALS, "proof"]


def summarise(run: Run) -> dict[str, Any]:
    """Totals, and the first rows as `results`."""
    summary: dict[str, Any] = dict.fromkeys(("diagrams", *_VERDICTS, "unfinished", *_TOTALS), 0)
    listed: list[dict[str, Any]] = []
    for row in _rows(run):
        summary["diagrams"] += 1
        summary[row["verdict"] if row["verdict"] in _VERDICTS else "unknown"] += 1
        summary["unfinished"] += row["gave_up"] is not None
        for name in _TOTALS:
            summary[name] += row[name]
        if len(listed) < MAX_LISTED:
            listed.append(row)
    return summary | {"results": listed}


def show(summary: dict[str, Any]) -> None:
    file = None
    for row in summary["results"]:
        if row["file"] != file:
            file = row["file"]
            results.print(_one_line(file))
        figures = f"{row['index']:>6}  {row['verdict']:<7} {row['cpu_s']:7.2f} s {row['steps']:>9,} steps"
        results.print(f"{figures}  {_one_line(row['title'])}".rstrip())
        for remark in _remarks(row):
            results.print(f"{'':8}{remark}")
    if unlisted := summary["diagrams"] - len(summary["results"]):
        results.print(f"and {unlisted:,} more; `hexdive summary RUN --csv` lists them all")
    results.print(f"{summary['diagrams']:,} diagram{'s' * (summary['diagrams'] != 1)}: {headline(summary)}")
    results.print(
        f"{summary['cpu_s']:,.2f} s of CPU, {summary['check_s']:,.2f} s of it checking "
        f"{summary['steps']:,} steps ({summary['proof_bytes'] / 1e6:,.2f} MB)"
    )
    if summary["unfinished"]:
        results.print(
            f"{summary['unfinished']:,} hit a limit; the same command with more --time or --memory retries them"
        )


def headline(summary: dict[str, Any]) -> str:
    return ", ".join(f"{summary[word]:,} {word}" for word in _VERDICTS)


def table(run: Run, summary: dict[str, Any]) -> Iterator[Sequence[Any]]:
    yield _COLUMNS
    for row in _rows(run):
        row["move"] = row["move"] and [row["move"]]
        yield [_names(row[name]) if name in _CELLS and row[name] is not None else row[name] for name in _COLUMNS]


def _rows(run: Run) -> Iterator[dict[str, Any]]:
    for batch in run.batches(columns=_COLUMNS):
        yield from batch.to_pylist()


def _one_line(text: str) -> str:
    return printable(" ".join(text.split()))


def _names(cells: list[list[int]]) -> str:
    return " ".join(f"{r},{c}" for r, c in cells) or "none"


def _remarks(row: dict[str, Any]) -> Iterator[str]:
    if row["winning_moves"] is not None:
        yield f"Red's winning moves: {_names(row['winning_moves'])}"
    elif row["move"]:
        yield f"{row['to_move'].title()} wins with {_names([row['move']])}"
    if row["spare_cells"] is not None:
        yield f"spare cells: {_names(row['spare_cells'])}"
    if row["gave_up"]:
        yield f"ran out of {row['gave_up']}" + " before every cell was settled" * (row["verdict"] != "unknown")

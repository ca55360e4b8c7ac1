"""The contents of a Cachex report."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from pipeline.batch import Run
from pipeline.cachex.play.seat import FORFEITS
from pipeline.cachex.report import charts
from pipeline.cachex.report.viewer import view
from pipeline.cachex.results.ratings import score_interval
from pipeline.cachex.runs import replay
from pipeline.cachex.runs.table import codes
from pipeline.errors import HexdiveError
from pipeline.report import viewer
from pipeline.report.runs import Shown
from pipeline.statistics.difference import Difference, Estimate, average, difference

MOST_CHARTED = 60  # agents
MOST_CELLS = 150 * 150  # in all the crosstables of a page
FORFEIT_BYTES = 1_000_000  # for all the messages of a page

_GAMES_LISTED = 20  # under one message
_ENTRY_BYTES = 400  # the markup and the game numbers round a message


@dataclass(frozen=True)
class Change:
    """An agent's share of the points in two runs, against the opponents that it met in both."""

    old_name: str
    name: str
    opponents: int
    old: Estimate
    new: Estimate
    gap: Difference


@dataclass
class Message:
    """The games that an agent forfeited with one message."""

    count: int = 0
    games: list[int] = field(default_factory=list)


def contents(runs: Sequence[Shown]) -> dict[str, Any]:
    played = [shown for shown in runs if shown.summary["games"]]
    if not played:
        return {"played": []}
    ranked = (entry["agent"] for shown in played for entry in shown.summary["ratings"] if entry["games"])
    agents = list(dict.fromkeys(ranked))
    shelf = viewer.Shelf()
    return {
        "played": played,
        "agents": agents,
        "charted": MOST_CHARTED,
        "lined_up": bool(charts.shared_agents(played)),
        "charts": {
            "ratings": charts.ratings(played, agents[:MOST_CHARTED]),
            "times": charts.times(played, agents[:MOST_CHARTED]),
            "results": charts.results(played),
        },
        "comparisons": [(other, changes(played[0].summary, other.summary)) for other in played[1:]],
        "tables": {shown.place: _tables(shown, len(played)) for shown in played},
        "unplayable": [fault for shown in played for fault in _shelve(shown, shelf)],
        "shelf": shelf,
    }


def changes(base: dict[str, Any], other: dict[str, Any]) -> list[Change]:
    """Agents are matched by name. If each run has just one that the other lacks, one is taken to replace the other."""
    old, new = _scores(base), _scores(other)
    gone, come = old.keys() - new.keys(), new.keys() - old.keys()
    pairs = [(name, name) for name in new if name in old]
    if len(gone) == len(come) == 1:
        pairs.insert(0, (gone.pop(), come.pop()))
    found = []
    for old_name, name in pairs:
        if opponents := sorted(old[old_name].keys() & new[name].keys()):
            before, after = (average([met[each] for each in opponents]) for met in (old[old_name], new[name]))
            found.append(Change(old_name, name, len(opponents), before, after, difference(before, after)))
    return found


def _scores(summary: dict[str, Any]) -> dict[str, dict[str, Estimate]]:
    """Each agent's score against each opponent, with the best agent first."""
    scores: dict[str, dict[str, Estimate]] = {entry["agent"]: {} for entry in summary["ratings"] if entry["games"]}
    for entry in summary["crosstable"]:
        estimate = {"value": entry["score"], "low": entry["score_low"], "high": entry["score_high"]}
        scores[entry["agent"]][entry["opponent"]] = estimate
    return scores


def _tables(shown: Shown, runs: int) -> dict[str, Any]:
    """The summary's lists, keyed the way that the template looks things up."""
    summary = shown.summary
    order = [entry["agent"] for entry in summary["ratings"] if entry["games"]]
    first_moves: dict[int, dict[tuple[int, int], Any]] = defaultdict(dict)
    for entry in summary["first_moves"]:
        low, high = score_interval(entry["red_score"], entry["games"])
        first_moves[entry["n"]][entry["r"], entry["q"]] = {**entry, "low": low, "high": high}
    return {
        "order": order,
        "crossed": order[: int((MOST_CELLS / runs) ** 0.5)],
        "cross": {(entry["agent"], entry["opponent"]): entry for entry in summary["crosstable"]},
        "seats": {(entry["agent"], entry["n"], entry["colour"]): entry for entry in summary["by_agent"]},
        "time": {entry["agent"]: entry for entry in summary["time"]},
        "first_moves": first_moves,
        "messages": forfeit_messages(shown.run, len(summary["forfeits"]), FORFEIT_BYTES // runs),
    }


def forfeit_messages(run: Run, causes: int, room: int) -> dict[tuple[str, str], dict[str, Message]]:
    """Every forfeit by agent, reason and message. Each of the `causes` has a share of `room`, and its first message."""
    found: dict[tuple[str, str], dict[str, Message]] = defaultdict(dict)
    used: dict[tuple[str, str], int] = defaultdict(int)
    for rows in run.batches(["game", "red", "blue", "result", "reason", "message"]) if causes else ():
        for row in rows.filter(codes(rows, "reason", FORFEITS) >= 0).to_pylist():
            cause, text = (row["blue" if row["result"] == "red" else "red"], row["reason"]), row["message"] or ""
            if text not in found[cause]:
                if used[cause] and used[cause] + len(text) > room / causes:
                    continue
                used[cause] += len(text) + _ENTRY_BYTES
            message = found[cause].setdefault(text, Message())
            message.count += 1
            if len(message.games) < _GAMES_LISTED:
                message.games.append(row["game"])
    return found


def _shelve(shown: Shown, shelf: viewer.Shelf) -> list[str]:
    """Add the games that the summary features. Returns what was wrong with any that cannot be played back."""
    faults = []
    for entry in shown.summary["featured"]:
        try:
            shelf.add(shown, entry["game"], view(replay.load(shown.run.path, entry["game"]), entry["why"]))
        except HexdiveError as error:
            faults.append(str(error))
    return faults

"""A tournament's result as plain data: ratings, the crosstable, sizes and colours, forfeits and time."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from pipeline.batch import Run
from pipeline.cachex.board.rules import COLOURS
from pipeline.cachex.results import ratings
from pipeline.cachex.results.printout import gist, show
from pipeline.cachex.results.sprt import Sprt
from pipeline.cachex.results.standings import COLUMNS, Standings
from pipeline.cachex.runs.fixtures import STRIDE
from pipeline.cachex.runs.table import REASONS

__all__ = ["headline", "show", "summarise", "table"]

Entries = list[dict[str, Any]]


def summarise(run: Run) -> dict[str, Any]:
    names = [agent["name"] for agent in run.growing["agents"]]
    standings = Standings(names)
    test = run.settings.get("sprt")
    sprt = test and Sprt(test["elo0"], test["elo1"], test["agent"])
    for rows in run.batches(COLUMNS):
        standings.add(rows)
        if sprt and rows["game"][0].as_py() < STRIDE:
            sprt.add(rows)

    # Wins, losses and draws of one agent against another, and the losses that were forfeits.
    records = np.zeros((len(names), len(names), 4), np.int64)
    for (red, blue, _), meeting in standings.meetings.items():
        records[red, blue] += [*meeting.results, meeting.forfeited[1]]
        records[blue, red] += [*meeting.results[[1, 0, 2]], meeting.forfeited[0]]
    crosstable = _crosstable(standings, records)
    rated = _ratings(standings, records)
    return {
        "games": int(standings.reasons.sum()),
        "distinct_games": sum(entry["distinct"] for entry in crosstable) // 2,
        "sizes": run.identity["sizes"],
        "agents": names,
        "ratings": rated,
        "crosstable": crosstable,
        "by_size": _by_size(standings),
        "by_agent": _by_agent(standings),
        "first_moves": _first_moves(standings),
        "reasons": {reason: int(count) for reason, count in zip(REASONS, standings.reasons, strict=True) if count},
        "forfeits": _forfeits(standings),
        "time": _time(standings, records),
        "repeats": [
            {key: entry[key] for key in ("agent", "opponent", "games", "distinct")}
            for entry in crosstable
            if entry["distinct"] < entry["games"] and names.index(entry["agent"]) < names.index(entry["opponent"])
        ],
        "absent": [{"agent": name, "message": why} for name, why in run.settings.get("absent", {}).items()],
        "sprt": sprt.state() if sprt else None,
        "featured": _featured(standings, [names.index(entry["agent"]) for entry in rated]),
    }


def _record(counts: np.ndarray) -> dict[str, Any]:
    wins, losses, draws = counts[:3].tolist()
    games, points = wins + losses + draws, wins + draws / 2
    score = points / games if games else None
    return {"games": games, "wins": wins, "draws": draws, "losses": losses, "points": points, "score": score}


def _crosstable(standings: Standings, records: np.ndarray) -> Entries:
    entries = []
    for one, other in np.argwhere(records.any(axis=2)).tolist():
        record, distinct = _record(records[one, other]), standings.distinct(one, other)
        entry = {"agent": standings.names[one], "opponent": standings.names[other], **record, "distinct": distinct}
        entry["forfeits"] = int(records[one, other, 3])
        entry["score_low"], entry["score_high"] = ratings.score_interval(record["score"], distinct)
        entry["elo"], entry["low"], entry["high"] = ratings.elo_difference(record["score"], distinct)
        entries.append(entry)
    return entries


def _ratings(standings: Standings, records: np.ndarray) -> Entries:
    entries = [
        {"agent": name, "elo": None, "low": None, "high": None, **_record(total), "forfeits": int(total[3])}
        for name, total in zip(standings.names, records.sum(axis=1), strict=True)
    ]
    # A pairing keeps its score, and weighs as much as its distinct games.
    points = np.zeros(records.shape[:2])
    for one, other in np.argwhere(records.any(axis=2)).tolist():
        points[one, other] = _record(records[one, other])["score"] * standings.distinct(one, other)
    if len(active := np.flatnonzero(records.any(axis=(1, 2)))):
        for agent, elo, margin in zip(active, *ratings.fit(points[np.ix_(active, active)]), strict=True):
            entries[agent] |= {"elo": float(elo), "low": float(elo - margin), "high": float(elo + margin)}
    return sorted(entries, key=lambda entry: np.inf if entry["elo"] is None else -round(entry["elo"], 6))


def _by_size(standings: Standings) -> Entries:
    totals: dict[int, np.ndarray] = defaultdict(lambda: np.zeros(4, np.int64))
    for (_, _, n), meeting in standings.meetings.items():
        totals[n] += [*meeting.results, meeting.turns]
    entries = []
    for n in sorted(totals):
        red, blue, draw, turns = totals[n].tolist()
        games = red + blue + draw
        entries.append({"n": n, "games": games, "red": red, "blue": blue, "draw": draw, "mean_turns": turns / games})
    return entries


def _by_agent(standings: Standings) -> Entries:
    totals: dict[tuple[int, int, int], np.ndarray] = defaultdict(lambda: np.zeros(3, np.int64))
    for (red, blue, n), meeting in standings.meetings.items():
        totals[red, n, 0] += meeting.results
        totals[blue, n, 1] += meeting.results[[1, 0, 2]]
    return [
        {"agent": standings.names[agent], "n": n, "colour": COLOURS[colour], **_record(totals[agent, n, colour])}
        for agent, n, colour in sorted(totals)
    ]


def _first_moves(standings: Standings) -> Entries:
    entries = []
    for n, action in np.argwhere(standings.first_moves[0]).tolist():
        games, points, steals = standings.first_moves[:, n, action].tolist()
        cell = {"n": n, "r": action // n, "q": action % n}
        entries.append({**cell, "games": int(games), "red_score": points / games, "stolen": int(steals)})
    return entries


def _forfeits(standings: Standings) -> Entries:
    return [
        {
            "agent": standings.names[agent],
            "reason": reason,
            "count": count,
            "examples": list(standings.examples[agent, reason].values()),
        }
        for (agent, reason), count in sorted(standings.forfeits.items())
    ]


def _time(standings: Standings, records: np.ndarray) -> Entries:
    return [
        {
            "agent": standings.names[agent],
            "games": games,
            "cpu_s": float(standings.cpu_s[agent]),
            "mean_s": float(standings.cpu_s[agent] / games),
            "max_s": float(standings.max_s[agent]),
            "peak_mb": None if np.isnan(standings.peak_mb[agent]) else float(standings.peak_mb[agent]),
        }
        for agent, games in enumerate(records[:, :, :3].sum(axis=(1, 2)).tolist())
        if games
    ]


def _featured(standings: Standings, order: list[int]) -> Entries:
    """Games worth watching. The first is the hardest-fought win between the best agents that played one out."""
    rank, names = {agent: place for place, agent in enumerate(order)}, standings.names
    wins: list[tuple[int, int, int, int]] = []
    draws: list[tuple[int, int, int, int]] = []
    for (red, blue, _), meeting in standings.meetings.items():
        for result, (turns, number) in meeting.longest.items():
            winner, loser = (blue, red) if result == 1 else (red, blue)
            (draws if result == 2 else wins).append((rank[winner], rank[loser], -turns, -number))
    chosen: dict[int, str] = {}
    upsets = [win for win in wins if win[0] > win[1]]
    for winner, loser, _, game in sorted(wins)[:1] + sorted(upsets, key=lambda win: (win[1] - win[0], win))[:1]:
        chosen.setdefault(game, f"the longest win by {names[order[winner]]} over {names[order[loser]]}")
    for place in range(min(len(order), 6)):
        for winner, loser, _, game in sorted(win for win in wins if win[0] == place)[:1]:
            chosen.setdefault(game, f"the longest win by {names[order[winner]]} over {names[order[loser]]}")
    for one, other, _, game in sorted(draws)[:1]:
        chosen[game] = f"a draw between {names[order[one]]} and {names[order[other]]}"
    for (agent, reason), examples in sorted(standings.examples.items())[:2]:
        chosen[int(next(iter(examples.values()))["game"])] = f"a forfeit by {names[agent]}: {reason}"
    return [{"game": game, "why": why} for game, why in chosen.items()]


def headline(summary: dict[str, Any]) -> str:
    field = f"{len(summary['agents']):,} agents on size {', '.join(map(str, summary['sizes']))}"
    return f"{field}: {summary['ratings'][0]['agent']} leads" if summary["games"] else field


def table(run: Run, summary: dict[str, Any]) -> Iterator[Sequence[Any]]:
    """A row for each agent, best first, then one for each that could not be imported."""
    counts = ("games", "wins", "draws", "losses", "forfeits", "points")
    yield ("rank", "agent", "elo", "elo_low", "elo_high", *counts, "score", "mean_cpu_s", "max_cpu_s", "note")
    times = {entry["agent"]: entry for entry in summary["time"]}
    for rank, entry in enumerate(summary["ratings"], 1):
        used = times.get(entry["agent"], {})
        lost = [forfeit for forfeit in summary["forfeits"] if forfeit["agent"] == entry["agent"]]
        yield (
            rank,
            entry["agent"],
            *(_rounded(entry[key], 1) for key in ("elo", "low", "high")),
            *(entry[key] for key in counts),
            _rounded(entry["score"], 4),
            *(_rounded(used.get(key), 6) for key in ("mean_s", "max_s")),
            " / ".join(f"{f['count']} {f['reason']}: {gist(f['examples'][0]['message'])}" for f in lost),
        )
    for entry in summary["absent"]:
        note = "cannot be imported: " + gist(entry["message"])
        yield (None, entry["agent"], None, None, None, *[0] * len(counts), None, None, None, note)


def _rounded(value: float | None, places: int) -> float | None:
    return None if value is None else round(value, places)

"""Verifying stored games by playing them again under the plain rules."""

import math
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from pipeline.batch import Run
from pipeline.batch.workers import parallel_map
from pipeline.cachex.game import COLOURS, Game, IllegalAction
from pipeline.cachex.gamelog import Inconsistent, read_log, recognises
from pipeline.cachex.schedule import STRIDE
from pipeline.cachex.seat import FORFEITS

__all__ = ["check_file", "check_run", "recognises"]

_COLUMNS = ["game", "seed", "n", "red", "blue", "result", "reason", "actions"]
_PIECE = 2000  # games; a run of more than two pieces is shared among workers


def check_run(run: Run, fault: Callable[[str], None]) -> str:
    facts = run.seed, run.identity["sizes"], [agent["name"] for agent in run.growing["agents"]]
    pieces = (
        (rows.slice(first, _PIECE).to_pylist(), *facts)
        for rows in run.batches(_COLUMNS)
        for first in range(0, len(rows), _PIECE)
    )
    games = len(run.done)
    for found in (parallel_map if games > 2 * _PIECE else map)(_check_piece, pieces):
        for text in found:
            fault(text)
    return f"{games:,} games"


def check_file(path: Path, fault: Callable[[str], None]) -> str:
    try:
        record = read_log(path)
    except Inconsistent as error:
        fault(f"line {error.line}: {error.cause}")
        return "a log"
    return f"a log of {len(record.actions)} turns" + (", with no verdict" if record.result is None else "")


def _check_piece(piece: tuple[Any, ...]) -> list[str]:
    rows, *facts = piece
    return [f"game {row['game']}: {text}" for row in rows for text in faults_of(row, *facts)]


def faults_of(row: dict[str, Any], seed: int, sizes: list[int], names: list[str]) -> Iterator[str]:
    pairing, index = divmod(row["game"], STRIDE)
    later = (1 + math.isqrt(8 * pairing + 1)) // 2
    if later >= len(names):
        yield "no pairing has this number"
        return
    pair = names[pairing - later * (later - 1) // 2], names[later]
    due = {"seed": seed, "n": sizes[index // 2 % len(sizes)], "red": pair[index % 2], "blue": pair[1 - index % 2]}
    if wrong := [key for key in due if row[key] != due[key]]:
        yield f"{wrong[0]} is {row[wrong[0]]}, where the schedule has {due[wrong[0]]}"
        return
    if row["actions"] is None or None in row["actions"]:
        yield "its actions are missing"
        return

    game = Game(row["n"])
    try:
        for action in row["actions"]:
            game.play(action)
    except IllegalAction as error:
        yield f"turn {len(game.actions) + 1} is illegal: {error}"
        return
    stored = f"it is stored as {row['result']} by {row['reason']}"
    if game.result:
        if (row["result"], row["reason"]) != (game.result, game.reason):
            yield f"{stored}, but its moves give {game.result} by {game.reason}"
    elif row["reason"] not in FORFEITS or row["result"] not in COLOURS:
        yield f"{stored}, but its moves do not end the game"
    elif row["reason"] == "illegal" and row["result"] == COLOURS[game.mover]:
        yield f"{stored}, but only the winner was to move"

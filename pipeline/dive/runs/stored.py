"""Getting games back out of a run: from its replays, or by playing them again from their numbers."""

import os
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import numpy as np

from pipeline.batch import Run
from pipeline.dive.board.record import Record
from pipeline.dive.board.rules import RULE_SETS
from pipeline.errors import InputError

if TYPE_CHECKING:
    from pipeline.dive.players.settings import DiveSettings


def rules_of(run: Run) -> str:
    if run.identity.get("rules") not in RULE_SETS:
        raise InputError("names no rule set that this hexdive knows", run.path)
    return run.identity["rules"]


def best_games(run: Run, count: int) -> list[int]:
    """The numbers of the highest-scoring games, best first."""
    games, scores = np.empty((2, 0), np.int64)
    for table in run.batches(["game", "score"]):
        games, scores = np.append(games, table["game"].to_numpy()), np.append(scores, table["score"].to_numpy())
        if len(scores) > count:
            high = scores >= np.partition(scores, -count)[-count]
            games, scores = games[high], scores[high]
        order = np.lexsort((games, -scores))[:count]
        games, scores = games[order], scores[order]
    return games.tolist()


def load_game(run: Run, game: int | None = None, run_policy: bool = False) -> Record:
    """A game of the run, by default its best."""
    if game is None:
        game = next(iter(best_games(run, 1)), None)
        if game is None:
            raise InputError("has no finished game yet", run.path)
    row = run.row(game)
    if row is None:
        raise InputError(f"has no game {game}; it has {run.done or 'none yet'}", run.path)
    if stored := run.row(game, "replays"):
        return Record(stored["record"] or [], rules_of(run), row["score"], game)
    (record,) = play_again(run, [game])
    return Record(record.numbers, record.rules, row["score"], game)


def play_again(run: Run, games: Sequence[int]) -> Iterator[Record]:
    from pipeline.dive.players.player import Player

    settings = settings_of(run)
    player = Player(settings, run.seed or 0)
    for game in games:
        played = player.play(np.array([game]), keep=lambda score: True)
        yield Record(played.records[game].tolist(), settings.rules, int(played.columns["score"][0]), game)


def settings_of(run: Run) -> "DiveSettings":
    """The settings that play the run's games, or an `InputError` that says why this hexdive cannot."""
    from pipeline.dive.players.schedule import Schedule
    from pipeline.dive.players.settings import DiveSettings
    from pipeline.dive.players.weights import SHIPPED, Weights
    from pipeline.dive.runs.job import OWN_WEIGHTS

    identity, weights = run.identity, None
    if identity.get("policy") != "classic":
        files = (run.path / OWN_WEIGHTS, str(run.settings.get("weights_file", SHIPPED)), SHIPPED)
        loaded = (Weights.load(file) for file in files if os.path.isfile(file))
        weights = next((each for each in loaded if each.sha256 == identity.get("weights")), None)
        if weights is None:
            raise InputError(f"needs its weights to play a game again; copy them to {OWN_WEIGHTS} in it", run.path)
    schedule, by_value = Schedule.parse(str(identity.get("schedule"))), identity.get("schedule_by") == "value"
    settings = DiveSettings(rules_of(run), schedule, bool(identity.get("reset")), weights, by_value)
    if settings.identity() != identity:
        cause = f"was played by hexdive {run.manifest.version}, which plays differently; only its replays can be shown"
        raise InputError(cause, run.path)
    return settings

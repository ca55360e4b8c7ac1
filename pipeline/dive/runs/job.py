"""A batch of DIVE games, for the batch layer."""

import heapq
import threading
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pyarrow as pa

from pipeline.batch import Best, Job, Layout, Numbers, Rows
from pipeline.dive.board.rules import Position
from pipeline.dive.players.player import ENDINGS, Games, Player
from pipeline.dive.players.settings import DiveSettings
from pipeline.errors import InputError

GAMES = pa.schema(
    {
        "game": pa.int64(),
        "seed": pa.int64(),
        "score": pa.int64(),
        "moves": pa.int64(),
        "max_tile": pa.int64(),
        "resets": pa.int64(),
        "cpu_s": pa.float64(),
        "policy": pa.string(),
        "rules": pa.string(),
        "abandoned_moves": pa.int64(),
        "ending": pa.string(),
    }
)
REPLAYS = pa.schema({"game": pa.int64(), "score": pa.int64(), "record": pa.list_(pa.int32())})

OWN_WEIGHTS = "policy.weights"  # in a run: a copy of the user's weights, so that its games can be played again
MAX_GAMES = 10**12
BEST_KEPT = 10

_PIECE_SECONDS = 0.25
_players = threading.local()


@dataclass
class DiveJob(Job):
    """`watch` is shown each game's number and every position, which needs `Options(verbose=True)`."""

    chosen: DiveSettings
    seed: int
    ngames: int = 100
    replay_above: int = 5_000_000
    watch: Callable[[int, Position], None] | None = field(default=None, repr=False)

    game = "dive"

    def __post_init__(self) -> None:
        if not 1 <= self.ngames <= MAX_GAMES:
            raise InputError(f"--ngames must be from 1 to 10^12, not {self.ngames}")
        if not 0 <= self.seed < 2**53:
            raise InputError(f"--seed must be from 0 to 2^53 - 1, not {self.seed}")
        if not 0 <= self.replay_above < 2**63:
            raise InputError(f"--replay-above must be a score from 0 to 2^63 - 1, not {self.replay_above}")
        self.layout = Layout("games", GAMES, best=Best("replays", REPLAYS, "score", self.replay_above, BEST_KEPT))

    def identity(self) -> dict[str, Any]:
        return self.chosen.identity()

    def settings(self) -> dict[str, Any]:
        file = self.chosen.weights_file
        return {"weights_file": file} if file else {}

    def wanted(self) -> Numbers:
        return Numbers.span(0, self.ngames)

    def prepare(self) -> None:
        self._player().prepare()

    def tally(self) -> "LiveSummary":
        return LiveSummary(self.chosen.reset)

    def play(self, numbers: np.ndarray) -> Iterator[Rows]:
        best: list[int] = []

        def keep(score: int) -> bool:
            """Whether a game is above the threshold, or among the best so far."""
            if len(best) < BEST_KEPT:
                heapq.heappush(best, score)
                return True
            return heapq.heappushpop(best, score) != score or score > self.replay_above

        while len(numbers):
            games = self._player().play(numbers, keep, _PIECE_SECONDS, self.watch)
            yield self._rows(games)
            numbers = numbers[len(games.columns["game"]) :]

    def _player(self) -> Player:
        if getattr(_players, "job", None) is not self:
            _players.job, _players.player = self, Player(self.chosen, self.seed)
        return _players.player

    def _rows(self, games: Games) -> Rows:
        chosen, columns = self.chosen, games.columns
        count = len(columns["game"])
        main = {
            **columns,
            "seed": np.full(count, self.seed),
            "policy": [chosen.policy] * count,
            "rules": [chosen.rules] * count,
            "ending": [ENDINGS[status] for status in columns["ending"].tolist()],
        }
        recorded = np.searchsorted(columns["game"], list(games.records))
        best = {
            "game": columns["game"][recorded],
            "score": columns["score"][recorded],
            "record": [record.astype(np.int32) for record in games.records.values()],
        }
        if chosen.weights and chosen.weights_file and columns["game"][0] == 0:
            return Rows(main, best, {OWN_WEIGHTS: chosen.weights.to_bytes()})
        return Rows(main, best)


@dataclass
class LiveSummary:
    reset: bool
    games: int = 0
    points: float = 0.0
    highest: int = 0
    resets: int = 0

    columns = ("score", "resets")

    def add(self, table: pa.Table) -> None:
        scores = table["score"].to_numpy()
        self.games += len(scores)
        self.points += scores.sum(dtype=float)
        self.highest = scores.max(initial=self.highest)
        self.resets += table["resets"].to_numpy().sum()

    def line(self) -> str:
        if not self.games:
            return ""
        completed = f", completed {100 * self.games / (self.games + self.resets):.3g}%" if self.reset else ""
        return f"mean {self.points / self.games:,.0f}, highest {self.highest:,}{completed}"

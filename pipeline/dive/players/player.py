"""A policy, ready to play: the kernels with the arrays that they work in."""

import functools
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from kernels.dive import game, rules
from pipeline.dive.board.rules import RULE_SETS, Position, unchecked_position
from pipeline.dive.players.settings import DiveSettings
from pipeline.dive.players.weights import Weights, aligned

ENDINGS = {
    game.NO_MOVE: "no-move",
    game.PAST_VALUE: "value-limit",
    game.PAST_SEEDS: "seed-limit",
    game.PAST_MOVES: "move-limit",
}
_TO_THE_END = 2**62


@dataclass(frozen=True)
class Games:
    """Columns for some games, and the records that were asked for, by game number."""

    columns: dict[str, np.ndarray]
    records: dict[int, np.ndarray]


class Player:
    """Plays the games of one random seed. Each thread needs its own."""

    def __init__(self, settings: DiveSettings, seed: int = 0) -> None:
        self._rule_set = RULE_SETS.index(settings.rules)
        self._game = np.zeros(game.GAME_SIZE, np.int64)
        self._record = np.empty(game.RECORD_SIZE, np.int16)
        chosen = np.zeros(game.SCHEDULE, np.int64)
        chosen[[game.RANDOM_SEED, game.RULE_SET, game.RESET]] = seed, self._rule_set, settings.reset
        chosen[[game.BY_VALUE, game.STEPS]] = settings.by_value, len(settings.schedule.steps)
        state = (self._game, self._record, np.zeros(1, np.uint64), np.append(chosen, settings.schedule.steps))
        if settings.weights is None:
            from kernels.dive.play_classic import advise, play

            network: tuple[np.ndarray, ...] = ()
        else:
            from kernels.dive.play_learned import advise, play

            network = search_arrays(settings.weights)
        self._play = functools.partial(play, *network, *state)
        self._advise = functools.partial(advise, *network)

    def prepare(self) -> None:
        """Compile or load the kernel, so that no game's time includes that."""
        self._play(0, 0)
        self._game[game.STATUS] = game.NEW

    def play(
        self,
        numbers: np.ndarray,
        keep: Callable[[int], bool] = lambda score: False,
        seconds: float = float("inf"),
        watch: Callable[[int, Position], None] | None = None,
    ) -> Games:
        """Play these games in order, stopping early once `seconds` of CPU are used.

        `keep` says by the score whether a game's record is wanted. `watch` is shown every position, with its game.
        """
        self.prepare()
        ends = np.empty((len(numbers), game.GAME_SIZE - rules.SIZE), np.int64)
        scores, clock, records = [], [time.thread_time()], {}
        state, counters = self._game, self._game[rules.SIZE :]
        for index, number in enumerate(numbers.tolist()):
            if watch is None:
                self._play(number, _TO_THE_END)
            else:
                for position in self._steps(number):
                    watch(number, position)
            ends[index] = counters
            scores.append(state.item(rules.SCORE))
            if keep(scores[-1]):
                records[number] = self._record[: 2 + 2 * state[game.MOVES]].copy()
            clock.append(time.thread_time())
            if clock[-1] - clock[0] > seconds:
                break
        slots = {
            "moves": game.MOVES,
            "max_tile": game.LARGEST_TILE,
            "resets": game.RESETS,
            "abandoned_moves": game.ABANDONED_MOVES,
            "ending": game.STATUS,
        }
        columns = {name: ends[: len(scores), slot - rules.SIZE].copy() for name, slot in slots.items()}
        columns |= {"game": numbers[: len(scores)], "score": np.array(scores, np.int64), "cpu_s": np.diff(clock)}
        return Games(columns, records)

    def _steps(self, number: int) -> Iterator[Position]:
        self._play(number, 0)
        while self._game[game.STATUS] != game.NO_MOVE:
            yield from_array(self._game)
            if self._game[game.STATUS] != game.PLAYING:
                return
            self._play(number, 1)

    def values(self, position: Position, depth: int) -> list[float | None]:
        """The value of up, right, down and left, with None for an illegal move."""
        values = np.empty(4)
        self._advise(to_array(position), depth, self._rule_set, values)
        return [value if value >= 0 else None for value in values.tolist()]


def search_arrays(weights: Weights) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The table, the head and an empty cache, for one thread's `learned` search."""
    from kernels.dive.learned import CACHE_SLOTS

    return aligned(weights.table), aligned(weights.head), np.zeros(2 * CACHE_SLOTS, np.uint64)


def to_array(position: Position) -> np.ndarray:
    array = np.zeros(rules.SIZE, np.int64)
    array[: rules.SEEDS + len(position.seeds)] = *position.board, position.score, len(position.seeds), *position.seeds
    return array


def from_array(array: np.ndarray) -> Position:
    numbers = array.tolist()
    seeds = numbers[rules.SEEDS : rules.SEEDS + numbers[rules.SEED_COUNT]]
    return unchecked_position(tuple(numbers[: rules.CELLS]), tuple(seeds), numbers[rules.SCORE])

"""A tournament, as a job for the batch layer."""

import contextlib
import functools
import itertools
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa

from pipeline.batch import Job, Layout, Numbers, Options, Rows, Run
from pipeline.batch.backends.workers import usable_cpus
from pipeline.cachex.agents.specs import BuiltIn, Entrant, Outside, Spec, Unavailable, check_limit, enter, parse_specs
from pipeline.cachex.board.rules import SIZES
from pipeline.cachex.play.match import play_game
from pipeline.cachex.results.sprt import Sprt, check_hypotheses
from pipeline.cachex.runs.fixtures import MAX_AGENTS, STRIDE, Fixtures, first_number, fixtures
from pipeline.cachex.runs.table import RESULTS, SCHEMA, codes
from pipeline.errors import InputError

# Raise this with any change to the schedule, the seeds or the way that outside agents are hosted.
PLAY_SIGNATURE = 1

MAX_OPENING = 4  # no game can be won sooner than turn 5
_KERNEL_SECONDS, _KERNEL_GAMES = 0.1, 1 << 14


@dataclass(frozen=True)
class TournamentSettings:
    sizes: tuple[int, ...] = (8,)
    games: int = 100  # for each pairing and size; an odd number is rounded up
    seconds: float | None = None  # None is n * n, and 0 is no limit
    megabytes: float = 100.0
    opening: int = 2
    gauntlet: bool = False
    sprt: tuple[float, float] | None = None

    def __post_init__(self) -> None:
        if not self.sizes or any(n not in SIZES for n in self.sizes):
            raise InputError(f"--size must be from {SIZES[0]} to {SIZES[-1]}")
        object.__setattr__(self, "sizes", tuple(sorted(set(self.sizes))))
        most = STRIDE // len(self.sizes) // 2 * 2
        if not 1 <= self.games <= most:
            raise InputError(f"--games must be from 1 to {most:,}, not {self.games}")
        object.__setattr__(self, "games", self.games + self.games % 2)
        check_limit(self.seconds or 0, "--time")
        check_limit(self.megabytes, "--space")
        if not 0 <= self.opening <= MAX_OPENING:
            raise InputError(f"--opening must be from 0 to {MAX_OPENING}, not {self.opening}")
        if self.sprt:
            check_hypotheses(*self.sprt)

    def limits(self, n: int) -> tuple[float, float]:
        return n * n if self.seconds is None else self.seconds, self.megabytes


class Tournament(Job):
    """Agents that cannot be imported are left out, and listed in `absent` with the reason."""

    game = "cachex"
    layout = Layout("games", SCHEMA, block=1 << 16)

    def __init__(self, agents: Sequence[str], settings: TournamentSettings | None = None, seed: int = 0) -> None:
        self.rules, self.seed = settings or TournamentSettings(), seed
        if not 2 <= len(agents) <= MAX_AGENTS:
            raise InputError(f"a tournament takes from 2 to {MAX_AGENTS} agents, not {len(agents)}")
        if self.rules.sprt and len(agents) != 2:
            raise InputError(f"--sprt compares two agents, not {len(agents)}")
        specs = parse_specs(agents)
        if any(spec.target == "human" for spec in specs):
            raise InputError("human plays only in `hexdive referee`")
        self.absent: dict[str, str] = {}
        with ThreadPoolExecutor(usable_cpus()) as pool:
            found = list(pool.map(self._examine, specs, [self._enter(spec) for spec in specs]))
        self.absent = {spec.name: self.absent[spec.name] for spec in specs if spec.name in self.absent}
        self.entrants = [entrant for entrant in found if entrant]
        self.first = specs[0].name
        if len(self.entrants) < 2 or (self.rules.gauntlet and self.first in self.absent):
            raise InputError("\n".join(["there is no game to play:", *self.absences()]))
        self.isolate = any(isinstance(entrant, Outside) for entrant in self.entrants)

    def _enter(self, spec: Spec) -> Entrant | None:
        try:
            return enter(spec)
        except Unavailable as error:
            if spec.target.isdecimal():
                raise InputError(f"{spec.target} is no agent; for several sizes, write --size 8 --size 9") from None
            self.absent[spec.name] = str(error)
            return None

    def _examine(self, spec: Spec, entrant: Entrant | None) -> Entrant | None:
        try:
            if isinstance(entrant, Outside):
                entrant.examine(*self.rules.limits(max(self.rules.sizes)))
        except Unavailable as error:
            self.absent[spec.name] = str(error)
            return None
        return entrant

    def absences(self) -> list[str]:
        return [
            f"{name} cannot be imported:" + (" " if "\n" not in why else "\n") + why
            for name, why in self.absent.items()
        ]

    def join(self, options: Options) -> None:
        """Put the agents in the order of the run in `--out`, so that one which has been mended joins at the end."""
        with contextlib.suppress(InputError):  # reported when the folder is opened
            names = [agent["name"] for agent in Run(options.out).growing.get("agents", [])] if options.out else []
            self.entrants.sort(key=lambda entrant: names.index(entrant.name) if entrant.name in names else len(names))

    def identity(self) -> dict[str, Any]:
        rules = self.rules
        return {
            "sizes": list(rules.sizes),
            "time": "n*n" if rules.seconds is None else float(rules.seconds),
            "space": float(rules.megabytes),
            "opening": rules.opening,
            "signature": PLAY_SIGNATURE,
        }

    def growing(self) -> dict[str, list[Any]]:
        return {"agents": [entrant.identity for entrant in self.entrants]}

    def settings(self) -> dict[str, Any]:
        test = self.rules.sprt and {"elo0": self.rules.sprt[0], "elo1": self.rules.sprt[1], "agent": self.first}
        return {"absent": self.absent, "sprt": test}

    def wanted(self) -> Numbers:
        names, count = [entrant.name for entrant in self.entrants], self.rules.games * len(self.rules.sizes)
        starts = [
            first_number(one, other)
            for one, other in itertools.combinations(range(len(names)), 2)
            if not self.rules.gauntlet or self.first in (names[one], names[other])
        ]
        return Numbers((start, start + count) for start in starts)

    def stopper(self) -> Callable[[pa.Table], int | None] | None:
        return Sprt(*self.rules.sprt, self.first).add if self.rules.sprt else None

    def tally(self) -> "_Score | None":
        return _Score(self.first) if len(self.entrants) == 2 or self.rules.gauntlet else None

    def prepare(self) -> None:
        built_in = [entrant for entrant in self.entrants if isinstance(entrant, BuiltIn)]
        for entrant in built_in:
            entrant.agent().prepare()
        if len(built_in) > 1:
            from pipeline.cachex.agents.simple import Random
            from pipeline.cachex.play import inkernel

            inkernel.random_opening(3, 1, 0)
            inkernel.play_games(fixtures(np.arange(1), [3], 0), np.array([Random({}).style] * 2), 0)

    def play(self, numbers: np.ndarray) -> Iterator[Rows]:
        for part in np.split(numbers, np.flatnonzero(np.diff(numbers // STRIDE)) + 1):
            places = sorted(self._fixtures(part[:1]).seats[0])
            pair = [entrant for place in places if isinstance(entrant := self.entrants[place], BuiltIn)]
            opening, styles = 0, None
            if len(pair) == 2:
                from pipeline.cachex.play.inkernel import styles_of

                opening, styles = self.rules.opening, styles_of([entrant.agent() for entrant in pair])
            if styles is None:
                yield from (self._play_one(part[i : i + 1], opening) for i in range(len(part)))
            else:
                yield from self._play_many(part, styles, opening)

    def _fixtures(self, numbers: np.ndarray) -> Fixtures:
        return fixtures(numbers, self.rules.sizes, self.seed or 0)

    def _play_one(self, number: np.ndarray, opening: int) -> Rows:
        games = self._fixtures(number)
        n, seeds, actions = int(games.sizes[0]), games.seeds[0].tolist(), []
        if opening:
            from pipeline.cachex.play.inkernel import random_opening

            actions = random_opening(n, opening, seeds[2])
        red, blue = (
            functools.partial(self.entrants[place].seat, seed, *self.rules.limits(n))
            for place, seed in zip(games.seats[0], seeds, strict=False)
        )
        row = play_game(red, blue, n, actions)
        played = {name: pa.array([value], SCHEMA.field(name).type) for name, value in row.items()}
        return self._rows(number, games, opening, played)

    def _play_many(self, numbers: np.ndarray, styles: np.ndarray, opening: int) -> Iterator[Rows]:
        from pipeline.cachex.play.inkernel import play_games

        count = 2
        while len(numbers):
            part, numbers, started = numbers[:count], numbers[count:], time.monotonic()
            games = self._fixtures(part)
            later = (games.seats == games.seats.max()).astype(np.int64)  # places in `styles`
            played = play_games(Fixtures(games.sizes, later, games.seeds), styles, opening)
            pace = len(part) / max(time.monotonic() - started, 1e-6)
            count = max(1, min(int(pace * _KERNEL_SECONDS), 16 * count, _KERNEL_GAMES))
            yield self._rows(part, games, opening, played)

    def _rows(self, numbers: np.ndarray, games: Fixtures, opening: int, played: dict[str, Any]) -> Rows:
        names = pa.array([entrant.name for entrant in self.entrants])
        columns = {
            "game": numbers,
            "seed": np.full(len(numbers), self.seed),
            "n": games.sizes,
            "red": names.take(games.seats[:, 0].copy()),
            "blue": names.take(games.seats[:, 1].copy()),
            "opening": np.full(len(numbers), opening),
            **played,
        }
        return Rows({field.name: columns.get(field.name, pa.nulls(len(numbers), field.type)) for field in SCHEMA})


class _Score:
    """The live line: how the first agent is doing."""

    columns = ("red", "result")

    def __init__(self, name: str) -> None:
        self._name, self._counts = name, np.zeros(3, np.int64)

    def add(self, table: pa.Table) -> None:
        result, is_red = codes(table, "result", RESULTS), codes(table, "red", [self._name]) == 0
        self._counts += np.bincount(np.where(is_red | (result == 2), result, 1 - result), minlength=3)

    def line(self) -> str:
        wins, losses, draws = self._counts
        return f"{self._name[:30]}: {wins:,} won, {draws:,} drawn, {losses:,} lost"

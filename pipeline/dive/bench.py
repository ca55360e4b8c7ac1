"""`hexdive bench dive`. Ours and the peer take turns in short rounds, so that a drifting machine treats both alike."""

import math
import os
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from pipeline.batch.backends.workers import usable_cpus
from pipeline.dive.board.rules import RULE_SETS
from pipeline.dive.players.player import Player
from pipeline.dive.players.settings import DiveSettings
from pipeline.dive.runs.summary import with_interval
from pipeline.errors import HexdiveError, InputError
from pipeline.report.spelling import digits, percent
from pipeline.statistics.estimates import Moments, Z, log_scores, median, share

ROUNDS = 10
_SEED = 20_000_001  # nothing was tuned on these games
_PEER_GAMES_A_SECOND = (1000, 25, 0.25)  # roughly, by depth: only to size its rounds
_HUNT_BUDGET_GAMES = 200_000


@dataclass
class Timing:
    """Rounds of some games each."""

    games: list[int] = field(default_factory=list)
    seconds: list[float] = field(default_factory=list)

    @property
    def per_game(self) -> float:
        return sum(self.seconds) / sum(self.games)

    @property
    def error(self) -> float:
        """The standard error of `per_game`, as a share of it."""
        rounds = Moments.of(np.array(self.seconds) - self.per_game * np.array(self.games))
        return rounds.error * len(self.games) / sum(self.seconds)

    def __str__(self) -> str:
        return f"{_spread(1000 * self.per_game, self.error)} ms a game, {sum(self.games):,} games"

    def times_faster(self, other: "Timing") -> str:
        return _spread(other.per_game / self.per_game, math.hypot(self.error, other.error))


class Ours:
    """A player that goes through fresh games, and keeps their scores."""

    def __init__(self, settings: DiveSettings) -> None:
        self._player, self.timing, self.scores = Player(settings, _SEED), Timing(), np.empty(0, np.int64)
        self.moves = Timing()  # the same rounds, with moves in place of games
        self._player.prepare()

    def round(self, seconds: float) -> None:
        numbers = np.arange(len(self.scores), len(self.scores) + 20_000 * math.ceil(seconds))
        started = time.process_time()
        columns = self._player.play(numbers, seconds=seconds).columns
        self.timing.seconds.append(time.process_time() - started)
        self.timing.games.append(len(columns["score"]))
        self.moves.seconds.append(self.timing.seconds[-1])
        self.moves.games.append(int(columns["moves"].sum() + columns["abandoned_moves"].sum()))
        self.scores = np.append(self.scores, columns["score"])

    def strength(self) -> str:
        mean = with_interval(Moments.of(log_scores(self.scores)).estimate(math.exp), "{:,.0f}".format)
        middle = with_interval(median(lambda: [self.scores]), "{:,.0f}".format)
        millions = with_interval(share(int(np.sum(self.scores >= 10**6)), len(self.scores)), percent)
        return f"geometric mean {mean}, median {middle}, a million {millions}"


class Peer:
    """diveAI at one depth."""

    def __init__(self, program: Path, depth: int) -> None:
        if not (program.is_file() and os.access(program, os.X_OK)):
            raise InputError("is not a program; --peer takes the path of a built diveAI", program)
        self._program, self._depth, self.timing = program.resolve(), depth, Timing()

    def round(self, seconds: float) -> None:
        games = max(round(seconds * _PEER_GAMES_A_SECOND[self._depth]), 1)
        flags = ("-n", games, "-d", self._depth, "-s", _SEED + len(self.timing.games))
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        _run([self._program, *flags])
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        self.timing.seconds.append(after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime)
        self.timing.games.append(games)


def classic(peer: Path | None, seconds: float) -> Iterator[str]:
    for depth in range(3):
        rival = Peer(peer, depth) if peer else None
        ours = race({rules: DiveSettings.of("classic", rules, depth=depth) for rules in RULE_SETS}, rival, seconds)
        yield f"classic, {f'-d {depth}' if depth else 'default schedule'}:"
        yield from _speeds(ours, rival)
        yield f"  web takes {ours['diveai'].timing.times_faster(ours['web'].timing)} times as long as diveai"
        yield f"  diveai scores: {ours['diveai'].strength()}"


def learned(peer: Path | None, seconds: float) -> Iterator[str]:
    for schedule, depth, length in ((None, 1, 4 * seconds), ("0", 0, seconds)):
        rival = Peer(peer, depth) if peer else None
        ours = race({rules: DiveSettings.of("learned", rules, schedule) for rules in RULE_SETS}, rival, length)
        yield f"learned, {'default schedule, beside -d 1' if depth else '--schedule 0, beside the default'}:"
        yield from _speeds(ours, rival)
        yield from (f"  {rules} scores: {each.strength()}" for rules, each in ours.items())


def hunt(peer: Path | None, seconds: float) -> Iterator[str]:
    rival = Peer(peer, 0) if peer else None
    ours = race({rules: DiveSettings.of("learned", rules, reset=True) for rules in RULE_SETS}, rival, 2 * seconds)
    yield "learned, --reset:"
    if rival:
        yield f"  diveAI: {rival.timing}"
    for rules, each in ours.items():
        found, spent = int(np.sum(each.scores > 10**6)), sum(each.timing.seconds)
        line = f"  {rules}: {found:,} games above a million in {spent:.1f} CPU-s, the best {each.scores.max():,}"
        if rival and found:
            budget = _HUNT_BUDGET_GAMES * rival.timing.per_game
            rate = _spread(found * budget / spent, math.hypot(found**-0.5, rival.timing.error))
            line += f"; that is {rate} in the {budget:.0f} s of diveAI's {_HUNT_BUDGET_GAMES:,} games"
        yield line


def command(peer: Path | None, seconds: float) -> Iterator[str]:
    """Wall-clock times of the whole command."""
    run_dive = (sys.executable, "-m", "jobs.run_dive", "--seed", _SEED, "--out", "run")
    imports = (sys.executable, "-c", "import numba, pyarrow.parquet")
    commands = (imports, (*run_dive, "-n", 1), (*run_dive, "-n", 1, "--policy", "classic"))
    rounds = [[_run(each) for each in commands] for _ in range(6)][1:]  # the first warms the caches
    floor, *ours = (statistics.median(times) for times in zip(*rounds, strict=True))
    yield f"start-up: importing numba and pyarrow.parquet takes {floor:.2f} s (medians of {len(rounds)})"
    for policy, taken in zip(("learned", "classic"), ours, strict=True):
        yield f"  one {policy} game: {taken:.2f} s, {taken / floor:.2f} times that"
    if usable_cpus() > 1:
        games = math.ceil(40_000 * seconds)
        one, two = (_run((*run_dive, "--policy", "classic", "-n", games, "-j", jobs)) for jobs in (1, 2))
        yield f"workers: {games:,} classic games take {one:.1f} s on one, {two:.1f} s on two; {one / two:.2f} times"


PARTS = {"classic": classic, "learned": learned, "hunt": hunt, "command": command}


def race(settings: dict[str, DiveSettings], rival: Peer | None, seconds: float) -> dict[str, Ours]:
    ours = {name: Ours(each) for name, each in settings.items()}
    racers: list[Ours | Peer] = [*ours.values(), *([rival] if rival else [])]
    for _ in range(ROUNDS):
        for racer in racers:
            racer.round(seconds / ROUNDS)
    return ours


def _speeds(ours: dict[str, Ours], rival: Peer | None) -> Iterator[str]:
    if rival:
        yield f"  diveAI: {rival.timing}"
    for rules, each in ours.items():
        against = f"; {each.timing.times_faster(rival.timing)} times diveAI's speed" if rival else ""
        yield f"  {rules}: {each.timing}{against}"


def _spread(value: float, error: float) -> str:
    return f"{digits(value)} ({digits(value * math.exp(-Z * error))} to {digits(value * math.exp(Z * error))})"


def _run(words: Sequence[object]) -> float:
    """Run a command in a scratch folder, and give its wall-clock time."""
    with tempfile.TemporaryDirectory() as folder:
        started = time.perf_counter()
        try:
            done = subprocess.run([*map(str, words)], cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
        except OSError as error:
            raise InputError(f"cannot be run: {error.strerror}", str(words[0])) from None
        if done.returncode:
            raise HexdiveError(f"{words[0]} failed with status {done.returncode}: {done.stderr.decode()[-300:]}")
        return time.perf_counter() - started

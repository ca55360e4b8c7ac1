"""`run-cachex`'s flags."""

import contextlib
import dataclasses
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pipeline.batch import Options, Run, choose_seed, run_batch
from pipeline.batch.request import Request, argument
from pipeline.errors import InputError
from pipeline.terminal import messages, printable

if TYPE_CHECKING:
    from pipeline.cachex.intake.lineup import Lineup
    from pipeline.cachex.runs.job import Tournament
    from pipeline.cachex.runs.settings import TournamentSettings

_GAMES, _SPRT_GAMES, _OPENING = 100, 100_000, 2
_CROWDED_FILE = 10**6  # games


@dataclass
class CachexRequest(Request):
    agents: tuple[str, ...] = argument("an agent")
    size: tuple[int, ...] | None = None
    games: int | None = None
    seed: int | None = None
    time: float | None = None
    space: float = 100
    gauntlet: bool = False
    sprt: tuple[float, float] | None = None
    opening: int | None = None
    no_openings: bool = False
    force_openings: bool = False
    roster: Path | None = None
    python: str | None = None
    panel: tuple[str, ...] | None = None
    swiss: int | None = None
    anchor: str | None = None
    update: bool = False
    dry_run: bool = False  # the caller then asks for `preview`

    program = ("run-cachex",)

    def job(self, options: Options) -> "Tournament":
        from pipeline.cachex.runs.changes import take_in
        from pipeline.cachex.runs.job import Tournament

        settings, stored = self._settings(options), _stored(options)
        job = Tournament(self._lineup(settings, stored), settings)
        job.seed = self.seed = choose_seed(self.seed, options)
        job.join(options)
        self._advise(job, stored)
        if stored:
            take_in(job, stored, self.update, options)
        self._absent = ", ".join(job.absent)
        return job

    def play(self, options: Options) -> Run:
        job = self.job(options)
        return _play_rounds(job, options) if self.swiss else run_batch(job, options)

    def preview(self, options: Options) -> dict[str, Any]:
        """What `--dry-run` reports."""
        from pipeline.cachex.runs.job import Tournament, can_play
        from pipeline.cachex.runs.preview import preview

        settings, stored, job = self._settings(options), _stored(options), None
        lineup = self._lineup(settings, stored)
        if can_play(lineup, settings):
            job = Tournament(lineup, settings, (stored.seed or 0) if stored and self.seed is None else self.seed or 0)
            job.join(options)
        return preview(lineup, job, stored)

    def call(self, batch: dict[str, Any]) -> Run:
        """A program gets its run even if agents were left out, as some of a class always are."""
        self._for_a_program = True
        return super().call(batch)

    def left_out(self) -> InputError | None:
        if not self._absent or getattr(self, "_for_a_program", False):
            return None
        return InputError(f"played without {self._absent}, which cannot be imported")

    def _settings(self, options: Options) -> "TournamentSettings":
        from pipeline.cachex.runs.settings import TournamentSettings, parse_anchor

        if self.update and not options.out:
            raise InputError("--update needs --out, the run to update")
        return TournamentSettings(
            sizes=(8,) if self.size is None else self.size,
            games=self.games if self.games is not None else _SPRT_GAMES if self.sprt else _GAMES,
            seconds=self.time,
            megabytes=self.space,
            opening=0 if self.no_openings else _OPENING if self.opening is None else self.opening,
            gauntlet=self.gauntlet,
            sprt=self.sprt,
            swiss=self.swiss,
            force_openings=self.force_openings,
            anchor=None if self.anchor is None else parse_anchor(self.anchor),
        )

    def _lineup(self, settings: "TournamentSettings", stored: Run | None) -> "Lineup":
        from pipeline.cachex.intake.lineup import gather
        from pipeline.cachex.runs.job import lineup_for
        from pipeline.cachex.runs.pairings import names_of

        known, is_class = set(names_of(stored) if stored else ()), bool(self.panel or self.swiss)
        lineup = lineup_for(gather(self.agents, self.roster, self.panel or (), self.python, is_class, known), settings)
        for column in lineup.unused_columns():
            messages.print(printable(f"warning: {column}"))
        return lineup

    def _advise(self, job: "Tournament", stored: Run | None) -> None:
        from pipeline.cachex.runs.fixtures import STRIDE

        if self.games and self.games % 2:
            messages.print(f"Games come in pairs, so each pairing plays {job.rules.games} on each size.")
        warnings = [*job.absences(), *(f"{name}: {note}" for name, note in job.lineup.notes().items())]
        if self.opening and job.rules.opening and job.isolate and not self.force_openings:
            warnings.append("--opening is only for games between built-in agents, unless you add --force-openings")
        if stored and (width := stored.layout.block // STRIDE) * job.rules.meeting > _CROWDED_FILE:
            warnings.append(
                f"this run keeps {width} pairings in a file, which is slow at so many games; a new one is not"
            )
        for warning in warnings:
            messages.print(printable(f"warning: {warning}"))


def _stored(options: Options) -> Run | None:
    with contextlib.suppress(InputError):  # reported when the folder is opened
        if options.out and (run := Run(options.out)).game == "cachex" and "agents" in run.growing:
            return run
    return None


def _play_rounds(job: "Tournament", options: Options) -> Run:
    """Each round is a batch. A shard, such as a task of --backend slurm, plays only rounds that have been drawn."""
    from pipeline.batch.storage.folder import default_folder
    from pipeline.batch.storage.manifest import Manifest

    if not job.rounds:
        if options.shard:
            raise InputError("--swiss draws each round from the last, so it cannot take --shard; try --backend slurm")
        job.draw_round(None)
    if not options.out:
        options = dataclasses.replace(options, out=default_folder(Manifest.of(job, "")))
        job.join(options)
    while True:
        if options.progress:
            messages.print(f"Round {len(job.rounds)} of {max(job.rules.swiss or 0, len(job.rounds))}")
        run = run_batch(job, options)
        if options.shard or not run.finished or not job.undrawn_games():
            return run
        job.draw_round(run)

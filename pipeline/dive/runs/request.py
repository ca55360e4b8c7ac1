"""`run-dive`'s flags."""

import dataclasses
import json
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pipeline import values
from pipeline.batch import Options, Run, choose_seed, run_batch
from pipeline.batch.job import ENDLESS
from pipeline.batch.options import with_flags
from pipeline.batch.request import Request
from pipeline.batch.storage.folder import default_folder
from pipeline.batch.storage.manifest import Manifest
from pipeline.dive.board.positions import as_fields
from pipeline.dive.board.rules import Position
from pipeline.dive.runs.naming import with_parameters
from pipeline.terminal import messages

if TYPE_CHECKING:
    from pipeline.dive.runs.job import DiveJob

USUAL_GAMES = 100


@dataclasses.dataclass
class DiveRequest(Request):
    ngames: int | None = None
    seed: int | None = None
    depth: int = 0
    verbose: bool = False
    reset: bool = False
    policy: Any = "learned"  # text, or a function
    rules: str = "web"
    schedule: str | None = None
    replay_above: int = 5_000_000
    until: int | None = None
    start: str | None = None
    goal: int | None = None

    program = ("run-dive",)

    def __post_init__(self) -> None:
        if not isinstance(self.schedule, str | None):
            self.schedule = str(values.whole(self.schedule, "--schedule"))
        if not callable(self.policy):
            self.policy = values.text(self.policy, "--policy")
        if isinstance(self.start, Position):
            self.start = json.dumps(as_fields(self.start))
        super().__post_init__()

    def job(self, options: Options) -> "DiveJob":
        from pipeline.dive.board.screen import Screen
        from pipeline.dive.players.settings import DiveSettings
        from pipeline.dive.runs.job import DiveJob
        from pipeline.dive.runs.start import read_start

        start = None if self.start is None else read_start(self.start)
        settings = DiveSettings.of(self.policy, self.rules, self.schedule, self.depth, self.reset, start, self.goal)
        ngames = self.ngames if self.ngames is not None else ENDLESS if self.until else USUAL_GAMES
        job = DiveJob(settings, 0, ngames, self.replay_above, until=self.until)
        if settings.policy == "evaluate":
            job.prepare()  # so that one that does not compile leaves no run behind
        # A function has no command line until the run's folder is known, and that depends on the seed.
        announced = dataclasses.replace(options, command=()) if callable(self.policy) else options
        job.seed = self.seed = choose_seed(self.seed, announced)
        if self.verbose:
            screen = Screen()
            job.watch = lambda game, position: screen.show(position, f"Game {game}")
        return job

    def command(self, batch: dict[str, Any]) -> tuple[str, ...]:
        """`play` adds a function's --policy."""
        return Request.command(dataclasses.replace(self, policy="learned") if callable(self.policy) else self, batch)

    def play(self, options: Options) -> Run:
        options = dataclasses.replace(options, verbose=self.verbose)
        job = self.job(options)
        flags = []
        if job.chosen.custom and callable(self.policy):  # the manifest and Slurm's tasks name the run's copy of it
            from pipeline.dive.players.custom.source import KEPT

            folder = Path(options.out or default_folder(Manifest.of(job, "")))
            flags += ["--policy", with_parameters(folder / KEPT, job.chosen.custom.parameters)]
        if job.chosen.start and self.start == "-":  # nor can they read standard input again
            flags += ["--start", json.dumps(as_fields(job.chosen.start))]
        run = run_batch(job, dataclasses.replace(options, command=with_flags(options.command, *flags)))
        if job.until and options.progress:
            finder = "No game has reached" if job.reached_by is None else f"Game {job.reached_by} is the first to reach"
            messages.print(f"{finder} {job.until:,}.")
        return run

"""`run-dive`'s flags."""

import dataclasses
from typing import TYPE_CHECKING

from pipeline import values
from pipeline.batch import Options, Run, choose_seed
from pipeline.batch.request import Request

if TYPE_CHECKING:
    from pipeline.dive.runs.job import DiveJob


@dataclasses.dataclass
class DiveRequest(Request):
    ngames: int = 100
    seed: int | None = None
    depth: int = 0
    verbose: bool = False
    reset: bool = False
    policy: str = "learned"
    rules: str = "web"
    schedule: str | None = None
    replay_above: int = 5_000_000

    program = ("run-dive",)

    def __post_init__(self) -> None:
        if not isinstance(self.schedule, str | None):
            self.schedule = str(values.whole(self.schedule, "--schedule"))
        super().__post_init__()

    def job(self, options: Options) -> "DiveJob":
        from pipeline.dive.board.screen import Screen
        from pipeline.dive.players.settings import DiveSettings
        from pipeline.dive.runs.job import DiveJob

        settings = DiveSettings.of(self.policy, self.rules, self.schedule, self.depth, self.reset)
        job = DiveJob(settings, 0, self.ngames, self.replay_above)
        job.seed = self.seed = choose_seed(self.seed, options)
        if self.verbose:
            screen = Screen()
            job.watch = lambda game, position: screen.show(position, f"Game {game}")
        return job

    def play(self, options: Options) -> Run:
        return super().play(dataclasses.replace(options, verbose=self.verbose))

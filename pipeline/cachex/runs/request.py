"""`run-cachex`'s flags."""

from dataclasses import dataclass

from pipeline.batch import Job, Options, choose_seed
from pipeline.batch.request import Request, argument
from pipeline.errors import InputError
from pipeline.terminal import messages, printable

_GAMES, _SPRT_GAMES = 100, 100_000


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
    opening: int = 2
    no_openings: bool = False

    program = ("run-cachex",)

    def job(self, options: Options) -> Job:
        from pipeline.cachex.runs.job import Tournament, TournamentSettings

        games = self.games if self.games is not None else _SPRT_GAMES if self.sprt else _GAMES
        sizes, opening = (8,) if self.size is None else self.size, 0 if self.no_openings else self.opening
        settings = TournamentSettings(sizes, games, self.time, self.space, opening, self.gauntlet, self.sprt)
        job = Tournament(self.agents, settings)
        job.seed = self.seed = choose_seed(self.seed, options)
        job.join(options)
        if settings.games != games:
            messages.print(f"Games come in pairs, so each pairing plays {settings.games} on each size.")
        for absence in job.absences():
            messages.print(printable(f"warning: {absence}"))
        self._absent = ", ".join(job.absent)
        return job

    def left_out(self) -> InputError | None:
        return InputError(f"played without {self._absent}, which cannot be imported") if self._absent else None

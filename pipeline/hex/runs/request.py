"""The flags of `hexdive prove` and `hexdive solve`."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from pipeline.batch import Options, Run
from pipeline.batch.request import Request, argument
from pipeline.errors import InputError
from pipeline.hex.board.diagram import Side
from pipeline.hex.board.names import side_named
from pipeline.hex.board.sources import Reading
from pipeline.hex.runs.inputs import Inputs, read_inputs

if TYPE_CHECKING:
    from pipeline.hex.runs.job import ProveJob


@dataclass
class _HexRequest(Request):
    files: tuple[str, ...] = argument("a file")
    time: float = 60.0
    memory: int = 2048
    to_move: str | None = None

    def job(self, options: Options) -> "ProveJob":
        raise NotImplementedError

    def play(self, options: Options) -> Run:
        job = self.job(options)
        from pipeline.hex.runs.rounds import run_in_rounds

        run = run_in_rounds(job, options)
        job.tidy(run)
        return run

    def left_out(self) -> InputError | None:
        return self._error

    def _side(self) -> Side | None:
        return None if self.to_move is None else side_named(self.to_move, "--to-move")

    def _read(self, how: Reading) -> Inputs:
        if (move := how.get("move")) is not None and move < 0:
            raise InputError(f"--move must be 0 or more, not {move}")
        inputs = read_inputs(self.files, how)
        self._error = inputs.tell()
        if not inputs.files:
            raise self._error or InputError(f"everything was skipped, so there is nothing to {self.program[1]}")
        return inputs


@dataclass
class ProveRequest(_HexRequest):
    minimal: bool = False
    shrink: bool = False
    intrusions: bool = False
    move: int | None = None

    program = ("hexdive", "prove")

    def job(self, options: Options) -> "ProveJob":
        from pipeline.hex.automatic.prove import ProveSettings
        from pipeline.hex.runs.job import ProveJob

        settings = ProveSettings(self.time, self.memory, self._side(), self.minimal, self.shrink, self.intrusions)
        if self.intrusions and settings.to_move == "red":
            raise InputError("--intrusions answers Blue's first moves, so it cannot go with --to-move red")
        return ProveJob(self._read(Reading(move=self.move, unsettled=settings.to_move)), settings)


@dataclass
class SolveRequest(_HexRequest):
    all_moves: bool = False
    move: int | None = None

    program = ("hexdive", "solve")

    def job(self, options: Options) -> "ProveJob":
        from pipeline.hex.automatic.prove import ProveSettings
        from pipeline.hex.runs.job import SolveJob

        settings = ProveSettings(self.time, self.memory, all_moves=self.all_moves)
        if not self.files:
            raise InputError("give a file or a link to solve, such as game.sgf or 'https://hexworld.org/board/#5,c3'")
        return SolveJob(self._read(Reading(move=self.move, to_move=self._side(), boards=True)), settings)

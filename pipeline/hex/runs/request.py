"""`hexdive prove`'s flags."""

from dataclasses import dataclass
from typing import cast

from pipeline.batch import Job, Options
from pipeline.batch.request import Request, argument
from pipeline.errors import InputError
from pipeline.hex.board.diagram import Side
from pipeline.report.spelling import counted
from pipeline.terminal import messages, printable

_ERRORS_SHOWN = 200


@dataclass
class ProveRequest(Request):
    files: tuple[str, ...] = argument("a file")
    time: float = 60.0
    memory: int = 2048
    to_move: str | None = None
    minimal: bool = False

    program = ("hexdive", "prove")

    def job(self, options: Options) -> Job:
        from pipeline.hex.automatic.prove import ProveSettings
        from pipeline.hex.runs.job import ProveJob, read_inputs

        to_move = cast(Side | None, self.to_move and self.to_move.lower())
        settings, inputs = ProveSettings(self.time, self.memory, to_move, self.minimal), read_inputs(self.files)
        self._errors = inputs.errors
        for note in inputs.skipped:
            messages.print(printable(note))
        # The last error is raised, so that each is told once.
        for error in inputs.errors[:-1][:_ERRORS_SHOWN]:
            messages.print(printable(f"error: {error}"))
        if len(inputs.errors) - 1 > _ERRORS_SHOWN:
            messages.print(f"and {counted(len(inputs.errors) - 1 - _ERRORS_SHOWN, 'more error')}")
        if not inputs.files:
            raise self.left_out() or InputError("every puzzle was skipped, so there is nothing to prove")
        return ProveJob(inputs, settings)

    def left_out(self) -> InputError | None:
        return self._errors[-1] if self._errors else None

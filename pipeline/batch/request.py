"""A batch command's own flags, and carrying them out. The command and its Python function both come through here."""

import dataclasses
import inspect
from typing import Any, ClassVar

import numpy as np

from pipeline import values
from pipeline.batch import summary
from pipeline.batch.backends.dispatch import Unfinished, run_batch
from pipeline.batch.job import Job
from pipeline.batch.options import Options
from pipeline.batch.storage.run import Run
from pipeline.errors import InputError

_SHARD_SUMMARY_ROWS = 10**8  # the most that all shards together read for summaries of an unfinished run


def argument(name: str) -> Any:
    """The field for a command's arguments, where the others are for flags."""
    return dataclasses.field(default=(), metadata={"name": name})


@dataclasses.dataclass
class Request:
    """A subclass has a field for each long flag. Values take the types of their annotations, or are refused."""

    program: ClassVar[tuple[str, ...]]

    def __post_init__(self) -> None:
        values.conform_fields(self)

    def job(self, options: Options) -> Job:
        """Check the flags, and then set any `seed` field with `choose_seed`."""
        raise NotImplementedError

    def play(self, options: Options) -> Run:
        return run_batch(self.job(options), options)

    def left_out(self) -> InputError | None:
        """After `play`: bad input that the run went ahead without."""
        return None

    def command(self, batch: dict[str, Any]) -> tuple[str, ...]:
        """The command line that asks for the same, with these values of the shared flags."""
        arguments: list[str] = []
        flags: list[str] = []
        for field in dataclasses.fields(self):
            value = getattr(self, field.name)
            if "name" in field.metadata:
                arguments += map(str, value)
            elif value != field.default:
                flags += _words(field.name, value, together=field.type == tuple[float, float] | None)
        for name, value in batch.items():
            flags += _words(name, "/".join(map(str, values.several(value))) if name == "shard" and value else value)
        dashed = any(word.startswith("-") for word in arguments)
        return (*self.program, *flags, "--", *arguments) if dashed else (*self.program, *arguments, *flags)

    def options(self, batch: dict[str, Any]) -> Options:
        """From the values that a program gave for the shared flags."""
        shared = list(inspect.signature(Options.of).parameters)[1:]
        if unknown := [name for name in batch if name not in shared]:
            known = [*(field.name for field in dataclasses.fields(self)), *shared]
            raise InputError(f"{' '.join(self.program)} has no {unknown[0]}; it takes {', '.join(known)}")
        options = Options.of(self.program, **batch)
        address = {"scheduler": options.scheduler} if options.client else {}
        return dataclasses.replace(options, command=self.command(batch | address))

    def call(self, batch: dict[str, Any]) -> Run:
        """Do all that the command does but print the summary."""
        options = self.options(batch)
        try:
            run, _ = close(self.play(options), options)
        except Unfinished as failure:
            close(failure.run, options)
            raise
        if error := self.left_out():
            raise InputError(f"{error.cause}\nThe rest is in {run.path}.", error.file, error.line)
        return run


def _words(name: str, value: Any, together: bool = False) -> list[str]:
    flag = values.flag(name)
    if value is None or isinstance(value, bool | np.bool_):
        return [flag] if value else []
    if together:
        return [flag, *map(str, value)]
    pairs = ((flag, str(item)) for item in values.several(value))
    return [word for pair in pairs for word in (["=".join(pair)] if pair[1].startswith("-") else pair)]


def close(run: Run, options: Options) -> tuple[Run, dict[str, Any] | None]:
    """Write summary.json and return it, unless this is one of many shards of a long run that is not finished."""
    if options.shard and options.shard[1] * len(run.wanted) > _SHARD_SUMMARY_ROWS and not run.finished:
        return run, None
    return summary.save(run)

"""Plays numbered work in chunks on many workers and stores it as Parquet. It knows no game."""

from pipeline.batch.backends.dispatch import choose_seed, run_batch
from pipeline.batch.job import Best, Job, Layout, Rows, Tally
from pipeline.batch.numbers import Numbers
from pipeline.batch.options import Options
from pipeline.batch.storage.run import Run

__all__ = ["Best", "Job", "Layout", "Numbers", "Options", "Rows", "Run", "Tally", "choose_seed", "run_batch"]

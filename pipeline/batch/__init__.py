"""Plays numbered work in chunks on many workers and stores it as Parquet. It knows no game."""

from pipeline.batch.job import Best, Job, Layout, Options, Rows, Tally
from pipeline.batch.numbers import Numbers
from pipeline.batch.run import Run
from pipeline.batch.runner import choose_seed, run_batch

__all__ = ["Best", "Job", "Layout", "Numbers", "Options", "Rows", "Run", "Tally", "choose_seed", "run_batch"]

"""The Slurm back end: `queue` speaks to Slurm, `submit` makes job arrays, and `watcher` sees a run through."""

from pipeline.batch.backends.slurm.watcher import DEFAULT_TASKS, Watcher, check_usable

__all__ = ["DEFAULT_TASKS", "Watcher", "check_usable"]

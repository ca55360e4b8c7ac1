"""A worker's first step. It is run by its path, because a user's own pipeline.py may hide our package until then."""

import runpy
from pathlib import Path

if "parent" in (given := globals()):
    claim = runpy.run_path(str(Path(__file__).parents[2] / "claim.py"))["claim"]
    claim("pipeline", "kernels", *(["jobs"] if given["with_jobs"] else []))

    from pipeline.batch.backends.workers import become_worker

    become_worker(given["parent"], given["replies"])

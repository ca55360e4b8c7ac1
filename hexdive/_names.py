"""Importing this makes `pipeline` and `kernels` mean hexdive's packages, whatever else has those names."""

import os
import runpy

claim = runpy.run_path(os.path.join(os.path.dirname(os.path.dirname(__file__)), "pipeline", "claim.py"))["claim"]
claim("pipeline", "kernels")

"""Play, prove and measure DIVE, Cachex and Hex in bulk.

Each batch command is a function here, whose keywords are its long flags. `hexdive.dive`, `hexdive.cachex` and
`hexdive.hex` have each game's rules and formats.

>>> run = hexdive.run_dive(ngames=100, seed=7, policy="classic")
>>> len(run.table())
100
"""

import importlib
from types import ModuleType
from typing import TYPE_CHECKING

from hexdive import _names  # noqa: F401
from hexdive._prove import prove
from hexdive._run_cachex import run_cachex
from hexdive._run_dive import run_dive
from hexdive._runs import Run, compare, open_run, report, runs
from hexdive._solve import solve
from pipeline import __version__
from pipeline.errors import HexdiveError, InputError

if TYPE_CHECKING:
    from hexdive import cachex, dive, hex

__all__ = [
    "HexdiveError", "InputError", "Run", "__version__", "cachex", "compare", "dive", "hex", "open_run", "prove",
    "report", "run_cachex", "run_dive", "runs", "solve",
]  # fmt: skip


def __getattr__(name: str) -> ModuleType:
    if name in ("cachex", "dive", "hex"):
        return importlib.import_module(f"hexdive.{name}")
    raise AttributeError(f"module 'hexdive' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__

"""Where the installed commands start."""

import importlib

from hexdive._names import claim


def _start(module: str) -> None:
    claim("jobs")
    importlib.import_module(f"jobs.{module}").main()


def hexdive() -> None:
    _start("hexdive")


def run_cachex() -> None:
    _start("run_cachex")


def run_dive() -> None:
    _start("run_dive")

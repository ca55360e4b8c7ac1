"""Finding a game's own code by name, so that a new game needs no edit here."""

import importlib
import importlib.util
import pkgutil
from types import ModuleType

import pipeline
from pipeline.errors import InputError


def games() -> list[str]:
    """The packages of `pipeline` that can check their results."""
    packages = (module.name for module in pkgutil.iter_modules(pipeline.__path__) if module.ispkg)
    return [name for name in packages if name != "batch" and importlib.util.find_spec(f"pipeline.{name}.check")]


def hook(game: str, name: str) -> ModuleType:
    """The module pipeline/<game>/<name>.py."""
    module = f"pipeline.{game}.{name}"
    try:
        if game != "batch":
            return importlib.import_module(module)
    except ModuleNotFoundError as error:
        if error.name not in (module, f"pipeline.{game}"):
            raise
    raise InputError(f"this hexdive has no {name} for the game {game!r}")

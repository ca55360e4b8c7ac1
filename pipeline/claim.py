"""Making sure that a common name, such as `pipeline`, means our package and not a user's file or another package.

That name may be hidden when this file is needed, so it is run by its path, and imports nothing of ours.
"""

import importlib.machinery
import importlib.util
import os
import sys
from collections.abc import Callable

_ROOT = os.path.dirname(os.path.dirname(os.path.realpath(__file__)))


def claim(*names: str) -> None:
    for name in names:
        folder, loaded = os.path.join(_ROOT, name), sys.modules.get(name)
        found = loaded.__spec__ if loaded else importlib.util.find_spec(name)
        if found and folder in map(os.path.realpath, found.submodule_search_locations or ()):
            continue
        other = getattr(loaded, "__file__", None) or (found and found.origin) or f"another {name}"
        if loaded:
            raise ImportError(f"{other} is in the way of hexdive's own package {name!r}: rename it or leave it out")
        ours = importlib.machinery.PathFinder.find_spec(name, [_ROOT])
        assert ours
        ours.submodule_search_locations = [folder]
        module = sys.modules[name] = importlib.util.module_from_spec(ours)
        if ours.loader:
            ours.loader.exec_module(module)
        if found:
            module.__getattr__ = _explaining(name, other)  # type: ignore[method-assign]


def _explaining(name: str, hidden: str) -> Callable[[str], None]:
    """For a program that asks our package for something in the module that it now hides."""

    def missing(attribute: str) -> None:
        if attribute.startswith("__") or importlib.util.find_spec(f"{name}.{attribute}"):
            raise AttributeError(attribute)
        raise ImportError(f"{hidden} and hexdive's own package {name!r} have one name, so a program can use only one")

    return missing

"""The weights that order the search's moves. They change how fast a proof is found, and never what it proves."""

import functools
from pathlib import Path
from typing import Any

import numpy as np

from kernels.hex.memory import TABLES
from pipeline.errors import HexdiveError

LAYERS = ("move_layer_1", "move_layer_2", "move_output", "position_layer", "position_output")
SHAPES = {name: (int(TABLES[name][1]), TABLES[name][2]) for name in LAYERS}
SHIPPED = Path(__file__).with_name("weights.npz")
_VERSION = 1

Weights = dict[str, np.ndarray]


@functools.cache
def shipped_weights() -> Weights:
    with np.load(SHIPPED, allow_pickle=False) as stored:
        assert stored["version"] == _VERSION
        return {name: stored[name].reshape(SHAPES[name]) for name in LAYERS}


def save_weights(weights: Weights, path: Path) -> None:
    arrays: dict[str, Any] = {"version": _VERSION, **weights}
    partial = path.with_name(f"{path.name}.part")
    try:
        with partial.open("wb") as stream:
            np.savez(stream, **arrays)
        partial.replace(path)
    except OSError as error:
        raise HexdiveError(f"{path}: cannot be written: {error.strerror}") from None

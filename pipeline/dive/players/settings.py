"""Everything but the random seed that decides how a game of DIVE goes."""

import os
from dataclasses import dataclass
from typing import Any

from kernels.dive.rules import MAX_DEPTH
from pipeline.dive.board.rules import rule_set_named
from pipeline.dive.players.schedule import Schedule
from pipeline.dive.players.weights import SHIPPED, Weights
from pipeline.errors import InputError

CLASSIC_SCHEDULE = "0,6500:1,250000:2"
LEARNED_SCHEDULE = "1,5000:2"
HUNT_SCHEDULE = "0,50000:1,3000000:2"  # by the score that the game is expected to reach

# Each policy's play signature. `hexdive bench dive` prints them, and a test fails if play changes without them.
SIGNATURES = {"classic": "af0519f8fc88", "learned": "3debd06ca934"}


@dataclass(frozen=True)
class DiveSettings:
    """Make one with `DiveSettings.of`. Without `weights`, the policy is `classic`."""

    rules: str
    schedule: Schedule
    reset: bool = False
    weights: Weights | None = None
    by_value: bool = False  # whether the schedule goes by the expected final score, as in a hunt
    weights_file: str | None = None  # if the weights are a user's own

    @classmethod
    def of(
        cls,
        policy: str | os.PathLike[str] | Weights = "learned",
        rules: str = "web",
        schedule: str | None = None,
        depth: int = 0,
        reset: bool = False,
    ) -> "DiveSettings":
        """From the values of run-dive's flags."""
        if not 0 <= depth <= MAX_DEPTH:
            raise InputError(f"--depth must be from 0 to {MAX_DEPTH}, not {depth}")
        weights, file = (policy, None) if isinstance(policy, Weights) else _weights(os.fspath(policy))
        by_value = weights is not None and reset and schedule is None
        if schedule is None:
            schedule = HUNT_SCHEDULE if by_value else CLASSIC_SCHEDULE if weights is None else LEARNED_SCHEDULE
        return cls(rule_set_named(rules), Schedule.parse(schedule).at_least(depth), reset, weights, by_value, file)

    @property
    def policy(self) -> str:
        return "classic" if self.weights is None else "learned"

    def identity(self) -> dict[str, Any]:
        return {
            "rules": self.rules,
            "policy": self.policy,
            "weights": self.weights and self.weights.sha256,
            "schedule": str(self.schedule),
            "schedule_by": "value" if self.by_value else "score",
            "reset": self.reset,
            "signature": SIGNATURES[self.policy],
        }


def _weights(name: str) -> tuple[Weights | None, str | None]:
    if name.lower() == "classic":
        return None, None
    if name.lower() == "learned":
        return Weights.load(SHIPPED), None
    if not os.path.exists(name):
        raise InputError(f"--policy must be classic, learned or a file of weights; there is no file {name!r}")
    return Weights.load(name), os.path.abspath(name)

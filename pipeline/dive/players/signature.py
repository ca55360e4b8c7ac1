"""A policy's play signature: a hash of some games' moves, which changes only when play does."""

import hashlib

import numpy as np

from pipeline.dive.board.rules import RULE_SETS
from pipeline.dive.players.player import Player
from pipeline.dive.players.settings import DiveSettings

# By policy: a schedule, whether to reset, and how many games.
_SAMPLES = {
    "classic": ((None, False, 200), (None, True, 10), ("1", False, 5), ("2,300:0", False, 1)),
    "learned": ((None, False, 5), (None, True, 6), ("0", False, 100), ("4,100:3,400:0", False, 1)),
}


def signature(policy: str) -> str:
    digest = hashlib.sha256()
    for rules in RULE_SETS:
        for schedule, reset, games in _SAMPLES[policy]:
            player = Player(DiveSettings.of(policy, rules, schedule, reset=reset), seed=1)
            for record in player.play(np.arange(games), keep=lambda score: True).records.values():
                digest.update(record.astype("<i2").tobytes())
    return digest.hexdigest()[:12]

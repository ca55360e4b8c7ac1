"""Elo ratings and their 95% intervals. A draw is half a win."""

import math

import numpy as np

Z = 1.959963984540054
ELO = 400 / math.log(10)  # Elo points in one unit of log-odds


def expected_score(elo: float) -> float:
    return 1 / (1 + math.exp(-elo / ELO))


def elo_of(score: float) -> float:
    return ELO * math.log(score / (1 - score))


def score_interval(score: float, games: float) -> tuple[float, float]:
    """Wilson's interval for a share of the points."""
    spread = Z * math.sqrt(score * (1 - score) * games + Z * Z / 4)
    low, high = ((score * games + Z * Z / 2 + sign * spread) / (games + Z * Z) for sign in (-1, 1))
    return (0.0 if score == 0 else low), (1.0 if score == 1 else high)


def elo_difference(score: float, games: float) -> tuple[float, float, float]:
    """One side's lead over the other, with its interval. As in `fit`, one drawn game is added."""
    share = (score * games + 0.5) / (games + 1)
    margin = Z * ELO / math.sqrt((games + 1) * share * (1 - share))
    return elo_of(share), elo_of(share) - margin, elo_of(share) + margin


def fit(points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Bradley-Terry ratings with a mean of 0, and their margins, where agent i took `points[i, j]` off agent j.

    Each agent is given one drawn game, shared among its opponents, so that a clean sweep has a finite rating.
    Every agent must have played.
    """
    met = (points + points.T) > 0
    share = 1 / met.sum(axis=1)
    points = points + met * (share[:, None] + share) / 4
    games, strength = points + points.T, np.zeros(len(points))
    for _ in range(500):
        chance = 1 / (1 + np.exp(strength - strength[:, None]))
        weight = games * chance * chance.T
        covariance = np.linalg.pinv(np.diag(weight.sum(axis=1)) - weight, rcond=1e-13, hermitian=True)
        step = covariance @ (points - games * chance).sum(axis=1)
        longest = np.abs(step).max()
        strength += step / max(1.0, 2 * longest)  # Newton's method, held back where it could overshoot
        if longest < 1e-9:
            break
    return ELO * (strength - strength.mean()), Z * ELO * np.sqrt(np.diag(covariance))

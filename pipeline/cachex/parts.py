"""Cachex as shared code sees it: a `pipeline.games.Game`."""

from pathlib import Path

from pipeline import games
from pipeline.cachex import signatures

TITLE = "Cachex"
TEMPLATES = Path(__file__).with_name("report")
SIGNATURES = signatures.SIGNATURES


def summaries() -> games.Summaries:
    from pipeline.cachex.results import summary

    return summary


def digests() -> None:
    return None


def comparisons() -> games.Comparisons:
    from pipeline.cachex.runs import compare

    return compare


def checks() -> games.Checks:
    from pipeline.cachex.runs import check

    return check


def reports() -> games.Reports:
    from pipeline.cachex.report import contents

    return contents


def replays() -> games.Replays:
    from pipeline.cachex.runs import replay

    return replay


def moves() -> games.Moves:
    from pipeline.cachex.runs import moves

    return moves

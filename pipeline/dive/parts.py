"""DIVE as shared code sees it: a `pipeline.games.Game`."""

from pathlib import Path

from pipeline import games
from pipeline.dive import signatures

TITLE = "DIVE"
TEMPLATES = Path(__file__).with_name("report")
SIGNATURES = signatures.SIGNATURES


def summaries() -> games.Summaries:
    from pipeline.dive.runs import summary

    return summary


def digests() -> games.Digests:
    from pipeline.dive.runs import totals

    return totals


def comparisons() -> games.Comparisons:
    from pipeline.dive.runs import compare

    return compare


def checks() -> games.Checks:
    from pipeline.dive.runs import check

    return check


def reports() -> games.Reports:
    from pipeline.dive.report import contents

    return contents


def replays() -> games.Replays:
    from pipeline.dive.runs import replay

    return replay


def moves() -> games.Moves:
    from pipeline.dive.runs import moves

    return moves

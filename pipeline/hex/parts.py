"""Hex as shared code sees it: a `pipeline.games.Game`."""

from pathlib import Path

from pipeline import games
from pipeline.hex import signatures

TITLE = "Hex"
TEMPLATES = Path(__file__).with_name("report")
SIGNATURES = signatures.SIGNATURES


def summaries() -> games.Summaries:
    from pipeline.hex.runs import summary

    return summary


def digests() -> None:
    return None


def comparisons() -> games.Comparisons:
    from pipeline.hex.runs import compare

    return compare


def checks() -> games.Checks:
    from pipeline.hex.runs import check

    return check


def reports() -> games.Reports:
    from pipeline.hex.report import contents

    return contents


def replays() -> None:
    return None


def moves() -> None:
    return None

"""A game of Cachex for the viewer.

It travels as `n`, and `frames`, each with `stones` (a letter for each cell), `text`, and lists of cells to mark.
"""

from typing import Any

from pipeline.cachex.runs.replay import Record, positions
from pipeline.report.viewer import Replay, packed
from pipeline.terminal import printable

_ENDINGS = {
    "connection": "{winner} wins by connecting",
    "repetition": "Drawn: the position came up seven times",
    "turn-limit": "Drawn at the turn limit",
}


def view(record: Record, why: str = "") -> Replay:
    frames: list[dict[str, Any]] = []
    for position in positions(record):
        stones = "".join(position["rows"])
        placed = [position["placed"]] if position["placed"] else []
        marked = {"placed": placed, "captured": position["captured"], "chain": position["chain"]}
        marks = {name: [r * record.n + q for r, q in cells] for name, cells in marked.items()}
        marks["stolen"] = [frames[-1]["stones"].index("r")] if position["steal"] else []
        frames.append({"stones": stones, "colour": position["colour"], "text": _turn_text(position), **marks})
    ending = _ENDINGS.get(record.reason or "", "{winner} wins by forfeit ({reason})")
    ending = (
        ending.format(winner=(record.result or "").title(), reason=record.reason) if record.result else "No verdict"
    )
    number = "" if record.number is None else f"Game {record.number}: "
    pairing = f"{record.red} against {record.blue} on {record.n} \N{MULTIPLICATION SIGN} {record.n}"
    shown = {"red": record.red, "blue": record.blue, "ending": ending, "message": record.message or ""}
    data = {"n": record.n, "frames": frames, **{name: printable(text) for name, text in shown.items()}}
    return Replay(f"{why[:1].upper()}{why[1:]} (game {record.number})" if why else number + pairing, packed(data),
                  {"n": record.n})  # fmt: skip


def _turn_text(position: dict[str, Any]) -> str:
    if not position["turn"]:
        return "The empty board"
    move = f"{'steals, to ' * position['steal']}{tuple(position['placed'])}"
    taken = f", captures {len(position['captured'])}" * bool(position["captured"])
    return f"{position['colour'].title()} {move}{taken}"

"""Where diagrams come from: a user's file of either kind, or the shipped templates."""

from pathlib import Path

from pipeline.errors import InputError
from pipeline.hex.board.diagram import Diagram
from pipeline.hex.board.hdg import Entry, parse_hdg
from pipeline.hex.board.puzzles import SCRIPT, parse_puzzles
from pipeline.textfile import MEGABYTE, Source, read_text, source_name

MAX_FILE = 16 * MEGABYTE
TEMPLATES = Path(__file__).with_name("templates.hdg")


def read_entries(source: Source) -> list[Entry]:
    """A file's diagrams, each with its own fault if it has one. A fault of the whole file is raised."""
    return parse_entries(read_text(source, MAX_FILE), source_name(source))


def parse_entries(text: str, name: str) -> list[Entry]:
    puzzles = name.lower().endswith(".json") or text.lstrip().startswith(("[", "{")) or SCRIPT.search(text)
    entries = parse_puzzles(text, name) if puzzles else parse_hdg(text, name)
    if not entries:
        raise InputError("holds no diagram", name)
    return entries


def parse_diagram(text: str, name: str = "diagram") -> Diagram:
    """The one diagram that this `.hdg` text draws."""
    entries = parse_hdg(text, name)
    if len(entries) != 1:
        raise InputError(f"holds {len(entries)} diagrams; expected one", name)
    if entries[0].diagram is None:
        raise entries[0].error or InputError("holds no diagram", name)
    return entries[0].diagram


def templates() -> list[Diagram]:
    return [entry.diagram for entry in read_entries(TEMPLATES) if entry.diagram]

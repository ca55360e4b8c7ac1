"""The list of problems, from diagram files, puzzle data, proofs and runs."""

import contextlib
import functools
import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from pipeline import textfile
from pipeline.errors import InputError
from pipeline.hex.board import sources
from pipeline.hex.board.diagram import Diagram
from pipeline.hex.board.hdg import Entry
from pipeline.hex.manual.folder import key_of
from pipeline.hex.proofs import proof

_MAX_TITLE = 200
_HEAD_BYTES = 1 << 18  # more than any proof's diagram, in any encoding
_OURS = re.compile(r"(?:[ \t]*+(?:;.*+)?\n)*+[ \t]*hexdive[ \t]+(proof|progress)\b", re.IGNORECASE)
_HEAD = re.compile(r"^\s*to-move[ \t]+(red|blue)\b.*?^\s*diagram\b[^\n]*\n(.*?)^[ \t]*steps\b", re.I | re.M | re.S)


@dataclass(frozen=True, eq=False)
class Listing:
    diagram: Diagram
    origin: str  # the file's name, and the place in it
    proof: Path | str | None = None  # a finished proof to view: its file, or its text

    @functools.cached_property
    def key(self) -> str:
        return key_of(self.diagram)

    @property
    def title(self) -> str:
        return self.diagram.title or self.origin


@dataclass
class Found:
    listings: list[Listing] = field(default_factory=list)
    errors: list[InputError] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)


def read_paths(paths: Sequence[Path]) -> Found:
    """With no path, the shipped templates. A bad file or diagram is noted, and the rest are still read."""
    found = Found()
    for path in paths or [sources.TEMPLATES]:
        files = sorted(path.rglob(f"*{proof.SUFFIX}"), key=_natural) if path.is_dir() else [path]
        if not files:
            found.errors.append(InputError(f"is a folder with no {proof.SUFFIX} file in it", path))
        for file in files:
            try:
                if _is_proof(head := _head(file), str(file)):
                    found.listings.append(Listing(_proved_diagram(head, str(file)), file.name, file))
                else:
                    _add_entries(found, sources.read_entries(file), file.name)
            except InputError as error:
                found.errors.append(error)
    return found


def read_upload(data: bytes, name: str) -> Found:
    found, text = Found(), textfile.decode(data, name)
    if _is_proof(text, name):
        found.listings.append(Listing(_proved_diagram(text[:_HEAD_BYTES], name), name, text))
    elif len(data) > sources.MAX_FILE:
        raise InputError(f"is larger than the limit of {sources.MAX_FILE // textfile.MEGABYTE} MB", name)
    else:
        _add_entries(found, sources.parse_entries(text, name), name)
    return found


def _add_entries(found: Found, entries: list[Entry], name: str) -> None:
    for entry in entries:
        if entry.diagram:
            diagram = replace(entry.diagram, title=entry.diagram.title[:_MAX_TITLE])
            found.listings.append(Listing(diagram, f"{name}, no. {entry.index}"))
        elif entry.error:
            found.errors.append(entry.error)
        else:
            found.skipped.append(f"{name}: skipped puzzle {entry.index}: {entry.skipped}")


def _head(file: Path) -> str:
    """The start of a plain file. A run's proofs may be large, and each is read only when it is opened."""
    with contextlib.suppress(OSError, InputError):  # the full reader will name the fault
        if file.is_file():
            with open(file, "rb") as stream:
                return textfile.decode(stream.read(_HEAD_BYTES), str(file))
    return ""


def _is_proof(text: str, name: str) -> bool:
    ours = _OURS.match(text)
    if ours and ours[1].lower() == "progress":
        raise InputError("is saved progress; open its diagram instead, with this file in the folder for proofs", name)
    return bool(ours)


def _proved_diagram(head: str, name: str) -> Diagram:
    lines = [line for line in head.split("\n") if line.strip()]
    found = _HEAD.search("\n".join(lines[:200]))
    if not found:
        raise InputError("is not a whole proof: expected `to-move`, `diagram` and `steps`", name)
    try:
        diagram = sources.parse_diagram(found[2], name)
    except InputError as error:
        raise InputError(f"the proof's diagram cannot be read: {error.cause}", name) from None
    return replace(diagram, title=diagram.title[:_MAX_TITLE], to_move="red" if found[1].lower() == "red" else "blue")


def _natural(path: Path) -> list[str]:
    return [part.zfill(12) if part.isdecimal() else part for part in re.split(r"(\d+)", str(path))]

"""The folder for proofs. Every file that the prover writes is written here, whole or not at all."""

import contextlib
import hashlib
import itertools
import os
import re
import unicodedata
from pathlib import Path

from pipeline.errors import InputError
from pipeline.files import replacing
from pipeline.hex.board.diagram import Diagram
from pipeline.hex.board.hdg import format_hdg

PROGRESS, SAVED, DRAWN = ".progress", ".saved.progress", "drawn.hdg"

_NAME = re.compile(r"([a-z0-9-]*?([0-9a-f]{12}))\.(?:progress|saved\.progress|proof)")


def key_of(diagram: Diagram) -> str:
    """Names a problem by its content, so that its progress outlasts a new title or a new place in a file."""
    return hashlib.sha256(f"{diagram.to_move}\n{format_hdg(diagram, title=False)}".encode()).hexdigest()[:12]


def slug(title: str) -> str:
    plain = unicodedata.normalize("NFKD", title).encode("ascii", "ignore").decode().lower().replace("'", "")
    return "-".join(re.findall(r"[a-z0-9]+", plain))[:40].strip("-") or "diagram"


class Folder:
    def __init__(self, path: Path) -> None:
        self.path = path
        try:
            path.mkdir(parents=True, exist_ok=True)
            names = sorted(os.listdir(path))
        except OSError as error:
            raise InputError(f"cannot be the folder for proofs: {error.strerror}", path) from None
        self._stems = {found[2]: found[1] for found in map(_NAME.fullmatch, names) if found}

    def file(self, diagram: Diagram, suffix: str) -> Path:
        key = key_of(diagram)
        return self.path / (self._stems.setdefault(key, f"{slug(diagram.title)}-{key}") + suffix)

    def progress_file(self, key: str) -> Path | None:
        """Where this problem's progress would be, if it has been given a name."""
        return self.path / (self._stems[key] + PROGRESS) if key in self._stems else None

    def write(self, target: Path, text: str) -> None:
        self.path.mkdir(parents=True, exist_ok=True)
        with replacing(target) as stream:
            stream.write(text.encode(errors="replace"))

    def set_aside(self, file: Path) -> Path | None:
        """Move a file out of the way, to a name that nothing will overwrite."""
        names = (self.path / f"{file.stem}.earlier-{number}{file.suffix}" for number in itertools.count(1))
        with contextlib.suppress(FileNotFoundError):
            return file.rename(next(name for name in names if not os.path.lexists(name)))
        return None


def stamp(file: Path | None) -> tuple[int, int] | None:
    """Changes whenever the file is replaced; later files have greater stamps."""
    with contextlib.suppress(OSError):
        if file:
            status = file.stat()
            return status.st_mtime_ns, status.st_ino
    return None

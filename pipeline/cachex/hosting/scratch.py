"""A folder in which one game's agent runs from a copy of its files, so that the originals never change."""

import contextlib
import functools
import os
import shutil
import tempfile
import time
from collections.abc import Collection
from pathlib import Path

_PREFIX = "hexdive-agent-"
_SETTLED_SECONDS = 60  # a younger folder may not have been locked yet


class Scratch:
    """`path` stands for `original`. The folder is locked while in use, so that one left by a kill can be told."""

    def __init__(self, original: Path) -> None:
        _clear_abandoned()
        self._folder = tempfile.TemporaryDirectory(prefix=_PREFIX, ignore_cleanup_errors=True)
        self._lock = os.open(self._folder.name, os.O_RDONLY)
        _try_lock(self._lock)
        self.original, self.path = original, Path(self._folder.name).resolve() / (original.name or "root")
        self.path.mkdir()

    def as_original(self, text: str) -> str:
        """Text with the copy's paths turned into the original's, so that it is the same in every game."""
        inner = text.replace(f"{self.path}/", os.path.join(self.original, ""))
        return inner.replace(str(self.path), str(self.original))

    def close(self) -> None:
        self._folder.cleanup()
        os.close(self._lock)

    def mirror(self, copied: Collection[Path]) -> None:
        """Copy these files and make the folders that lead to them. Whatever else is in those folders becomes a link."""
        inside = {path for path in copied if self.original in path.parents}
        folders = {self.original, *(above for path in inside for above in path.parents)} - {*self.original.parents}
        for folder in sorted(folders):
            copy = self.path / folder.relative_to(self.original)
            copy.mkdir(exist_ok=True)
            for name in os.listdir(folder) if os.access(folder, os.R_OK) else ():
                if (source := folder / name) in folders or name == "__pycache__":
                    continue
                if source in inside and source.is_file() and os.access(source, os.R_OK):
                    shutil.copyfile(source, copy / name)
                    os.chmod(copy / name, source.stat().st_mode | 0o200)
                else:
                    os.symlink(source, copy / name)


def _try_lock(descriptor: int) -> bool:
    import fcntl

    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError:
        return False
    return True


@functools.cache
def _clear_abandoned() -> None:
    for folder in Path(tempfile.gettempdir()).glob(f"{_PREFIX}*"):
        with contextlib.suppress(OSError):
            status = folder.lstat()
            if status.st_uid == os.getuid() and time.time() - status.st_mtime > _SETTLED_SECONDS:
                descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
                if _try_lock(descriptor):
                    shutil.rmtree(folder, ignore_errors=True)
                os.close(descriptor)

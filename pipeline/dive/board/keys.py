"""Single key presses from the terminal, for a replay."""

import contextlib
import os
import re
import select
import signal
import sys
import termios
import tty
from collections.abc import Callable, Iterator

_NAMES = {
    " ": "pause", "q": "quit",
    "C": "next", "n": "next", "D": "back", "b": "back", "H": "first", "g": "first", "F": "last", "e": "last",
    "m": "mistake",
}  # fmt: skip
_KEY = re.compile(r"\x1b[\[O][0-9;]*(.)|(.)", re.DOTALL)  # an arrow, Home or End is an escape that ends in a capital

Listen = Callable[[float | None], list[str]]


def available() -> bool:
    """Whether a person is at the keys. A job in the background would be stopped for touching the terminal."""
    return bool(sys.stdin) and sys.stdin.isatty() and sys.stdout.isatty() and _in_foreground()


def _in_foreground() -> bool:
    try:
        return os.tcgetpgrp(sys.stdin.fileno()) == os.getpgrp()
    except OSError:  # not the controlling terminal, so there is no job control to fear
        return True


@contextlib.contextmanager
def listening() -> Iterator[Listen]:
    """Gives a function that waits up to some seconds, or for ever, and names the keys that were pressed."""
    terminal = sys.stdin.fileno()
    before = termios.tcgetattr(terminal)

    def listen(seconds: float | None) -> list[str]:
        if not select.select([terminal], [], [], seconds)[0]:
            return []
        keys = _KEY.findall(os.read(terminal, 1024).decode("latin-1") or "q")
        return [_NAMES[key] for escaped, plain in keys if (key := escaped or plain.lower()) in _NAMES]

    def leave(number: int, _: object) -> None:
        termios.tcsetattr(terminal, termios.TCSADRAIN, before)
        signal.signal(number, signal.SIG_DFL)
        signal.raise_signal(number)

    handlers = {number: signal.signal(number, leave) for number in (signal.SIGINT, signal.SIGTERM)}
    tty.setcbreak(terminal, termios.TCSANOW)
    try:
        yield listen
    finally:
        termios.tcsetattr(terminal, termios.TCSADRAIN, before)
        for number, handler in handlers.items():
            signal.signal(number, handler)

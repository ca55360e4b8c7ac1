"""What every command shares: the Typer settings, and turning failures into a message and an exit status."""

import signal
import sys
from collections.abc import Callable
from typing import Any

import typer

from pipeline.errors import HexdiveError
from pipeline.terminal import messages, printable


def new_app(**settings: Any) -> typer.Typer:
    return typer.Typer(
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
        **settings,
    )


def run(app: Callable[[], object]) -> None:
    try:
        app()
    except HexdiveError as error:
        messages.print(f"error: {printable(str(error))}")
        sys.exit(error.status)


def stop_at_once_on_ctrl_c() -> None:
    """For a command with nothing to save: Python would not see the signal until a running kernel returned."""
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)

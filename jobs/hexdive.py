"""`hexdive`: hands over to one command. Each module in `COMMANDS` has a Typer `app`."""

import importlib
import sys

import typer

from jobs import shell
from pipeline import __version__

COMMANDS = (
    "summary", "report", "replay", "check", "merge", "compact",
    "advise", "path", "referee", "prove", "serve", "train", "bench",
)  # fmt: skip


def main() -> None:
    name = sys.argv[1] if len(sys.argv) > 1 else ""
    if name in COMMANDS:
        # Only the command that was asked for is imported, to keep start-up short.
        shell.run(lambda: _app(name)(sys.argv[2:], prog_name=f"hexdive {name}"))
    else:
        shell.run(_overview())


def _app(name: str) -> typer.Typer:
    return importlib.import_module(f"jobs.{name}").app


def _overview() -> typer.Typer:
    app = shell.new_app(no_args_is_help=True)

    @app.callback(invoke_without_command=True)
    def hexdive(version: bool = typer.Option(False, "--version", help="Print the version.")) -> None:
        """Simulate DIVE, Cachex and Hex templates in bulk. Games are played by run-dive and run-cachex."""
        if version:
            print(f"hexdive {__version__}")

    for name in COMMANDS:
        app.command(name, help=typer.main.get_command(_app(name)).help)(lambda: None)
    return app


if __name__ == "__main__":
    main()

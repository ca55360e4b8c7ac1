"""Run a hexdive command, or pytest, from a fresh clone: `python3 launch.py run-dive --ngames 1000 --seed 7`.

It needs only Python. It makes `.venv` beside itself, and installs there whenever pyproject.toml has changed.
"""

import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PROGRAMS = ENVIRONMENT / "bin"
USERS_COMMANDS = ("run-dive", "run-cachex", "hexdive")


def install(extras: str) -> None:
    stamp = ENVIRONMENT / f"installed{extras}"
    wanted = hashlib.sha256((ROOT / "pyproject.toml").read_bytes() + os.fsencode(ROOT)).hexdigest()
    if stamp.is_file() and stamp.read_text() == wanted:
        return
    print(f"Installing into {ENVIRONMENT}. This happens once, and takes a minute or two.", file=sys.stderr)
    if not (PROGRAMS / "pip").exists():
        venv.create(ENVIRONMENT, with_pip=True, symlinks=True)
    pip = [str(PROGRAMS / "python"), "-m", "pip", "--disable-pip-version-check", "--quiet"]
    subprocess.run([*pip, "install", "--editable", f".{extras}"], cwd=ROOT, stdout=sys.stderr, check=True)
    stamp.write_text(wanted)


def main(words: list[str]) -> None:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("error: hexdive needs Python 3.11 or later")
    if os.name != "posix":
        sys.exit("error: hexdive runs on Linux and macOS; on Windows, use WSL")
    if not words or words[0].startswith("-"):
        sys.exit(f"usage: python3 launch.py {{{','.join(USERS_COMMANDS)},pytest}} [ARGUMENT...]")
    try:
        install("" if words[0] in USERS_COMMANDS else "[dev]")
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"error: the installation failed: {error}")
    if not (PROGRAMS / words[0]).is_file():
        sys.exit(f"error: there is no command {words[0]!r}; try {', '.join(USERS_COMMANDS)} or pytest")
    os.environ["PATH"] = f"{PROGRAMS}{os.pathsep}{os.environ.get('PATH', '')}"
    os.execv(PROGRAMS / words[0], [str(PROGRAMS / words[0]), *words[1:]])


if __name__ == "__main__":
    main(sys.argv[1:])

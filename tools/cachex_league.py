"""Time a round robin of many cheap agents: playing it, repeating the command, and its report.

python tools/cachex_league.py 130 400
"""

import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

KINDS = ("random", "greedy", "classic")


def timed(program: str, *words: str) -> tuple[float, float]:
    """The CPU and wall seconds of a command, with its start-up and its workers."""
    before, started = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    subprocess.run([Path(sys.executable).with_name(program), *words], check=True, capture_output=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime, time.perf_counter() - started


def measure(agents: int, folder: Path) -> None:
    field = [f"{KINDS[team % len(KINDS)]},name=team-{team}" for team in range(agents)]
    run, games = folder / str(agents), agents * (agents - 1)
    command = ("run-cachex", *field, "--games", "2", "--seed", "1", "--out", str(run))
    cpu, wall = timed(*command)
    files = sum(path.is_file() for path in run.rglob("*"))
    print(f"{agents} agents, {games:,} games: {cpu:.1f} CPU-s ({wall:.1f} s), {cpu / games * 1e6:.0f} us a game")
    print(f"  {files} files")
    print("  the same command again: {:.1f} CPU-s ({:.1f} s)".format(*timed(*command)))
    report = timed("hexdive", "report", str(run), "--out", str(folder / "report.html"))
    print("  its report: {:.1f} CPU-s ({:.1f} s)".format(*report), flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        timed("run-cachex", *KINDS, "--games", "2", "--out", f"{scratch}/compiling")
        for count in sys.argv[1:] or ["130"]:
            measure(int(count), Path(scratch))

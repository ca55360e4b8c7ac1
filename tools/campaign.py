"""Kill the batch commands at random moments, and compare what they store with an undisturbed run.

    python -m tools.campaign --kills 200

After every kill: no process is left, no row is doubled, lost or different, and each DIVE record has its game. Each run
is carried on until it is whole, and must then equal the undisturbed one and pass `hexdive check`.
"""

import contextlib
import os
import random
import shutil
import signal
import subprocess
import sys
import tempfile
import time
import uuid
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated

import psutil
import pyarrow as pa
import pyarrow.parquet as pq
import typer

from pipeline.batch import Run
from pipeline.hex.board.sources import TEMPLATES
from pipeline.machine import cpu_name

SCRIPTS = Path(sys.executable).parent
MARK = "HEXDIVE_CAMPAIGN"
WORKLOADS = {
    "dive": ["run-dive", "--seed", "7", "-n", "40000", "--policy", "classic", "--replay-above", "20000"],
    "cachex": ["run-cachex", "greedy", "shallow", "./agent.py", "--seed", "7", "--size", "5", "--games", "60"],
    "hex": ["hexdive", "prove", "diagrams.hdg", "--time", "600"],
}
WRITERS = {
    "one command": [["-j", "2"]],
    "two shards": [["-j", "1", "--shard", f"{index}/2"] for index in range(2)],
    "the same command twice": [["-j", "1"]] * 2,
}
BLOWS = ("kill -9 of the parent", "kill -9 of the group", "kill -9 of a worker", "SIGTERM", "Ctrl-C")
AGENT = """\
import random

class Player:
    def __init__(self, player, n):
        self.untried = [(r, q) for r in range(n) for q in range(n) if (r, q) != (n // 2, n // 2)]

    def action(self):
        return ("PLACE", *random.choice(self.untried))

    def turn(self, player, action):
        self.untried = [cell for cell in self.untried if cell not in (action[1:], action[:0:-1])]
"""

Tables = dict[str, dict[int, dict[str, object]]]


def require(holds: object, complaint: str) -> None:
    if not holds:
        raise SystemExit(f"FAILED: {complaint}")


def read_tables(out: Path, like: Run) -> Tables:
    """Each table's rows by number, as any Parquet reader sees them, without the timings."""
    tables: Tables = {}
    for name in like.tables:
        rows = pq.read_table(out / name) if any(out.glob(f"{name}/*")) else pa.table({})
        rows = rows.drop_columns([column for column in rows.column_names if column.endswith(("_s", "_mb"))])
        tables[name] = {row[like.layout.key]: row for row in rows.to_pylist()}
        require(len(tables[name]) == len(rows), f"{out / name} has a doubled row")
    return tables


@dataclass
class Campaign:
    home: Path
    luck: random.Random
    blows: Counter[str] = field(default_factory=Counter)
    notes: Counter[str] = field(default_factory=Counter)
    slowest_stop: float = 0.0
    mark: str = field(default_factory=lambda: uuid.uuid4().hex)

    def start(self, *command: str | Path) -> subprocess.Popen[bytes]:
        with open(self.home / "log", "ab") as log:
            return subprocess.Popen(
                [SCRIPTS / command[0], *command[1:]],
                cwd=self.home,
                env=os.environ | {MARK: self.mark},
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )

    def finish(self, process: subprocess.Popen[bytes]) -> None:
        require(process.wait() == 0, f"{process.args!r} failed; see {self.home / 'log'}")

    def alive(self) -> list[psutil.Process]:
        found = []
        for process in psutil.process_iter():
            with contextlib.suppress(psutil.Error):
                if process.environ().get(MARK) == self.mark:
                    found.append(process)
        return found

    def wait_for_a_moment(self, out: Path, processes: list[subprocess.Popen[bytes]], longest: float) -> None:
        """Sleep a random time. Half the time, go on until a file is being written, which chance would seldom hit."""
        until, aimed = time.monotonic() + self.luck.uniform(0.2, longest), self.luck.random() < 0.5
        while any(process.poll() is None for process in processes):
            if time.monotonic() > until and (not aimed or self._is_writing(out, processes)):
                time.sleep(self.luck.uniform(0, 0.003))
                return
            time.sleep(0.003 if time.monotonic() > until else 0.02)

    def _is_writing(self, out: Path, processes: list[subprocess.Popen[bytes]]) -> bool:
        return any(any(out.glob(f"work/turns/*@{process.pid}@*")) for process in processes)

    def strike(self, process: subprocess.Popen[bytes], blow: str) -> None:
        if process.poll() is not None:
            return
        started = time.monotonic()
        if blow == "kill -9 of a worker":
            with contextlib.suppress(psutil.Error, IndexError):
                children = psutil.Process(process.pid).children()
                self.luck.choice([child for child in children if "HEXDIVE_WORKER" in child.environ()]).kill()
                self.blows[blow] += 1
            return
        number = {"SIGTERM": signal.SIGTERM, "Ctrl-C": signal.SIGINT}.get(blow, signal.SIGKILL)
        (os.killpg if blow in ("kill -9 of the group", "Ctrl-C") else os.kill)(process.pid, number)
        if process.wait():
            self.blows[blow] += 1
            process.returncode = -number  # Python reports a Ctrl-C in its own start-up as a failure
        if number != signal.SIGKILL:
            self.slowest_stop = max(self.slowest_stop, time.monotonic() - started)

    def inspect(self, out: Path, reference: Run, expected: Tables, before: Tables) -> Tables:
        deadline = time.monotonic() + 15
        while self.alive():
            require(time.monotonic() < deadline, f"left behind: {self.alive()}")
            time.sleep(0.05)
        self.notes["stops that left a write half done"] += any(out.glob("work/*/*"))
        tables, main = read_tables(out, reference), reference.layout.name
        require(all(expected[main][number] == row for number, row in tables[main].items()), f"{out} has a wrong row")
        require(before.get(main, {}).keys() <= tables[main].keys(), f"{out} lost a row")
        require(all(table.keys() <= tables[main].keys() for table in tables.values()), f"{out} has a stray record")
        return tables

    def round(self, command: list[str], reference: Run, longest: float, kills: int) -> None:
        """Disturb one run until it is whole or the campaign has had its kills."""
        out, expected = self.home / "disturbed", read_tables(reference.path, reference)
        tables: Tables = {}
        while self.blows.total() < kills and tables != expected:
            writers = self.luck.choice(list(WRITERS.values()))
            processes = [self.start(*command, "--out", out, *flags) for flags in writers]
            while any(process.poll() is None for process in processes):
                self.wait_for_a_moment(out, processes, longest)
                for process in processes:
                    self.strike(process, self.luck.choice(BLOWS))
            require(all(process.returncode not in (1, 2) for process in processes), f"see {self.home / 'log'}")
            tables = self.inspect(out, reference, expected, tables)
            if any(out.glob("work/pending/*")) and self.luck.random() < 0.5:
                tables = self._disturb_upkeep(["compact", out], out, reference, expected, tables)
        self.finish(self.start(*command, "--out", out))
        merged = self.home / "merged"
        self._disturb_upkeep(["merge", out, "--out", merged], merged, reference, expected, {})
        self.finish(self.start("hexdive", "merge", out, "--out", merged))
        for folder in (out, merged):
            require(read_tables(folder, reference) == expected, f"{folder} differs from the undisturbed run")
        self.finish(self.start("hexdive", "check", merged))
        for folder in (out, merged):
            shutil.rmtree(folder)
        self.notes[f"{reference.game} runs completed and compared"] += 1

    def _disturb_upkeep(self, words: list[str | Path], out: Path, reference: Run, *tables: Tables) -> Tables:
        process = self.start("hexdive", *words)
        while process.poll() is None and not self._is_writing(out, [process]):
            time.sleep(0.003)
        time.sleep(self.luck.uniform(0, 0.05))
        process.kill()
        self.blows[f"kill -9 of hexdive {words[0]}"] += process.wait() == -signal.SIGKILL
        return self.inspect(out, reference, *tables)


def wage(game: str, kills: int, seed: int) -> Campaign:
    """One game's share. Its folder is kept if anything goes wrong."""
    campaign = Campaign(Path(tempfile.mkdtemp(prefix="hexdive-campaign-")), random.Random(f"{game} {seed}"))
    (campaign.home / "agent.py").write_text(AGENT)
    (campaign.home / "diagrams.hdg").write_text("\n\n".join([TEMPLATES.read_text()] * 12))
    command, out = WORKLOADS[game], campaign.home / "undisturbed"
    try:
        campaign.finish(campaign.start(*command, "--out", out, "-j", "1"))
        while campaign.blows.total() < kills:
            # Blows are timed by what a command with nothing to do takes now, so that a busy machine gets as far.
            started = time.monotonic()
            campaign.finish(campaign.start(*command, "--out", out))
            campaign.round(command, Run(out), 2.5 * (time.monotonic() - started), kills)
            print(f"{game}: {campaign.blows.total()} of {kills} kills", file=sys.stderr)
    except SystemExit as failure:
        print(failure, file=sys.stderr)  # at once, as the other games go on
        raise
    finally:
        for process in campaign.alive():
            process.kill()
    shutil.rmtree(campaign.home)
    return campaign


def main(
    kills: Annotated[int, typer.Option(min=1, help="Stop after at least this many.")] = 200,
    seed: Annotated[int, typer.Option(help="Decides the blows; the moments also depend on the machine.")] = 1,
    game: Annotated[list[str] | None, typer.Option(help="dive, cachex or hex. [default: all]")] = None,
) -> None:
    """Kill the batch commands at random moments, and compare what they store with an undisturbed run."""
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores it, and so would its children
    games = game or list(WORKLOADS)
    if unknown := set(games) - set(WORKLOADS):
        raise typer.BadParameter(f"there is no game {min(unknown)}")
    with ThreadPoolExecutor(len(games)) as threads:
        campaigns = list(threads.map(lambda name: wage(name, -(-kills // len(games)), seed), games))
    blows, notes = sum((c.blows for c in campaigns), Counter()), sum((c.notes for c in campaigns), Counter())
    print(f"{blows.total()} kills on {cpu_name()}: no row lost, doubled or changed, and no process left.")
    for label, count in [*sorted(blows.items()), *sorted(notes.items())]:
        print(f"{count:6}  {label}")
    print(f"The slowest stop after Ctrl-C or SIGTERM took {max(c.slowest_stop for c in campaigns):.2f} s.")


if __name__ == "__main__":
    typer.run(main)

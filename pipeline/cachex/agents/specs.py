"""Agents as a command line names them: `classic,depth=2` or `teams/a/bot:Player,name=team-a`."""

import hashlib
import importlib
import math
import os
import re
import shutil
import sys
import threading
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pipeline import values
from pipeline.cachex.agents.agent import Agent
from pipeline.cachex.board.rules import Action, Game, course_action
from pipeline.cachex.hosting.package import Package, file_hash, locate
from pipeline.cachex.play.seat import BuiltInSeat, Forfeit, Seat
from pipeline.errors import InputError

BUILT_IN = {
    "random": "pipeline.cachex.agents.simple:Random",
    "greedy": "pipeline.cachex.agents.simple:Greedy",
    "shallow": "pipeline.cachex.agents.simple:Shallow",
    "classic": "pipeline.cachex.agents.simple:Classic",
    "engine": "pipeline.cachex.engine:Engine",
    "human": "pipeline.cachex.agents.human:Human",
}
MAX_NAME = 200
MAX_LIMIT = 1e9  # seconds or megabytes

_threads = threading.local()


class Unavailable(InputError):
    """An outside agent cannot be found or imported. A tournament goes on without it."""


@dataclass(frozen=True)
class Spec:
    name: str
    target: str
    seconds: float | None  # its own limit for a game, where 0 is none
    options: dict[str, str] = field(hash=False)


def parse_specs(texts: Sequence[str]) -> list[Spec]:
    """Parse agents in order. One named twice gets a number, so a later agent never renames an earlier one."""
    specs: dict[str, Spec] = {}
    for text in texts:
        try:
            spec, named = _parse(text)
            if named and spec.name in specs:
                raise InputError(f"another agent is already named {spec.name}")
        except InputError as error:
            raise InputError(f"agent {text}: {error}") from None
        name, copy = spec.name, 1
        while name in specs:
            copy += 1
            name = f"{spec.name}-{copy}"
        specs[name] = Spec(name, spec.target, spec.seconds, spec.options)
    return list(specs.values())


def _parse(text: str) -> tuple[Spec, bool]:
    built_in = text.partition(",")[0].strip().lower() in BUILT_IN
    # Only a comma before `key=` starts an option, so paths and names may hold others.
    target, *pairs = (part.strip() for part in re.split(r",(?=\s*\w+\s*=)", text))
    if not target or (built_in and "," in target):
        raise InputError("expected an agent, then any options as ,key=value")
    target = target.lower() if built_in else target.rstrip("/\\") or target
    options: dict[str, str] = {}
    for pair in pairs:
        key, _, value = (part.strip() for part in pair.partition("="))
        if key.lower() in options or not value:
            raise InputError(f"{key}= should be given once, with a value")
        options[key.lower()] = value
    shown = ",".join([target, *(f"{key}={value}" for key, value in options.items() if key != "python")])
    name = options.pop("name", None)
    if name is not None and (len(name) > MAX_NAME or not name.isprintable()):
        raise InputError(f"a name is up to {MAX_NAME} printable characters")
    seconds = None
    if "time" in options:
        try:
            seconds = float(options.pop("time"))
        except ValueError:
            seconds = math.nan
        check_limit(seconds, "time=")
    return Spec(name or shown.encode(errors="backslashreplace").decode(), target, seconds, options), name is not None


def check_limit(value: float, flag: str) -> None:
    if not 0 <= value <= MAX_LIMIT:
        raise InputError(f"{flag} should be a number from 0, which means no limit, to {MAX_LIMIT:g}")


class Entrant(ABC):
    """An agent that has been found and checked. It can be sent to a worker."""

    def __init__(self, spec: Spec, allowed: Sequence[str]) -> None:
        for key in spec.options:
            if key not in allowed:
                raise InputError(f"there is no option {key}=; it takes {', '.join(('name', 'time', *allowed))}")
        self.name, self.own_seconds = spec.name, spec.seconds
        self.identity: dict[str, Any] = {"name": spec.name, "time": spec.seconds}

    def seconds(self, default: float) -> float | None:
        return (default if self.own_seconds is None else self.own_seconds) or None

    @abstractmethod
    def seat(self, seed: int, seconds: float, megabytes: float, attached: bool = False) -> Seat:
        """A seat for one game, under these limits unless it has its own. A limit of 0 is none."""


class BuiltIn(Entrant):
    def __init__(self, spec: Spec) -> None:
        module, _, name = BUILT_IN[spec.target].partition(":")
        self._class: type[Agent] = getattr(importlib.import_module(module), name)
        super().__init__(spec, self._class.OPTIONS)
        self._options = dict(spec.options)
        self._play = self._class(self._options).identity()
        if os.path.exists(self._options.get("weights", "")):  # a worker may start in another folder
            self._options["weights"] = os.path.abspath(self._options["weights"])
        self.identity |= {"agent": spec.target, **self._play}

    def new_agent(self) -> Agent:
        agent = self._class(self._options)
        if agent.identity() != self._play:
            raise InputError(f"agent {self.name}: its weights have changed since this command began")
        return agent

    def agent(self) -> Agent:
        """This thread's instance, which lasts from game to game."""
        made, key = vars(_threads), repr(self.identity)
        if key not in made:
            made[key] = self.new_agent()
        return made[key]

    def seat(self, seed: int, seconds: float, megabytes: float, attached: bool = False) -> Seat:
        return BuiltInSeat(self.agent(), seed, self.seconds(seconds))


class Outside(Entrant):
    def __init__(self, spec: Spec) -> None:
        super().__init__(spec, ("python",))
        target, colon, player = spec.target.rpartition(":")
        if not (colon and player.isidentifier()):
            target, player = spec.target, "Player"
        self.player, self._own_python = player, "python" in spec.options
        python = shutil.which(os.path.expanduser(spec.options.get("python", sys.executable)))
        if python is None:
            raise Unavailable(f"python={spec.options.get('python')} is not a program that can be run")
        self.python = os.path.abspath(python)  # not resolved: a virtual environment is a link
        try:
            self.package: Package = locate(target, self.python)
        except (InputError, OSError) as error:
            raise Unavailable(str(error)) from None
        self._sources: dict[Path, str] = {}

    def examine(self, seconds: float, megabytes: float) -> None:
        """Complete its identity, and import it once, raising Unavailable if that fails."""
        try:
            content = self.package.content()
            seat = self.seat(0, seconds, megabytes)
        except (InputError, OSError) as error:
            raise Unavailable(str(error)) from None
        try:
            seat.load()
        except Forfeit as forfeit:
            old = "numpy" in forfeit.message.lower() or "No module named" in forfeit.message
            raise Unavailable(forfeit.message + "; python= can name another interpreter" * old) from None
        finally:
            seat.close()
        top = self.package.top
        listing = sorted((os.path.relpath(file, top), digest) for file, digest in content.items())
        self.identity |= {
            "agent": f"{self.package.module}:{self.player}",
            "content": hashlib.sha256(ascii(listing).encode()).hexdigest()[:16],
            "python": getattr(seat, "python_version", None) if self._own_python else None,
        }
        self._sources = {file: digest for file, digest in content.items() if file.suffix == ".py"}

    def seat(self, seed: int, seconds: float, megabytes: float, attached: bool = False) -> Seat:
        from pipeline.cachex.hosting.process import OutsideSeat

        for file, digest in self._sources.items():
            if not file.is_file() or file_hash(file) != digest:
                raise InputError(f"has changed since this command began, so {self.name} is another agent now", file)
        limits = self.seconds(seconds), megabytes or None
        return OutsideSeat(self.package, self.player, self.python, seed, *limits, attached)


def enter(spec: Spec) -> Entrant:
    try:
        return BuiltIn(spec) if spec.target in BUILT_IN else Outside(spec)
    except Unavailable:
        raise
    except InputError as error:
        raise InputError(f"agent {spec.name}: {error}") from None


def choose(game: Game, agent: str, seed: int) -> Action:
    """What a built-in agent would play now. One that watches the clock takes itself to have n * n seconds left."""
    [spec] = parse_specs([agent])
    if spec.target not in BUILT_IN:
        raise InputError(f"{spec.target} is no built-in agent; they are {', '.join(BUILT_IN)}")
    if not isinstance(game, Game) or game.result:
        raise values.refusal("the game", "a Game that is not over", game)
    if not 0 <= seed < 2**53:
        raise values.refusal("seed", "from 0 to 2^53 - 1", seed)
    entrant = BuiltIn(spec)
    player = entrant.agent()
    player.prepare()
    player.new_game(game.n, seed)
    return course_action(player.choose(game.actions, entrant.seconds(game.n**2)), game.n)

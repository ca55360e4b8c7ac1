"""Every problem, the one search, and the user's actions by name."""

import contextlib
import threading
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from pipeline import textfile
from pipeline.errors import InputError
from pipeline.hex.board import sources
from pipeline.hex.board.diagram import Cell, Node
from pipeline.hex.board.hdg import format_hdg
from pipeline.hex.manual import catalogue, wording
from pipeline.hex.manual.background import Background
from pipeline.hex.manual.catalogue import Listing
from pipeline.hex.manual.folder import DRAWN, Folder, stamp
from pipeline.hex.manual.goals import DIVISIONS, Goal
from pipeline.hex.manual.problem import Problem
from pipeline.hex.manual.prover import Refusal
from pipeline.hex.manual.questions import Answer, Question

# How many cells or terminals each action takes.
ACTIONS = {"click": 1, "red": 1, "blue": 1, "split": 1, "link": 2} | dict.fromkeys(
    (
        "swap", "back", "discard", "goto", "continue", "automation", "automate", "hint", "solve", "cancel",
        "save", "load", "restart", "pass", "new-game",
    ),
    0,
)  # fmt: skip


@dataclass(frozen=True)
class Search:
    want: str
    problem: Problem
    goal: Goal
    started: float


class Workbench:
    """Hold `lock` around every call, and while reading a problem."""

    def __init__(self, listings: Sequence[Listing], folder: Path, first: int | None = None) -> None:
        """`first` counts from 0; by default it is the problem last worked on."""
        self.lock = threading.RLock()
        self.folder, self.background = Folder(folder), Background(self.lock)
        self.listings = list(listings)
        self.search: Search | None = None
        self._problems: dict[int, Problem] = {}
        self.drawn = catalogue.read_paths([folder / DRAWN]) if (folder / DRAWN).exists() else catalogue.Found()
        self.add(self.drawn.listings)
        if first is None:
            stamps = [not one.proof and stamp(self.folder.progress_file(one.key)) for one in listings]
            first = max(range(len(stamps)), key=lambda index: stamps[index] or (0, 0))
        if not 0 <= first < len(self.listings):
            raise InputError(f"--problem must be from 1 to {len(self.listings)}")
        self.latest = first
        self._problems[first] = Problem(self.listings[first], self.folder, self.lock)
        self.automation = self._problems[first].prover.automation

    def close(self) -> None:
        with self.lock:
            self.background.close()

    def open(self, index: int) -> Problem:
        """The problem as it now stands. Unless a search is running, one starts to see whether its goal is lost."""
        problem = self._problem(index)
        self._look_ahead(problem)
        return problem

    def status(self, index: int) -> str:
        """`new`, or the state in which the problem was last left."""
        listing = self.listings[index]
        if listing.proof is not None:
            return "proof"
        with contextlib.suppress(OSError):
            if file := self.folder.progress_file(listing.key):
                with open(file, "rb") as stream:
                    words = stream.read(60).split()
                return next((state for state in ("solved", "refuted") if state.encode() in words), "proving")
        return "new"

    def add(self, listings: Sequence[Listing]) -> list[int]:
        """List the problems that are new, and return the index of each."""
        places = {(one.key, one.proof): index for index, one in reversed(list(enumerate(self.listings)))}
        for listing in listings:
            if places.setdefault((listing.key, listing.proof), len(self.listings)) == len(self.listings):
                self.listings.append(listing)
        return [places[listing.key, listing.proof] for listing in listings]

    def keep(self, listings: Sequence[Listing]) -> None:
        """Store the new diagrams among these, so that they are listed next time too."""
        known = {listing.key for listing in self.listings if listing.proof is None}
        fresh = [one for one in listings if one.proof is None and one.key not in known]
        if drawings := [format_hdg(one.diagram) for one in fresh if one.diagram.to_move == "blue"]:
            file = self.folder.path / DRAWN
            earlier = [textfile.read_text(file, sources.MAX_FILE)] if file.exists() else []
            try:
                self.folder.write(file, "\n".join(text.rstrip("\n") + "\n" for text in earlier + drawings))
            except OSError as error:
                raise InputError(f"cannot be written: {error.strerror}", file) from None

    def act(self, index: int, action: str, at: Sequence[Node] = (), goal: int | None = None) -> Problem:
        """Do one of `ACTIONS`. One that makes no sense here changes nothing, and the problem's notice says why."""
        problem = self._problem(index)
        if ACTIONS.get(action) != len(at):
            raise InputError(f"`{action[:20]}` with {len(at)} cells is not an action")
        problem.notice, problem.echo, problem.prover.just_closed = "", None, []
        try:
            if action == "cancel":
                self._cancel(problem)
            elif not (problem.is_playing and self._play(problem, action, at)):
                self._prove(problem, action, at, goal)
                self._commit(problem)
        except Refusal as refusal:
            problem.notice = str(refusal)
        self._look_ahead(problem)
        return problem

    def _problem(self, index: int) -> Problem:
        if index != self.latest and self.listings[self.latest].proof is not None:
            self._problems.pop(self.latest, None)  # a run's proofs would not all fit in memory
        if index not in self._problems:
            self._problems[index] = Problem(self.listings[index], self.folder, self.lock)
        problem, self.latest = self._problems[index], index
        problem.refresh()
        problem.prover.automation = self.automation
        return problem

    def _play(self, problem: Problem, action: str, at: Sequence[Node]) -> bool:
        """Do the action if it belongs to the game."""
        game = problem.game
        assert game
        if action in ("click", "red", "blue", "pass"):
            game.play(_cell(at[0]) if at else None)
        elif action == "new-game":
            game.rewind(0)
        elif action == "back" and game.moves:
            game.rewind(len(game.moves) - 1)
        else:
            return False
        return True

    def _prove(self, problem: Problem, action: str, at: Sequence[Node], number: int | None) -> None:
        prover = problem.prover
        if problem.listing.proof is not None:
            raise Refusal("This is a finished proof, to play against. The editor can make a problem of its diagram.")
        if action == "restart":
            return problem.start_over()
        if problem.is_blocked:
            raise Refusal("The saved progress cannot be read, and would be overwritten.")
        if not prover.root.step and (problem.game or problem.checking) and action not in ("automation", "load"):
            if action != "back":
                raise Refusal("This diagram is refuted. Step back to return to your own lines.")
            return problem.withdraw()
        stones = [problem.diagram.node(node) if isinstance(node, tuple) else node for node in at]
        if action == "click":
            action = "split" if stones[0] in prover.current.position.stones else "red"
        match action:
            case "red":
                prover.play_red(_cell(at[0]))
            case "blue":
                prover.play_blue(_cell(at[0]))
            case "split":
                prover.split(*stones)
            case "link":
                prover.link(*stones)
            case "swap":
                prover.swap(None if number is None else prover.find(number))
            case "back":
                prover.back()
            case "discard":
                prover.discard()
            case "goto":
                prover.go_to(prover.find(number or 0))
            case "continue":
                prover.resume()
            case "automation":
                self.automation = prover.automation = not self.automation
                problem.notice = f"Automation is {'on' if self.automation else 'off'}."
                if self.automation and not prover.current.step and not problem.game and not problem.checking:
                    prover.automate()
            case "automate":
                if not prover.automate():
                    raise Refusal("This goal is not a fork, and matches no lemma.")
            case "hint" | "solve":
                if prover.current.step:
                    raise Refusal("This goal is closed already.")
                self._start(action, problem, prover.current)
            case "save":
                problem.save_checkpoint()
            case "load":
                problem.load_checkpoint()
            case _:
                raise Refusal("There is a game to play only once the proof is finished.")

    def _commit(self, problem: Problem) -> None:
        closed, problem.prover.just_closed = problem.prover.just_closed, []
        if closed and not problem.prover.root.step:
            problem.notice, problem.echo = wording.closing_notice(closed), closed[0]
        problem.commit()

    def _cancel(self, problem: Problem) -> None:
        if not self.search or self.search.want == "watch":
            raise Refusal("No search is running.")
        self.search.problem.winners.setdefault(self.search.goal.position, None)  # or the look ahead would start again
        self.background.cancel()
        self.search, problem.notice = None, "The search was cancelled."

    def _look_ahead(self, problem: Problem) -> None:
        goal, search = problem.prover.current, self.search
        if search and (search.want != "watch" or search.goal is goal):
            return
        settled = goal.step or problem.game or problem.checking or goal.position in problem.winners
        if problem.is_editable and not settled:
            self._start("watch", problem, goal)
        elif search:
            self.background.cancel()
            self.search = None

    def _start(self, want: str, problem: Problem, goal: Goal) -> None:
        search = self.search = Search(want, problem, goal, time.monotonic())
        rivals = tuple(up.parts[1] for up in goal.line() if up.kind in DIVISIONS and len(up.children) == 1)
        question = Question(want, goal.position, rivals, f"s{len(problem.prover.lemmas.lines)}")
        self.background.ask(question, lambda answer: self._finish(search, answer))

    def _finish(self, search: Search, answer: Answer) -> None:
        problem, goal, self.search = search.problem, search.goal, None
        prover = problem.prover
        problem.winners[goal.position] = answer.winner or problem.winners.get(goal.position)
        if search.want == "watch" or list(goal.line())[-1] is not prover.root:
            return
        if answer.lemma:
            prover.close(goal, prover.lemmas.adopt(answer.lemma, answer.lines), "search")
            self._commit(problem)
        elif answer.move:
            problem.hints[goal.position] = answer.move
            problem.notice = wording.hint_notice(goal.position, answer.move, answer.split)
        elif answer.refutation:
            problem.refute(answer.refutation)
        elif answer.winner == "blue" and goal.kind == "blue" and goal.parent is prover.root:
            self._start("solve", problem, prover.root)
        elif answer.winner == "blue":
            problem.notice = "The search found that Blue wins here."
        else:
            reason = "it ran out of memory" if answer.reason == "memory" else answer.reason
            problem.notice = f"The search gave up: {reason}. Try it on a smaller goal."


def _cell(node: Node) -> Cell:
    if isinstance(node, str):
        raise Refusal("That is an edge, not an empty cell.")
    return node

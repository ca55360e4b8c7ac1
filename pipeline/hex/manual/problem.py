"""One problem: its proof by hand, its files, and the checker's word on it."""

import threading
from collections.abc import Callable
from pathlib import Path

from pipeline import textfile
from pipeline.errors import HexdiveError, InputError
from pipeline.hex import checker
from pipeline.hex.board.diagram import Cell, Side
from pipeline.hex.board.sources import parse_diagram
from pipeline.hex.manual import progress
from pipeline.hex.manual.catalogue import Listing
from pipeline.hex.manual.folder import PROGRESS, SAVED, Folder, stamp
from pipeline.hex.manual.game import Game
from pipeline.hex.manual.goals import Goal
from pipeline.hex.manual.position import Position
from pipeline.hex.manual.prover import Prover, Refusal
from pipeline.hex.proofs import proof

_QUICK_STEPS = 300  # a proof of more steps is checked in the background
_BYTES_A_STEP = 60


class Problem:
    """Call it with `lock` held. `game` is set by `_check` alone, and nothing else makes a problem solved or refuted."""

    def __init__(self, listing: Listing, folder: Folder, lock: threading.RLock) -> None:
        self.listing, self.diagram = listing, listing.diagram
        self.prover = Prover(self.diagram)
        self.game: Game | None = None
        self.checking = False
        self.fault = ""  # why the checker refused the proof, or why the progress cannot be read
        self.is_blocked = False  # by a progress file that cannot be read, and must not be overwritten
        self.unsaved: dict[Path, str] = {}  # the files that could not be written, and why
        self.notice = ""
        self.echo: Goal | None = None  # the line that the latest step closed
        self.winners: dict[Position, Side | None] = {}  # as far as the search knows
        self.hints: dict[Position, Cell] = {}
        self._folder, self._lock = folder, lock
        self._submitted: object = None  # what the checker was last given: a step, or a proof of another origin
        self._stamp: tuple[int, int] | None = None
        self._saved_state = "proving"
        if listing.proof is not None:
            self._check_stored(listing.proof)
        else:
            self._load()

    @property
    def state(self) -> str:
        if self.game is None:
            return "proving"
        return "solved" if self.game.checked.verdict == "valid" else "refuted"

    @property
    def is_playing(self) -> bool:
        """Is the game on screen, and not one of the goals?"""
        return self.game is not None and self.prover.current is self.prover.root

    @property
    def is_editable(self) -> bool:
        return self.listing.proof is None and not self.is_blocked

    def file(self, suffix: str) -> Path:
        return self._folder.file(self.diagram, suffix)

    def is_lost(self, goal: Goal) -> bool:
        replies = [child for child in goal.children if child.kind == "blue"]
        return not goal.step and any(self.winners.get(one.position) == "blue" for one in [goal, *replies])

    def refresh(self) -> None:
        """Take up what another server, or another listing of this diagram, has saved meanwhile."""
        if self.listing.proof is None and stamp(self.file(PROGRESS)) not in (None, self._stamp):
            self._load()

    def commit(self) -> None:
        """After any change: have a finished proof checked, and save."""
        self._submit()
        self._save()

    def refute(self, text: str) -> None:
        self.prover.current = self.prover.root
        self._check(text, lambda: text, len(text) // _BYTES_A_STEP, keep=True)

    def withdraw(self) -> None:
        """Forget the checker's word, and any that is on its way."""
        self.game, self.checking, self.fault, self._submitted = None, False, "", None

    def save_checkpoint(self) -> None:
        if self._write(self.file(SAVED), progress.format_progress(self.prover, "proving")):
            self.notice = "Saved a checkpoint. Load (F3) returns to it."

    def load_checkpoint(self) -> None:
        if not self.file(SAVED).exists():
            raise Refusal("This problem has no checkpoint yet. Save (F2) makes one.")
        try:
            prover = self._read(self.file(SAVED)).prover
        except InputError as error:
            raise Refusal(str(error)) from None
        if not prover.lemmas.absorb(self.prover.lemmas):
            self._set_aside()
        self._replace(prover)
        self.notice = "Back at the checkpoint."

    def start_over(self) -> None:
        kept = self._set_aside()
        self._replace(Prover(self.diagram))
        self.notice = f"Your earlier work is kept as {kept.name}." if kept else ""

    def _replace(self, prover: Prover) -> None:
        prover.automation = self.prover.automation
        self.prover, self.is_blocked, self.hints = prover, False, {}
        self.withdraw()

    def _set_aside(self) -> Path | None:
        try:
            return self._folder.set_aside(self.file(PROGRESS))
        except OSError as error:
            raise Refusal(f"Your work cannot be set aside in {self._folder.path}: {error.strerror}.") from None

    def _read(self, file: Path) -> progress.Progress:
        return progress.parse_progress(textfile.read_text(file, progress.MAX_FILE), str(file), self.diagram)

    def _load(self) -> None:
        self.withdraw()
        self._stamp, self.is_blocked, self._saved_state = stamp(self.file(PROGRESS)), False, "proving"
        try:
            if self._stamp:
                self.prover, self._saved_state = self._read(self.file(PROGRESS))
        except InputError as error:
            self.prover, self.fault, self.is_blocked = Prover(self.diagram), str(error), True
            return
        if self._saved_state == "refuted" and self.file(proof.SUFFIX).exists():
            self._check_stored(self.file(proof.SUFFIX))
        else:
            self._submit()

    def _save(self) -> None:
        if self.is_editable and self._write(self.file(PROGRESS), progress.format_progress(self.prover, self.state)):
            self._stamp, self._saved_state = stamp(self.file(PROGRESS)), self.state

    def _write(self, file: Path, text: str) -> bool:
        try:
            self._folder.write(file, text)
        except OSError as error:
            self.unsaved[file] = f"{file} could not be written: {error.strerror}."
            return False
        self.unsaved.pop(file, None)
        return True

    def _submit(self) -> None:
        root, lemmas = self.prover.root, self.prover.lemmas
        if (step := root.step) and step is not self._submitted:
            self._check(step, lambda: lemmas.proof_text(root.position, step), len(lemmas.lines), keep=True)
        elif not step and isinstance(self._submitted, proof.Step):
            self.withdraw()

    def _check_stored(self, source: Path | str) -> None:
        if isinstance(source, str):
            self._check(source, lambda: source, len(source) // _BYTES_A_STEP)
        else:
            steps = source.stat().st_size // _BYTES_A_STEP if source.is_file() else 0
            self._check(source, lambda: textfile.read_text(source, checker.MAX_FILE), steps)

    def _check(self, subject: object, read: Callable[[], str], steps: int, keep: bool = False) -> None:
        """Hand a proof to the checker and, with `keep`, store it if it holds."""
        self.withdraw()
        self._submitted, self.checking = subject, True
        name = self.listing.origin if self.listing.proof is not None else "the proof"

        def check() -> None:
            game, fault, text = None, "", ""
            try:
                checked = checker.check_text(text := read(), name)
                if (parse_diagram(checked.drawing), checked.to_move) != (self.diagram, self.diagram.to_move):
                    raise InputError("is about another diagram", name)
                game = Game(checked)
            except HexdiveError as error:
                fault = f"The checker refused {error}"
            with self._lock:
                if self._submitted is subject:
                    self.game, self.fault, self.checking = game, fault, False
                    if game and keep:
                        self._write(self.file(proof.SUFFIX), text)
                        if self._saved_state != self.state:
                            self._save()

        if steps <= _QUICK_STEPS:
            check()
        else:
            threading.Thread(target=check, daemon=True).start()

"""`hexdive train dive`: rounds of learning, with checkpoints and a learning curve."""

import dataclasses
import io
import json
import math
import time
import zipfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from joblib import Parallel

from pipeline.batch import atomic
from pipeline.dive.learner import ROUND_MOVES, Learner
from pipeline.dive.player import Player
from pipeline.dive.rules import RULE_SETS, rule_set_named
from pipeline.dive.settings import Settings
from pipeline.dive.statistics import Moments, log_scores
from pipeline.dive.weights import Weights
from pipeline.errors import HexdiveError, InputError

FORMAT = 1
WEIGHTS, CHECKPOINT, CURVE, CHART = "learned.weights", "checkpoint.npz", "curve.csv", "curve.png"
MAX_STREAMS = 256

_FIRST_RATE, _LAST_RATE = 0.008, 0.0001  # twice the first can diverge
_CURVE_POINTS, _CURVE_GAMES = 40, 2000
_CURVE_SEED = 2**52 + 1  # training draws from streams of its own, so it never meets these games
_CURVE_COLUMNS = ("moves", "cpu_s", "error", "geometric_mean", "low", "high")


@dataclass(frozen=True)
class Plan:
    """Everything that decides the weights."""

    moves: int
    streams: int
    seed: int = 1
    rules: str = "web"

    def __post_init__(self) -> None:
        object.__setattr__(self, "rules", rule_set_named(self.rules))
        if not 1 <= self.streams <= MAX_STREAMS:
            raise InputError(f"--streams must be from 1 to {MAX_STREAMS}, not {self.streams}")
        if not self.streams <= self.moves <= 10**13:
            raise InputError(f"--moves must be from {self.streams} to 10^13, not {self.moves}")
        if not 0 <= self.seed < 2**53:
            raise InputError(f"--seed must be from 0 to 2^53 - 1, not {self.seed}")

    @property
    def rounds(self) -> int:
        return math.ceil(self.moves / (self.streams * ROUND_MOVES))


def train(plan: Plan, folder: Path, jobs: int, report: Callable[[int, np.ndarray], None]) -> Path:
    """Train into `folder`, carrying on from its checkpoint. `report` gets the moves done and the curve, each round."""
    learner, done, curve = _restore(plan, folder / CHECKPOINT)
    _save(plan, folder, learner, done, curve)
    moves = plan.moves // (plan.streams * plan.rounds)
    with Parallel(n_jobs=min(jobs, plan.streams), backend="threading") as parallel:
        started = time.process_time() - (curve[-1, 1] if len(curve) else 0)
        for index in range(done, plan.rounds):
            rate = _FIRST_RATE + (_LAST_RATE - _FIRST_RATE) * index / plan.rounds
            error = learner.learn(parallel, RULE_SETS.index(plan.rules), moves, rate)
            if not math.isfinite(error):
                raise HexdiveError("training diverged; start again in another folder, with another --seed")
            played = (index + 1) * moves * plan.streams
            if (index + 1) * _CURVE_POINTS // plan.rounds > index * _CURVE_POINTS // plan.rounds:
                point = (played, time.process_time() - started, error, *_judge(plan, learner))
                curve = np.vstack([curve, np.array(point, float)])
                _save(plan, folder, learner, index + 1, curve)
            report(played, curve)
    _draw(folder, curve)
    return folder / WEIGHTS


def _judge(plan: Plan, learner: Learner) -> tuple[float | None, ...]:
    """The geometric mean without search, and its 95% interval."""
    settings = Settings.of(Weights.rounded(learner.table, learner.head, {}), plan.rules, schedule="0")
    scores = Player(settings, _CURVE_SEED).play(np.arange(_CURVE_GAMES)).columns["score"]
    mean = Moments.of(log_scores(scores)).estimate(math.exp)
    return mean["value"], mean["low"], mean["high"]


def _save(plan: Plan, folder: Path, learner: Learner, done: int, curve: np.ndarray) -> None:
    origin = {**dataclasses.asdict(plan), "rounds_done": done, "rounds": plan.rounds}
    checkpoint = io.BytesIO()
    np.savez(checkpoint, about=json.dumps({"format": FORMAT, **origin}), curve=curve, **vars(learner))
    rows = [",".join(_CURVE_COLUMNS), *(",".join(f"{value:.10g}" for value in point.round(4)) for point in curve)]
    files = {
        WEIGHTS: Weights.rounded(learner.table, learner.head, origin).to_bytes(),
        CURVE: "".join(f"{row}\n" for row in rows).encode(),
        CHECKPOINT: checkpoint.getvalue(),  # last, so that the others are never older than it
    }
    for name, content in files.items():
        _write(folder, name, content)


def _write(folder: Path, name: str, content: bytes) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        atomic.write(folder, folder / name, content)
    except OSError as error:
        raise InputError(f"cannot be written: {error.strerror}", folder) from None


def _restore(plan: Plan, path: Path) -> tuple[Learner, int, np.ndarray]:
    learner = Learner.fresh(plan.seed, plan.streams)
    if not path.is_file():
        if path.with_name(WEIGHTS).exists():
            raise InputError("holds weights but no checkpoint; choose another --out", path.parent)
        return learner, 0, np.empty((0, len(_CURVE_COLUMNS)))
    try:
        with np.load(path, allow_pickle=False) as stored:
            about = json.loads(str(stored["about"]))
            for name, value in {"format": FORMAT, **dataclasses.asdict(plan)}.items():
                if about[name] != value:
                    raise InputError(f"was made with {name} {about[name]}, not {value}; choose another --out", path)
            for name, array in vars(learner).items():
                np.copyto(array, stored[name], casting="no")
            done, curve = int(about["rounds_done"]), stored["curve"].reshape(-1, len(_CURVE_COLUMNS))
    except InputError:
        raise
    except (OSError, ValueError, TypeError, KeyError, EOFError, MemoryError, zipfile.BadZipFile):
        raise InputError("is damaged; move it away to train from the start", path) from None
    if not learner.is_sound():
        raise InputError("holds positions that no game has; move it away to train from the start", path)
    return learner, done, curve


def _draw(folder: Path, curve: np.ndarray) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(7, 4), layout="constrained")
    axes = figure.subplots()
    millions, _, _, mean, low, high = curve.T / np.array([[1e6, 1, 1, 1, 1, 1]]).T
    axes.fill_between(millions, low, high, alpha=0.25, linewidth=0)
    axes.plot(millions, mean, marker=".")
    axes.set(xlabel="million moves of self-play", ylabel="geometric mean score", xlim=0, ylim=0)
    axes.set_title(f"Without search, on {_CURVE_GAMES:,} games not trained on (95% interval)")
    axes.grid(alpha=0.3)
    picture = io.BytesIO()
    figure.savefig(picture, format="png", dpi=110)
    _write(folder, CHART, picture.getvalue())

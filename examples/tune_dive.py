"""Tune dive_policy.py's parameters with Optuna, and confirm the gain on games that the tuning never saw.

pip install optuna; python examples/tune_dive.py [TRIALS]
"""

import sys
import tempfile
from pathlib import Path

import optuna

import hexdive

POLICY = Path(__file__).with_name("dive_policy.py")
RANGES = {"empty": (0, 100), "variety": (0, 200), "largest": (-100, 100), "touching": (0, 100)}


def with_parameters(parameters):
    return ",".join([str(POLICY), *(f"{name}={value}" for name, value in parameters.items())])


def objective(trial):
    policy = with_parameters({name: trial.suggest_float(name, *bounds) for name, bounds in RANGES.items()})
    with tempfile.TemporaryDirectory() as out:
        run = hexdive.run_dive(2000, seed=1, policy=policy, out=out, jobs=1, quiet=True)
        return run.summary()["geometric_mean"]["value"]


optuna.logging.set_verbosity(optuna.logging.WARNING)
study = optuna.create_study(direction="maximize", sampler=optuna.samplers.TPESampler(seed=1))
study.optimize(objective, n_trials=int(sys.argv[1]) if len(sys.argv) > 1 else 40)
best = {name: round(value, 1) for name, value in study.best_params.items()}
print(f"The best trial had a geometric mean of {study.best_value:,.0f}, with {best}.")

# The best of many trials was partly lucky, so judge it on another seed.
before = hexdive.run_dive(10_000, seed=2, policy=POLICY, quiet=True)
after = hexdive.run_dive(10_000, seed=2, policy=with_parameters(best), quiet=True)
for name, run in (("Before", before), ("After", after)):
    print("{}: {value:,.0f} ({low:,.0f} to {high:,.0f})".format(name, **run.summary()["geometric_mean"]))
print(hexdive.compare([before, after])["verdict"])

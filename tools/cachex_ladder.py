"""Measure the ladder of built-in opponents in docs/cachex-class.md: each rung against the one below, on 8 x 8.

python tools/cachex_ladder.py

The matches are kept under results/, so a second call only prints the table.
"""

import itertools

import hexdive

GAMES = 200
RUNGS = (
    "random",
    *(f"greedy,noise={share}" for share in (0.95, 0.9, 0.83, 0.75, 0.65, 0.5, 0.25)),
    "greedy",
    *(f"shallow,noise={share}" for share in (0.25, 0.15)),
    "shallow",
    *(f"engine,nodes=1,noise={share}" for share in (0.2, 0.12, 0.06)),
    *(f"engine,nodes={nodes}" for nodes in (1, 100, 150, 220, 300, 500, 800, 1300, 2000, 4500)),
)

if __name__ == "__main__":
    print(f"| agent | step | 95% interval | Elo |\n|---|--:|---|--:|\n| `{RUNGS[0]}` | | | 0 |")
    total = 0.0
    for lower, upper in itertools.pairwise(RUNGS):
        step = hexdive.run_cachex([upper, lower], games=GAMES, seed=1, jobs=1, quiet=True).summary()["crosstable"][0]
        total += step["elo"]
        print(f"| `{upper}` | {step['elo']:.0f} | {step['low']:.0f} to {step['high']:.0f} | {total:.0f} |", flush=True)

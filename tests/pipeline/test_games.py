"""The shared commands serve a game that they have never heard of."""

import json
import sys
from collections import Counter

import pytest

import pipeline
from jobs import hexdive
from pipeline.batch import Options, run_batch, summary
from tests.games.toy.job import Toy


@pytest.fixture
def command(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def run(*words, status=0):
        monkeypatch.setattr(sys, "argv", ["hexdive", *words])
        with pytest.raises(SystemExit) as ended:
            hexdive.main()
        printed = capsys.readouterr()
        assert ended.value.code == status, printed
        return printed.out + printed.err

    return run


def test_the_toy_has_every_command_on_runs(command, tmp_path):
    for seed in (1, 2):
        summary.save(run_batch(Toy(seed=seed), Options(out=f"results/{seed}", jobs=1)))
    assert "100 toy games" in command("summary", "results/1")
    assert "ok; checked 100 games" in command("check", "results/1")
    assert "mean score" in command("compare", "results/1", "results/2")
    assert json.loads(command("compare", "results/1", "results/2", "--json"))["best"] is None
    assert Counter(command("runs").split())["mean"] == 2
    assert [entry["seed"] for entry in json.loads(command("runs", "--json"))] == [1, 2]
    command("report", "results/1", "results/2")
    assert "Means: " in (tmp_path / "report.html").read_text("utf-8")
    assert "no games to replay" in command("replay", "results/1", status=2)


def test_a_game_added_as_the_first_release_described_still_works(command, tmp_path, monkeypatch):
    (folder := tmp_path / "added" / "older").mkdir(parents=True)
    (folder / "summary.py").write_text("summarise = lambda run: {'n': len(run.done)}\nshow = print")
    (folder / "check.py").write_text("check_run = lambda run, fault: f'{len(run.done)} old games'")
    monkeypatch.setattr(pipeline, "__path__", [*pipeline.__path__, str(folder.parent)])
    monkeypatch.setattr(Toy, "game", "older")
    run_batch(Toy(), Options(out="a", jobs=1))
    assert "'n': 100" in command("summary", "a")
    assert "ok; checked 100 old games" in command("check", "a")
    assert "no reports for the game 'older'" in command("report", "a", status=2)


def test_every_command_has_a_version(command):
    for words in [[], *([name] for name in hexdive.COMMANDS), ["train", "dive"], ["bench", "hex"]]:
        assert f"hexdive {pipeline.__version__}" in command(*words, "--version")


@pytest.mark.parametrize(
    ("line", "offered"),
    [
        ("hexdive comp", "compare"),
        ("hexdive summary --c", "--csv"),
        ("run-dive --ng", "--ngames"),
        ("run-cachex --ga", "--games"),
    ],
)
def test_a_shell_completes_commands_and_flags(cli, line, offered):
    program, *words = line.split()
    asking = {f"_{program.upper().replace('-', '_')}_COMPLETE": "complete_bash"}
    assert offered in cli(program, env={**asking, "COMP_WORDS": line, "COMP_CWORD": str(len(words))}).stdout.split()

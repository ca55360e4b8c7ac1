import json

import pytest

from pipeline.dive.board.rules import Position
from pipeline.dive.players.advice import read_questions
from pipeline.errors import InputError

POSITION = {"board": [0] * 10 + [649, 18, 0, 649, 3894, 25], "seeds": [2, 3, 649, 5], "score": 6871}
FULL = {"board": [2, 3, 2, 3, 3, 2, 3, 2] * 2, "seeds": [2, 3], "score": 5}


def lines(*entries):
    return "".join(json.dumps(entry) + "\n" for entry in entries)


def test_classic_gives_diveais_values_and_the_first_of_equal_moves(cli):
    stdin = lines({**POSITION, "depth": 0}, FULL)
    done = cli("hexdive", "advise", "-", "--policy", "classic", "--rules", "diveai", "--json", stdin=stdin)
    assert [json.loads(line) for line in done.stdout.splitlines()] == [
        {"values": pytest.approx([43303.62] * 4, rel=1e-6), "best": "up"},
        {"values": [None] * 4, "best": None},
    ]


def test_a_bad_line_does_not_stop_the_others(cli):
    corner = {"board": [2, 3, *[0] * 14], "seeds": [2, 3], "score": 0}
    done = cli("hexdive", "advise", "-", stdin=lines(corner) + "{oops}\n" + lines(FULL), status=2)
    assert "standard input, line 2: not valid JSON" in done.stderr
    assert done.stdout.count("not legal") == 2 + 4
    assert "Expected final score" in done.stdout
    assert "the game is over" in done.stdout


def test_a_position_may_be_spread_over_lines_and_rows(tmp_path):
    rows = [POSITION["board"][start : start + 4] for start in range(0, 16, 4)]
    text = json.dumps({"Board": rows, "SEEDS": POSITION["seeds"], "score": 6871.0}, indent=2)
    (tmp_path / "stuck.json").write_text(text, encoding="utf-16", newline="\r\n")
    (question,) = read_questions(tmp_path / "stuck.json")
    assert question.position == Position(tuple(POSITION["board"]), tuple(POSITION["seeds"]), 6871)


@pytest.mark.parametrize("indent", [None, 2])
def test_an_array_of_positions_gets_one_message(tmp_path, indent):
    (tmp_path / "p.json").write_text(json.dumps([POSITION, FULL], indent=indent))
    with pytest.raises(InputError, match="is a JSON array; put each position on a line"):
        list(read_questions(tmp_path / "p.json"))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"board": [2] * 15}, "board must list 16 tiles"),
        ({"board": [2**53 + 1] * 16}, "a tile must be a whole number from 0 to 2^53"),
        ({"board": [1] * 16}, "no tile is 1"),
        ({"seeds": []}, "seeds must list from 1 to 30"),
        ({"seeds": [2, 1]}, "a seed must be a whole number from 2"),
        ({"seeds": [2, 2]}, "twice"),
        ({"score": True}, "score must be a whole number"),
        ({"score": 1.5}, "score must be a whole number"),
        ({"depth": 9}, "depth must be a whole number from 0 to 8"),
    ],
)
def test_no_bad_value_gets_through(tmp_path, change, message):
    (tmp_path / "p.jsonl").write_text(lines(POSITION, {**POSITION, **change}))
    _, error = read_questions(tmp_path / "p.jsonl")
    assert "p.jsonl, line 2: " in str(error)
    assert message in str(error)

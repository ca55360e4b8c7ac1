import hashlib
import json
import random

import pytest

from pipeline.hex.automatic import prove as prover
from pipeline.hex.automatic.prove import SIGNATURE, ProveSettings, prove
from pipeline.hex.board.diagram import Diagram
from pipeline.hex.board.hdg import format_hdg
from pipeline.hex.board.sources import parse_diagram, read_entries, templates
from pipeline.hex.checker import check_file
from tests.pipeline.hex.naive import Game, random_diagram


def board(size):
    return Diagram(("." * size,) * size, top=True, bottom=True)


def test_thousands_of_random_diagrams_agree_with_brute_force():
    rng, verdicts = random.Random(8), []
    for _ in range(3000):
        diagram, to_move = random_diagram(rng), rng.choice(["blue", "blue", "red"])
        checked = prove(diagram, ProveSettings(memory_mb=16, to_move=to_move, minimal=True)).checked
        game, cells, drawing = Game(diagram), sorted(diagram.empty), format_hdg(diagram)
        verdicts.append(checked.verdict)
        assert (checked.verdict == "valid") == game.red_wins(to_move), drawing
        if to_move == "red":
            assert checked.winning_moves == [cell for cell in cells if game.red_wins("blue", red=[cell])], drawing
        if checked.verdict == "valid":
            assert checked.spare_cells == [cell for cell in cells if game.red_wins(to_move, blue=[cell])], drawing
        elif to_move == "blue" and cells:
            assert checked.move in cells and not game.red_wins("red", blue=[checked.move]), drawing
    assert min(map(verdicts.count, ("valid", "invalid"))) > 800


def test_larger_random_diagrams_all_get_a_checked_proof():
    rng = random.Random(9)
    for _ in range(300):
        result = prove(random_diagram(rng, 34, 7), ProveSettings(memory_mb=256, to_move="red", minimal=True))
        assert result.checked and not result.gave_up


def test_an_enclosed_terminal_is_refuted():
    diagram = Diagram(("......", "......", "...A..", "......", "......", "......"), bottom=True)
    checked = prove(diagram).checked
    assert checked.verdict == "invalid" and checked.move in diagram.empty


@pytest.mark.parametrize(
    ("size", "first_rows"),
    [(3, ["..#", "###"]), (4, ["...#", "..#."]), (5, ["....#", ".####", ".###."]), (6, [".....#", ".#####", "######"])],
)
def test_openings(size, first_rows):
    half = {(r, c) for r, row in enumerate(first_rows) for c, mark in enumerate(row) if mark == "#"}
    winning = half | {(size - 1 - r, size - 1 - c) for r, c in half}
    assert prove(board(size), ProveSettings(to_move="red")).checked.winning_moves == sorted(winning)


def test_a_full_memory_starts_a_new_search_and_keeps_what_was_proved(monkeypatch):
    monkeypatch.setattr(prover, "MIN_MEMORY_MB", 1)
    roomy, tight = (prove(board(6), ProveSettings(to_move="red", minimal=True, memory_mb=mb)) for mb in (512, 6))
    assert tight.positions != roomy.positions and not tight.gave_up
    assert (tight.checked.winning_moves, tight.checked.spare_cells) == (
        roomy.checked.winning_moves,
        roomy.checked.spare_cells,
    )


def test_limits_give_unknown():
    for settings, limit in ((ProveSettings(0.01, to_move="red"), "time"), (ProveSettings(60, 16, "red"), "memory")):
        result = prove(Diagram(("." * 7,) * 8, True, True), settings)
        assert (result.verdict, result.proof, result.gave_up) == ("unknown", None, limit)


def test_a_19_by_19_board():
    chain = {(r, 13 - r // 2): "O" for r in range(1, 18, 2)}
    cells = {(r, c): "." for r in range(19) for c in range(19)} | chain
    checked = prove(Diagram.from_cells(cells, True, True), ProveSettings(5)).checked
    assert checked.verdict == "valid" and len(checked.used_cells) == 20
    wall = {(13 - c // 2, c): "X" for c in range(1, 18, 2)}
    checked = prove(Diagram.from_cells(dict.fromkeys(cells, ".") | wall, True, True), ProveSettings(5)).checked
    assert checked.verdict == "invalid"


def test_a_diagram_just_past_one_word():
    ziggurat = parse_diagram("     A   .\n   .   .   .\n .   .   .   .\n---")
    far = {(r, c): "." for r in range(2) for c in range(-40, -8)}  # these take the low bits
    for hole, verdict in (({}, "valid"), ({(2, 3): "X"}, "invalid")):
        assert prove(Diagram.from_cells(far | ziggurat.cells | hole, bottom=True)).verdict == verdict


def test_any_title_stays_a_comment(tmp_path):
    title = "steps\nvalid #1\0\ud800" + "long " * 30_000
    (tmp_path / "a.proof").write_text(prove(Diagram((".",), True, True, title)).proof)
    assert check_file(tmp_path / "a.proof").verdict == "invalid"


def test_the_signature_names_this_search():
    """If a change to the search or its weights fails here, put the new value in SIGNATURE."""
    proofs = [prove(diagram, ProveSettings(minimal=True)).proof for diagram in templates()[-4:]]
    assert hashlib.sha256("".join(proofs).encode()).hexdigest()[:12] == SIGNATURE


def test_the_mutants(shared_data):
    expected = [row["verdict"] for row in json.loads((shared_data / "hex/mutants.json").read_text())]
    assert [prove(entry.diagram).verdict for entry in read_entries(shared_data / "hex/mutants.hdg")] == expected


def test_the_published_templates_that_benzene_solves_in_a_second(shared_data):
    rows = json.loads((shared_data / "hex/verdicts.json").read_text())
    files = {name: read_entries(shared_data / "hex" / name) for name in {row["file"] for row in rows}}
    quick = [files[row["file"]][row["index"] - 1].diagram for row in rows if (row["benzene_s"] or 99) < 1]
    assert [prove(diagram).verdict for diagram in quick] == ["valid"] * 193

"""Hex's report, in Chromium."""

# ruff: noqa: F811

from pipeline.report import write_report
from tests.browser import chromium, page, visitor  # noqa: F401
from tests.pipeline.report.made_runs import ZIGGURAT, hex_run
from tests.pipeline.report.visiting import MARKUP, visit


def test_every_diagram_is_drawn_and_can_be_filtered_without_javascript(visitor, tmp_path):
    proved = {"diagram": ZIGGURAT, "title": MARKUP + "\x1b", "proof": "proofs/1.proof", "empty": 8, "cpu_s": 0.25}
    proved["used_cells"] = [[1, 1], [1, 2], [2, 0]]
    run = hex_run(
        tmp_path / "a", [proved, {"verdict": "invalid", "move": [1, 0]}, {"verdict": "unknown", "gave_up": "time"}]
    )
    text = visit(visitor.page(color_scheme="dark"), write_report(run.path))
    assert f"{MARKUP}\\x1bvalid" in text
    assert "250 ms, 3 steps, 1.50 kB" in text
    assert "Uses 3 of 8 empty cells." in text
    assert "Blue wins with 1,0." in text
    assert "It ran out of time." in text
    plain = visitor.page(java_script_enabled=False)
    plain.goto((run.path / "report.html").as_uri())
    outlines = [
        plain.locator(f".diagram.valid .{kind}").get_attribute("d").split("M")[1:] for kind in ("blank", "used")
    ]
    assert len(outlines[0]) == 9
    assert outlines[1] == [outlines[0][place] for place in (2, 3, 5)]
    plain.get_by_label("Invalid").check()
    assert [card.is_visible() for card in plain.locator(".diagram").all()] == [False, True, False]

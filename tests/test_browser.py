from tests.browser import Visitor, chromium  # noqa: F401


def test_a_visitor_notes_errors_but_for_those_tolerated(chromium, tmp_path):  # noqa: F811
    (tmp_path / "page.html").write_text("<script>console.error('one'); console.error('two'); three()</script>")
    visitor = Visitor(chromium)
    visitor.tolerate("two")
    visitor.page().goto((tmp_path / "page.html").as_uri())
    console, script = visitor.close()
    assert console.startswith("console error: one")
    assert script == "script error: three is not defined"

"""The Python in DIVE's pages runs."""

import re

import pytest

from tests.conftest import ROOT


@pytest.mark.extended
def test_the_examples_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {"__name__": "__main__"}
    for page in ("dive.md", "dive-policies.md"):
        exec(
            "".join(re.findall(r"^```python\n(.*?)^```", (ROOT / "docs" / page).read_text("utf-8"), re.S | re.M)), names
        )
    assert names["worst"].played in names["before_the_mistake"].legal_moves()
    assert (names["roomy"].summary()["policy"], len(names["ranking"]["runs"])) == ("evaluate,empty=200", 2)
    assert names["observations"]["score"].min() >= 0 < names["observations"]["score"].max()

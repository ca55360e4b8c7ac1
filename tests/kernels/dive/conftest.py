import json
from pathlib import Path

import pytest

SAMPLES = Path(__file__).parents[2] / "pipeline" / "dive" / "samples"


@pytest.fixture(params=["sample", "all"])
def reference(request):
    """Read a file of positions that the web game or diveAI worked out: our sample of it, or all of it if present."""
    folder = SAMPLES if request.param == "sample" else request.getfixturevalue("shared_data") / "dive"
    return lambda name: [json.loads(line) for line in (folder / name).read_text().splitlines()]

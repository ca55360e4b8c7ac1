"""hexdive as users install it, outside the checkout. These need pip's index."""

import re
import subprocess
import sys
import tomllib
import venv
from pathlib import Path

import pytest

from tests.conftest import ROOT

pytestmark = pytest.mark.extended

EXTRAS = ("gymnasium", "pettingzoo")


def run(*words, cwd=None):
    done = subprocess.run(list(map(str, words)), cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-4000:] + done.stderr[-4000:]


@pytest.fixture
def python(tmp_path):
    venv.create(tmp_path / "venv", symlinks=True)
    return tmp_path / "venv" / "bin" / "python"


def install(python, *what):
    run(sys.executable, "-m", "pip", "--python", python, "install", "--no-compile", *what)


def test_a_wheel_with_the_lowest_versions_that_it_allows(python, tmp_path):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    needs = project["dependencies"] + [need for extra in EXTRAS for need in project["optional-dependencies"][extra]]
    lowest = [f"{found[1]}=={found[2]}" for need in needs if (found := re.match(r"([\w-]+)>=([\d.]+)", need))]
    run(sys.executable, "-m", "pip", "wheel", "--no-deps", "--wheel-dir", tmp_path, ROOT)
    install(python, *tmp_path.glob("*.whl"), *lowest)
    run(python, Path(__file__).with_name("as_a_user.py"), "command", cwd=tmp_path)


def test_an_install_from_a_git_url(python, tmp_path):
    if not (ROOT / ".git").exists():
        pytest.skip("this is not a git checkout")
    install(python, "--no-deps", f"git+{ROOT.as_uri()}")
    # It borrows the libraries that are installed here, which spares a download and a compile.
    (packages,) = python.parents[1].glob("lib/*/site-packages")
    (packages / "borrowed.pth").write_text(str(Path(pytest.__file__).parents[1]))
    run(python, Path(__file__).with_name("as_a_user.py"), "python", cwd=tmp_path)

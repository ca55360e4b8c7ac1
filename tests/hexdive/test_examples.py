"""Every public name has an example, and it is true."""

import doctest

import pytest

import hexdive

MODULES = [hexdive, hexdive.dive, hexdive.cachex, hexdive.hex]
NAMES = [(module, name) for module in MODULES for name in module.__all__ if callable(getattr(module, name))]


@pytest.mark.parametrize(("module", "name"), NAMES, ids=[f"{module.__name__}.{name}" for module, name in NAMES])
def test_a_name_has_an_example_that_holds(module, name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    named = getattr(module, name)
    tests = doctest.DocTestFinder().find(named, name, module=False, globs={"hexdive": hexdive, name: named})
    examples = [test for test in tests if test.examples]
    assert examples
    for example in examples:
        assert not doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE).run(example).failed


def test_the_packages_own_example(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert doctest.testmod(hexdive, extraglobs={"hexdive": hexdive}) == (0, 2)

import pytest

from pipeline import textfile
from pipeline.errors import InputError

TEXT = '{"titre":\n "é"}\n'


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"])
def test_any_usual_way_of_saving_reads_the_same(tmp_path, encoding, ending):
    path = tmp_path / "mes données.json"
    path.write_bytes(TEXT.replace("\n", ending).encode(encoding))
    assert textfile.read_text(path, 1000) == textfile.read_opening(path) == TEXT


def test_the_limit_is_exact_and_holds_for_an_endless_source(tmp_path):
    (path := tmp_path / "file").write_bytes(b"12345")
    assert textfile.read_bytes(path, 5) == b"12345"
    for source in (path, "/dev/zero"):
        with pytest.raises(InputError, match="larger than the limit"):
            textfile.read_bytes(source, 4)


def test_an_opening_may_end_inside_a_character(tmp_path):
    (path := tmp_path / "file").write_text("\U0001f600" * 300_000, encoding="utf-16")
    assert set(textfile.read_opening(path)) == {"\U0001f600"}


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("", "line 1: is empty"),
        ('{"a": 1,\n}', "not valid JSON"),
        ("\n" + "[" * 100_000, "line 2: brackets are nested deeper than the limit of 64"),
        ("[1,\nNaN]", "line 2: NaN is not a number"),
        ("1e999", "not a number within range"),
        ("9" * 5000, "not a number within range"),
        ('{"n": 1, "n": 2}', '"n" is given twice'),
    ],
)
def test_bad_json_gets_its_cause(text, complaint):
    with pytest.raises(InputError, match=complaint):
        textfile.parse_json(text, "file")

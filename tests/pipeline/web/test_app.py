from xml.etree import ElementTree

import pytest

from pipeline.hex.board.sources import parse_diagram
from pipeline.hex.manual import catalogue
from pipeline.hex.manual.workbench import Workbench
from pipeline.web.app import create_app
from tests.pipeline.hex.manual.samples import BRIDGE, INNER, ZIGGURAT

FILE = "application/octet-stream"


@pytest.fixture
def bench(tmp_path):
    bench = Workbench(catalogue.read_upload(BRIDGE.encode(), "bridge.hdg").listings, tmp_path / "proofs")
    yield bench
    bench.close()


@pytest.fixture
def client(bench):
    return create_app(bench).test_client()


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "example.test"},
        {"Host": "localhost.example.test"},
        {"Host": "127.0.0.1.example.test:8437"},
        {"Origin": "http://example.test"},
        {"Origin": "http://localhost:1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
    ],
)
def test_other_sites_and_host_names_are_refused(client, bench, headers):
    assert client.get("/", headers=headers).status_code == 403
    assert client.get("/api/problems", headers=headers).status_code == 403
    assert client.post("/api/problems/1", json={"action": "click", "at": ["1,0"]}, headers=headers).status_code == 403
    assert not list(bench.folder.path.iterdir())


def test_the_pages_own_requests_pass_and_a_forms_do_not(client):
    own = {"Host": "127.0.0.1:8437", "Origin": "http://127.0.0.1:8437", "Sec-Fetch-Site": "same-origin"}
    assert client.post("/api/problems/1", data='{"action": "back"}', content_type="text/plain").status_code == 415
    answer = client.post("/api/problems/1", json={"action": "click", "at": ["1,0"]}, headers=own)
    assert answer.json["state"] == "solved"
    assert "default-src 'self'" in answer.headers["Content-Security-Policy"]


@pytest.mark.parametrize(
    ("path", "body", "status"),
    [
        ("problems/1", "[]", 400),
        ("problems/1", "{", 400),
        ("problems/1", '{"action": "fly"}', 400),
        ("problems/1", '{"action": "click"}', 400),
        ("problems/1", '{"action": "click", "at": [[1, 0]]}', 400),
        ("problems/1", '{"action": "goto", "goal": "1"}', 400),
        ("problems/2", '{"action": "back"}', 404),
        ("problems/1-000000000000", '{"action": "back"}', 404),
        ("problems", "A ?", 400),
        pytest.param("sketch", " " * (2 << 20), 413, id="too-long"),
    ],
)
def test_a_bad_request_gets_a_message(client, path, body, status):
    answer = client.post(f"/api/{path}", data=body, content_type="application/json")
    assert (answer.status_code, bool(answer.json["error"])) == (status, True)


@pytest.mark.parametrize(
    ("sketch", "fault"),
    [
        ({"cells": {"0,0": "AV"}}, "one of the symbols"),
        ({"cells": {"0,0": "A"}}, "no lower terminal"),
        ({"cells": {"0,0": "A", "99,0": "V"}}, "limit of 64 rows"),
        ({"text": ""}, "no diagram"),
    ],
)
def test_the_editor_is_told_what_a_sketch_lacks(client, sketch, fault):
    assert fault in client.post("/api/sketch", json=sketch).json["fault"]


def test_a_title_stays_text_in_file_names_and_pictures(client, bench, tmp_path):
    title = "../../<script>&</title>"
    text = BRIDGE.replace("Bridge", title).replace("V", "V   X")
    added = client.post("/api/problems?name=../x&keep=1", data=text, content_type=FILE).json
    assert client.post(f"/api/problems/{added['id']}", json={"action": "click", "at": ["1,0"]}).json["title"] == title
    assert {file.parent for file in tmp_path.rglob("*") if file.is_file()} == {bench.folder.path}
    picture = ElementTree.fromstring(client.post("/api/sketch", json={"text": text}).json["svg"])
    assert picture.findtext("{*}title") == title
    assert [len(picture.findall("{*}" + shape)) for shape in ("polygon", "circle")] == [5 + 1, 2]


def test_drawn_diagrams_are_listed_next_time_and_opened_files_are_not(client, bench):
    for query, text in (("?keep=1", INNER), ("", ZIGGURAT), ("?keep=1", INNER)):
        assert client.post(f"/api/problems{query}", data=text.encode("utf-16"), content_type=FILE).status_code == 200
    assert len(bench.listings) == 3
    later = Workbench(bench.listings[:1], bench.folder.path)
    assert [listing.diagram for listing in later.listings] == [parse_diagram(BRIDGE), parse_diagram(INNER)]

"""The routes, and the guard that keeps other web sites out."""

import re
from pathlib import Path
from typing import Any

from flask import Flask, Response, abort, request, send_from_directory
from werkzeug.exceptions import HTTPException

from pipeline import textfile
from pipeline.errors import InputError
from pipeline.hex.board import sources
from pipeline.hex.board.diagram import LOWER, UPPER, Cell, Diagram, Node
from pipeline.hex.board.hdg import format_hdg
from pipeline.hex.manual import catalogue
from pipeline.hex.manual.folder import slug
from pipeline.hex.manual.workbench import Workbench
from pipeline.web import view
from pipeline.web.picture import diagram_svg
from pipeline.web.view import Json

MAX_UPLOAD = 256 * textfile.MEGABYTE
MAX_JSON = textfile.MEGABYTE

_STATIC = Path(__file__).with_name("static")
# Named here, because Windows may map .js to a type that browsers refuse to run.
_TYPES = {".html": "text/html", ".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}
_LOOPBACK = re.compile(r"(127\.0\.0\.1|localhost|\[::1\])(:\d{1,5})?", re.IGNORECASE)
_CELL = re.compile(r"([0-9]{1,3}),([0-9]{1,3})")
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


def create_app(bench: Workbench) -> Flask:
    app = Flask(__name__, static_folder=None)
    app.config["MAX_CONTENT_LENGTH"] = MAX_UPLOAD
    app.before_request(_guard)

    @app.after_request
    def harden(response: Response) -> Response:
        response.headers.update(_HEADERS)
        return response

    @app.errorhandler(InputError)
    def bad_input(error: InputError) -> tuple[Json, int]:
        return {"error": str(error)}, 400

    @app.errorhandler(HTTPException)
    def refused(error: HTTPException) -> tuple[Json, int]:
        return {"error": error.description}, error.code or 500

    @app.get("/")
    @app.get("/static/<name>")
    def page(name: str = "index.html") -> Response:
        return send_from_directory(_STATIC, name, mimetype=_TYPES.get(Path(name).suffix))

    @app.get("/api/problems")
    def problems() -> Json:
        with bench.lock:
            return view.list_view(bench)

    @app.post("/api/problems")
    def upload() -> Json:
        found = catalogue.read_upload(request.get_data(), request.args.get("name", "upload")[:200])
        notes = [*map(str, found.errors), *found.skipped]
        if not found.listings:
            raise InputError(notes[0])
        with bench.lock:
            if "keep" in request.args:
                bench.keep(found.listings)
            return {"id": view.problem_id(bench, bench.add(found.listings)[0]), "notes": notes}

    @app.get("/api/problems/<name>")
    def problem(name: str) -> Json:
        with bench.lock:
            index = _index(bench, name)
            return view.problem_view(bench, index, bench.open(index))

    @app.post("/api/problems/<name>")
    def act(name: str) -> Json:
        body = _body()
        action, at = _field(body, "action", ""), [_node(name) for name in _field(body, "at", [])]
        with bench.lock:
            index = _index(bench, name)
            return view.problem_view(bench, index, bench.act(index, action, at, _field(body, "goal", 0) or None))

    @app.post("/api/sketch")
    def sketch() -> Json:
        """The editor's diagram in every form, from its `text` or from its `cells`."""
        body = _body()
        try:
            diagram, count = _pasted(_field(body, "text", "")) if "text" in body else (_drawn(body), 1)
        except InputError as error:
            return {"fault": str(error)}  # no failure: every diagram is unfinished while it is being drawn
        forms = {"hdg": format_hdg(diagram), "svg": diagram_svg(diagram), "name": slug(diagram.title)}
        return {"diagram": view.diagram_view(diagram), "count": count, **forms}

    return app


def _guard() -> None:
    host = request.headers.get("Host", "")
    if not _LOOPBACK.fullmatch(host):
        abort(403, "This server answers only to 127.0.0.1 and localhost.")
    own_origin = request.headers.get("Origin", f"http://{host}").lower() == f"http://{host}".lower()
    if not own_origin or request.headers.get("Sec-Fetch-Site", "none") not in ("same-origin", "none"):
        abort(403, "This server refuses requests from other sites. Type its address into the address bar.")
    # A form on another site cannot send these types, even in a browser that sends neither header above.
    if request.method == "POST" and request.mimetype not in ("application/json", "application/octet-stream"):
        abort(415, "Send application/json, or a file as application/octet-stream.")


def _index(bench: Workbench, name: str) -> int:
    """The problem with this id or number, or else with the same diagram."""
    number, _, key = name.partition("-")
    index = int(number) - 1 if re.fullmatch(r"[0-9]{1,9}", number) else -1
    if 0 <= index < len(bench.listings) and key in ("", bench.listings[index].key):
        return index
    for index, listing in enumerate(bench.listings):
        if listing.key == key:
            return index
    abort(404, "This server has no such problem.")


def _body() -> Json:
    request.max_content_length = MAX_JSON
    body = textfile.parse_json(textfile.decode(request.get_data(), "the request"), "the request")
    if not isinstance(body, dict):
        raise InputError("must be a JSON object", "the request")
    return body


def _field(body: Json, name: str, default: Any) -> Any:
    value = body.get(name, default)
    if type(value) is not type(default):
        raise InputError(f"`{name}` must be of type {type(default).__name__}", "the request")
    return value


def _cell(name: object) -> Cell:
    found = _CELL.fullmatch(name) if isinstance(name, str) else None
    if not found:
        raise InputError("a cell is written as a string `r,c`", "the request")
    return int(found[1]), int(found[2])


def _node(name: object) -> Node:
    return str(name) if name in (UPPER, LOWER) else _cell(name)


def _pasted(text: str) -> tuple[Diagram, int]:
    name = "the text"
    entries = sources.parse_entries(textfile.decode(text.encode(errors="replace"), name), name)
    if error := next((entry.error for entry in entries if entry.error), None):
        raise error
    diagrams = [entry.diagram for entry in entries if entry.diagram]
    if not diagrams:
        raise InputError(f"holds only a skipped puzzle: {entries[0].skipped}", name)
    return diagrams[0], len(diagrams)


def _drawn(body: Json) -> Diagram:
    cells = {_cell(name): symbol for name, symbol in _field(body, "cells", {}).items()}
    if any(symbol not in tuple(".OAVX") for symbol in cells.values()):
        raise InputError("a cell holds one of the symbols . O A V X", "the request")
    return Diagram.from_cells(
        cells, _field(body, "top", False), _field(body, "bottom", False), _field(body, "title", "")
    )

"""Filling a template and writing the page. Every value is escaped unless it is `Markup`."""

import base64
import contextlib
import functools
import hashlib
import os
import uuid
from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup

from pipeline import __version__
from pipeline.batch.manifest import NAME as MANIFEST
from pipeline.errors import InputError
from pipeline.report import boards, spelling
from pipeline.terminal import printable

_HERE = Path(__file__).parent


def check_destination(path: Path) -> None:
    """Refuse, before any work, a name that would cost the user a file or spoil a run's table."""
    if path.suffix.lower() not in (".html", ".htm"):
        raise InputError("the page's name must end in .html", path)
    if os.path.isdir(path):
        raise InputError("is a folder; name a file for the page", path)
    folder = Path(os.path.realpath(path)).parent
    if folder.name in ("games", "replays", "diagrams") and os.path.isfile(folder.parent / MANIFEST):
        raise InputError("is inside a run's table, which holds only Parquet files; write the page elsewhere", path)


def write(path: Path, template: str, **values: Any) -> None:
    """An earlier page at `path` stays whole until the new one is."""
    page = _templates().get_template(template).render(values)
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".{uuid.uuid4().hex}.draft")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        draft.write_text(page, encoding="utf-8", newline="\n")
        draft.replace(target)
    except OSError as error:
        raise InputError(f"cannot be written: {error.strerror}", path) from None
    finally:
        with contextlib.suppress(OSError):
            draft.unlink()


@functools.cache
def _templates() -> jinja2.Environment:
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_HERE / "templates"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=_printable,
    )
    style, script = ((_HERE / "static" / name).read_text("utf-8") for name in ("report.css", "viewer.js"))
    templates.filters.update(spelling.FILTERS)
    templates.globals.update(
        boards=boards,
        spelling=spelling,
        version=__version__,
        style=Markup(style),
        script=Markup(script),
        script_hash=Markup(base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()),
    )
    return templates


def _printable(value: Any) -> Any:
    return type(value)(printable(value)) if isinstance(value, str) else value

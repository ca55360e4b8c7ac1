"""The one way in for users' text: any usual encoding and line ending, within limits on size and nesting."""

import codecs
import contextlib
import json
import math
import os
import re
import sys
from collections.abc import Iterator
from typing import Any, BinaryIO

from pipeline.errors import InputError

MEGABYTE = 1 << 20
MAX_NESTING = 64

Source = str | os.PathLike[str]

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
# A string's closing quote is optional so that one left open is still scanned only once.
_STRING_OR_BRACKET = re.compile(r'"(?:[^"\\]++|\\.?)*+"?|[\[\]{}]', re.DOTALL)


def source_name(source: Source) -> str:
    """What a message calls this source."""
    return "standard input" if os.fspath(source) == "-" else os.fspath(source)


def read_bytes(source: Source, limit: int) -> bytes:
    """The content of a file, or of standard input for `-`. More than `limit` bytes are refused."""
    with _opened(source) as stream:
        # A pipe has no size, so the count is kept as well.
        size, parts = os.stat(source).st_size if os.fspath(source) != "-" else 0, []
        room = -1 if size > limit else limit
        while room >= 0 and (part := stream.read(min(max(size, MEGABYTE), room + 1))):
            parts.append(part)
            room -= len(part)
    if room < 0:
        raise InputError(f"is larger than the limit of {limit / MEGABYTE:g} MB", source_name(source))
    return b"".join(parts)


def read_opening(source: Source) -> str:
    """The start of a text file, which is enough to tell its kind."""
    with _opened(source) as stream:
        data = stream.read(MEGABYTE)
    try:
        return decode(data, source_name(source))
    except InputError:
        if len(data) < MEGABYTE:
            raise
        return decode(data[:-2], source_name(source))  # the cut split a UTF-16 character


@contextlib.contextmanager
def _opened(source: Source) -> Iterator[BinaryIO]:
    name = source_name(source)
    if "\0" in name or (os.fspath(source) == "-" and sys.stdin is None):
        raise InputError("cannot be read", name)
    try:
        with contextlib.nullcontext(sys.stdin.buffer) if os.fspath(source) == "-" else open(source, "rb") as stream:
            yield stream
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror or error}", name) from None


def read_text(source: Source, limit: int) -> str:
    """A text file with no byte-order mark and with `\\n` ending its lines. Split it with `split("\\n")`."""
    return decode(read_bytes(source, limit), source_name(source))


def decode(data: bytes, name: str) -> str:
    try:
        text = data.decode(_encoding(data))
    except UnicodeDecodeError as error:
        if error.encoding != "utf-8":
            raise InputError("is not valid UTF-16 or UTF-32 text; save it as UTF-8", name) from None
        text = data.removeprefix(codecs.BOM_UTF8).decode("cp1252", errors="replace")  # Windows' "ANSI"
    text = text.replace("\r\n", "\n").replace("\r", "\n").replace("\ufeff", "").replace("\xa0", " ")
    if "\0" in text:
        raise InputError("holds a NUL byte, so it is not a text file", name, text.count("\n", 0, text.index("\0")) + 1)
    return text.removesuffix("\x1a")  # the end mark that `copy` leaves on Windows


def _encoding(data: bytes) -> str:
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return encoding
    # UTF-16 without a mark shows as a zero in every other byte, since our formats are mostly ASCII.
    even, odd = data[0:400:2], data[1:400:2]
    if odd.count(0) > len(odd) / 2 and 0 not in even:
        return "utf-16-le"
    if even.count(0) > len(even) / 2 and 0 not in odd:
        return "utf-16-be"
    return "utf-8"


def read_json(source: Source, limit: int) -> Any:
    return parse_json(read_text(source, limit), source_name(source))


def parse_json(text: str, name: str, first_line: int = 1) -> Any:
    """Parse JSON that starts on `first_line` of the file `name`. Every number in the result is finite."""
    depth = 0
    for token in _STRING_OR_BRACKET.finditer(text):
        depth += (token[0] in "[{") - (token[0] in "]}")
        if depth > MAX_NESTING:
            line = first_line + text.count("\n", 0, token.start())
            raise InputError(f"brackets are nested deeper than the limit of {MAX_NESTING}", name, line)

    def refuse(number: str) -> InputError:
        line = first_line + text.count("\n", 0, max(text.find(number), 0))
        return InputError(f"{number[:20]} is not a number within range", name, line)

    def real(number: str) -> float:
        if not math.isfinite(float(number)):
            raise refuse(number)
        return float(number)

    def whole(number: str) -> int:
        if len(number) > 100:
            raise refuse(number)
        return int(number)

    def fields(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        found = dict(pairs)
        for key, value in pairs if len(found) < len(pairs) else ():
            if found[key] is not value and found[key] != value:
                line = first_line if "\n" not in text.strip() else None
                raise InputError(f"{json.dumps(key)[:40]} is given twice, with different values", name, line)
        return found

    try:
        return json.loads(text, parse_float=real, parse_constant=real, parse_int=whole, object_pairs_hook=fields)
    except json.JSONDecodeError as error:
        cause = f"not valid JSON at column {error.colno}: {error.msg}" if text.strip() else "is empty; expected JSON"
        raise InputError(cause, name, first_line + error.lineno - 1) from None

"""Reading a file's bytes as JSON records, a line at a time."""

import io
import json
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import BinaryIO, NamedTuple, cast

import msgspec

from convkb.sources.records import Json

MAX_LINE_BYTES, _BUFFER_BYTES = 128 << 20, 1 << 20
_decode = msgspec.json.Decoder().decode


class Undecodable(Exception):
    """A damaged archive, or something that is no file."""


class Line(NamedTuple):
    number: int
    end: int
    is_terminated: bool
    record: Json | str
    """The record, or why there is none."""


@contextmanager
def opened(path: str) -> Iterator[BinaryIO]:
    """Yield the file as UTF-8, also when it is compressed or was saved by PowerShell as UTF-16."""
    with open(path, "rb", buffering=_BUFFER_BYTES) as file:
        start = file.read(2)
        file.seek(0)
        if path.endswith(".zst"):
            with tempfile.TemporaryFile() as plain:
                _decompress(file, cast(BinaryIO, plain))
                yield cast(BinaryIO, plain)
        elif start in (b"\xff\xfe", b"\xfe\xff"):
            yield io.BytesIO(file.read().decode("utf-16", "replace").encode())
        else:
            yield file


def read(file: BinaryIO, offset: int, lines_before: int) -> Iterator[Line]:
    """Yield the lines from `offset` on. A last one without LF may still be growing, so it must be a whole record."""
    file.seek(offset)
    number = lines_before
    while data := file.readline(MAX_LINE_BYTES):
        number += 1
        offset += len(data)
        if data.endswith(b"\n"):
            if not data.isspace():
                yield Line(number, offset, True, decode(data))
        elif len(data) < MAX_LINE_BYTES:
            if isinstance(record := decode(data), dict):
                yield Line(number, offset, False, record)
            elif _can_never_be_a_record(data):
                yield Line(number, offset - len(data), False, record)
            return
        else:
            while data and not data.endswith(b"\n"):
                data = file.readline(_BUFFER_BYTES)
                offset += len(data)
            if data:
                yield Line(number, offset, True, "too long")


def decode(data: bytes) -> Json | str:
    try:
        record = _decode(data)
    except (ValueError, RecursionError):
        # msgspec refuses a BOM, half of a surrogate pair and NaN, all of which apps write.
        try:
            record = json.loads(data.decode("utf-8-sig", "surrogatepass").lstrip("\0"), strict=False)
        except UnicodeDecodeError:
            return "encoding"
        except (ValueError, RecursionError):
            return "broken"
    return record if isinstance(record, dict) else "broken"


def _can_never_be_a_record(unfinished: bytes) -> bool:
    """Return whether waiting for the line's end is useless, as in one JSON list or with lines that end in CR."""
    return unfinished.lstrip(b"\xef\xbb\xbf\0 \t\r")[:1] not in (b"", b"{") or b"}\r{" in unfinished


def _decompress(compressed: BinaryIO, plain: BinaryIO) -> None:
    import zstandard

    try:
        zstandard.ZstdDecompressor().copy_stream(compressed, plain)
    except zstandard.ZstdError as error:
        raise Undecodable from error

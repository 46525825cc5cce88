"""Reading a web app's export, zipped or not, as JSON values, a conversation at a time."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from typing import IO, Any

from convkb.sources.discovery import START_BYTES, is_export_name, is_manifest, opens_a_list

_CHUNK_CHARACTERS = 1 << 18
_NESTING = {"start_map": 1, "start_array": 1, "end_map": -1, "end_array": -1}
_DEEPEST = 100
"""Real exports nest about ten levels deep."""
_PAIR_LENGTH = len(r"\ud83d\ude00")
_HALF_A_PAIR = re.compile(r"\\(?:\\|u[dD][89abAB]\w\w\\u[dD][c-fC-F]\w\w|(u[dD][89a-fA-F]\w\w))")


class BadExport(Exception):
    """An export that cannot be read. The argument is a reason that `progress.describe` knows."""


def conversations(path: str) -> Iterator[tuple[Any, int]]:
    """Yield each conversation, with how many of the file's bytes have been read."""
    import ijson  # here, as most runs read no export

    with open(path, "rb") as file:
        try:
            for part in _parts(file):
                # Not ijson.items, whose memory grows with the square of the nesting.
                depth, builder = 0, ijson.ObjectBuilder()
                for event, value in ijson.basic_parse(_Utf8(part), buf_size=_CHUNK_CHARACTERS):
                    before, depth = depth, depth + _NESTING.get(event, 0)
                    if depth > _DEEPEST:
                        raise BadExport("nested too deeply")
                    if before and depth:  # The brackets of the list itself are part of no conversation.
                        builder.event(event, value)
                        if depth == 1:
                            yield builder.value, file.tell()
                            builder = ijson.ObjectBuilder()
        except UnicodeDecodeError as error:
            is_cut_short = error.end == len(error.object)
            raise BadExport("damaged export" if is_cut_short else "encoding") from error
        # zipfile raises RuntimeError for a password, or a compression that it lacks.
        except (ijson.JSONError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError) as error:
            raise BadExport("damaged export") from error


def _parts(file: IO[bytes], zips_around: int = 0) -> Iterator[IO[bytes]]:
    """Yield each list of conversations. OpenAI's privacy portal wraps the export's zips in one more."""
    is_zip = file.read(2) == b"PK"
    file.seek(0)
    if not is_zip:
        yield file
        return
    with zipfile.ZipFile(file) as archive:
        members = [member for member in archive.infolist() if is_export_name(re.split(r"[\\/]", member.filename)[-1])]
        if not members or zips_around > 1:
            raise BadExport("unknown export")
        for member in members:
            with archive.open(member) as part:
                yield from _parts(part, zips_around + 1)


class _Utf8:
    """The text as ijson needs it: UTF-8 with no byte order mark, and no half of an emoji, at which it would stop."""

    def __init__(self, part: IO[bytes]) -> None:
        start = part.read(START_BYTES)
        if start and not opens_a_list(start):
            raise BadExport("manifest" if is_manifest(start) else "unknown export")
        encoding = "utf-16" if start[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig"
        part.seek(0)
        self._text = io.TextIOWrapper(part, encoding, newline="")

    def read(self, size: int) -> bytes:
        pieces = [self._text.read(size)]
        while "\\" in pieces[-1][-_PAIR_LENGTH:]:  # never stop inside an escape
            pieces.append(self._text.read(8 * _PAIR_LENGTH))
        return _HALF_A_PAIR.sub(lambda escape: "\ufffd" if escape[1] else escape[0], "".join(pieces)).encode()

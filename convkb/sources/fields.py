"""Reading fields of records in which anything may be missing or of another type."""

import json
import re
from collections.abc import Collection
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from convkb.sources.records import Json
from convkb.text.times import stamp

TEXT_BLOCKS = ("text", "input_text", "output_text", "Text")
SKILL_COMMAND = "<command-message>"
"""A skill's command opens with this, and its arguments are a request. A built-in's are settings."""
_ERROR = re.compile(r'\s*(?:Error:|<tool_use_error>|\{\s*"status": ?"error")')
_TAG = re.compile(r"\s*<([^\W\d][\w:.-]{0,80})(?:\s[^<>]{0,2000})?>")
_UNITS_A_SECOND, _MOST_EPOCH_SECONDS = (1, 1e3, 1e6, 1e9), 1e11
_LIKELY_YEARS = range(1971, 3000)
_TARGET_FIELDS = ("file_path", "path", "command", "cmd", "skill", "url", "query", "pattern", "description")


def text_of(value: Any) -> str:
    return value if isinstance(value, str) else ""


def object_of(value: Any) -> Json:
    return value if isinstance(value, dict) else {}


def objects_of(value: Any) -> list[Json]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def id_of(value: Any) -> str:
    return str(value) if type(value) in (str, int) else ""


def parsed(value: Any) -> Any:
    """Return the JSON that an app keeps inside a string, and any other value as it is."""
    if isinstance(value, str) and value.lstrip()[:1] in ("{", "["):
        try:
            return json.loads(value)
        except (ValueError, RecursionError):
            pass
    return value


def text_blocks(content: Any) -> list[str]:
    if isinstance(content, str):
        return [content]
    blocks = content if isinstance(content, list) else [content]
    texts = []
    for block in blocks:
        if isinstance(block, dict) and (block.get("type") or "text") in TEXT_BLOCKS:
            block = block.get("text")
        if isinstance(block, str):
            texts.append(block)
    return texts


def is_known_content(content: Any, other_blocks: Collection[str]) -> bool:
    """Return whether content without text is of a kind that has none. If not, the format may have changed."""
    for block in objects_of(content):
        kind = text_of(block.get("type"))
        if kind in other_blocks or (kind in TEXT_BLOCKS and isinstance(block.get("text"), str)):
            return True
    return content in ("", [])


def joined_text(content: Any) -> str:
    return "\n".join(text_blocks(content))


def moment_of(value: Any) -> str | None:
    """Return the stamp of an ISO time, which is UTC if it has no zone, or of epoch seconds or a finer unit."""
    try:
        if isinstance(value, str) and not value.replace(".", "", 1).isdigit():
            moment = datetime.fromisoformat(value)
            moment = moment if moment.tzinfo else moment.replace(tzinfo=UTC)
        else:
            number = float(value)
            per_second = next((unit for unit in _UNITS_A_SECOND if number < unit * _MOST_EPOCH_SECONDS), 1)
            moment = datetime.fromtimestamp(number / per_second, UTC)
        return stamp(moment) if moment.year in _LIKELY_YEARS else None
    except (TypeError, ValueError, OverflowError, OSError):
        return None


def after_wrappers(text: str, tags: Collection[str] | None, start: int = 0, keep: str = "") -> int:
    """Return the index after the leading `<tag>…</tag>` blocks of `tags`. With None, any tag but `keep` counts."""
    while (opening := _TAG.match(text, start)) and opening[1] != keep and (tags is None or opening[1] in tags):
        closing = text.find(f"</{opening[1]}>", opening.end())
        if closing < 0:
            break
        start = closing + len(opening[1]) + 3
    return start


def without_wrappers(text: str, tags: Collection[str]) -> str:
    return text[after_wrappers(text, tags) :].strip()


def without_blocks(text: str, tag: str) -> str:
    """Cut `<tag …>…</tag>` wherever it stands."""
    kept, start = [], 0
    while (opening := text.find(f"<{tag}", start)) >= 0 and (closing := text.find(f"</{tag}>", opening)) >= 0:
        kept.append(text[start:opening])
        start = closing + len(tag) + 3
    return "".join(kept) + text[start:]


def skill_arguments(command: str) -> str:
    return command.partition("<command-args>")[2].partition("</command-args>")[0].strip()


def reads_as_error(output: str) -> bool:
    """Return whether a tool's output tells of a failure, which apps do not always mark."""
    return bool(_ERROR.match(output))


def targets_of(arguments: Any) -> list[str]:
    """Return what a tool was pointed at: a file, a command or a query, or each of several files."""
    fields = object_of(parsed(arguments))
    for name in _TARGET_FIELDS:
        value = fields.get(name)
        if isinstance(value, list):
            value = " ".join(item for item in value if isinstance(item, str))
        if value and isinstance(value, str):
            return [value]
    files = parsed(fields.get("files"))
    return [file for file in (files if isinstance(files, list) else [files]) if isinstance(file, str)]


def object_in(path: Path) -> Json:
    """Return the JSON object in a small file of an app's. One that is missing or damaged counts as empty."""
    try:
        return object_of(parsed(path.read_text("utf-8-sig", "replace")))
    except (OSError, ValueError):
        return {}

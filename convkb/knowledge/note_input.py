"""A note as someone hands it in, before it is checked against the store."""

import json
import re
from collections.abc import Mapping
from datetime import date, datetime
from typing import Any, NamedTuple

from convkb.errors import BadInput
from convkb.language import tr
from convkb.text.display import one_line, printable
from convkb.text.periods import find_due
from convkb.text.secrets import mask

ORIGINS = ("person", "assistant", "model")
SESSION_KINDS = ("title", "summary")
DOUBT_KINDS = ("counter_evidence", "void_condition")
CRITIQUE_KINDS = ("blind_spot", "better_way", "mistake")
OTHER_KINDS = ("trait", *SESSION_KINDS, "next_step", *DOUBT_KINDS, *CRITIQUE_KINDS, "progress", "hook", "concept")
"""Those that are no kind of insight."""
LONGEST_TEXT = 4000
_MOST_NOTES = 200


class NewNote(NamedTuple):
    kind: str
    text: str = ""
    """May be empty when there is a quote."""
    origin: str = "person"
    quote: str | None = None
    message: str | None = None
    """The id of the cited message. With `session` and `quote` it can be left out."""
    session: str | None = None
    about: str | None = None
    """The id of the conclusion that counter-evidence or a voiding condition is about."""
    day: str | None = None
    """The local date that it speaks of, as YYYY-MM-DD."""
    details: Mapping[str, Any] | None = None


def notes_from_json(text: str, origin: str) -> list[NewNote]:
    """Read one object, a list of them, or {"notes": […]}."""
    try:
        parsed = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise BadInput(tr(f"这不是有效的 JSON：{error}", f"That is not valid JSON: {error}")) from error
    entries = parsed.get("notes", [parsed]) if isinstance(parsed, dict) else parsed
    if not isinstance(entries, list) or len(entries) > _MOST_NOTES:
        raise BadInput(
            tr(f"请给一个列表，一次最多 {_MOST_NOTES} 条笔记。", f"Give a list of at most {_MOST_NOTES} notes.")
        )
    return [note_from(entry, origin) for entry in entries]


def note_from(entry: object, origin: str) -> NewNote:
    """Who wrote it is the caller's to say, never the entry's."""
    fields = [name for name in NewNote._fields if name != "origin"]
    if (
        not isinstance(entry, dict)
        or not entry.get("kind")
        or not all(
            name in fields and (value is None or isinstance(value, dict if name == "details" else str))
            for name, value in entry.items()
        )
    ):
        shown, names = one_line(mask(json.dumps(entry, ensure_ascii=False)), 80), ", ".join(fields)
        raise BadInput(
            tr(
                f"这条笔记格式不对：{shown}。必须有 kind；details 是对象，其余都是文字。可用的字段：{names}",
                f"Malformed note: {shown}. It needs a kind; details is an object and the rest are texts. "
                f"Fields: {names}",
            )
        )
    return NewNote(origin=origin, **{name: value for name, value in entry.items() if value is not None})


def cleaned(text: str) -> str:
    """Fit to store: no secret, no control character, no lone surrogate."""
    if len(text) > LONGEST_TEXT:
        raise BadInput(
            tr(f"笔记太长，请缩短到 {LONGEST_TEXT} 字以内。", f"Too long; keep it within {LONGEST_TEXT} characters.")
        )
    return mask(printable(text.encode(errors="replace").decode())).strip()


def cleaned_details(note: NewNote, now: datetime) -> dict[str, Any]:
    try:
        is_small = len(json.dumps(dict(note.details or {}), ensure_ascii=False, allow_nan=False)) <= LONGEST_TEXT
    except (ValueError, TypeError, RecursionError):
        is_small = False
    if not is_small:
        raise BadInput(tr("details 太长，或含有无效的数字。", "details is too long or holds an invalid number."))
    details: dict[str, Any] = _cleaned_value(dict(note.details or {}))
    if "due" in details:
        due = str(details["due"])
        in_words = None if re.fullmatch(r"\d+-\d+-\d+", due) else find_due(due, now)
        details["due"] = (in_words or day_in(due)).isoformat()
    confidence = details.get("confidence", 0)
    if type(confidence) not in (int, float) or not 0 <= confidence <= 1:
        raise BadInput(tr("confidence 应是 0 到 1 之间的数。", "confidence must be a number from 0 to 1."))
    return details


def day_in(written: object) -> date:
    try:
        day = date.fromisoformat(str(written))
    except ValueError:
        day = date.min
    if not 1970 < day.year < 9000:
        shown = one_line(str(written), 30)
        raise BadInput(tr(f"{shown} 不是日期，请写成 2026-07-31 这样。", f"{shown} is no date; write 2026-07-31."))
    return day


def _cleaned_value(value: Any, name: str = "") -> Any:
    if isinstance(value, dict):
        return {cleaned(str(key)): _cleaned_value(inner, str(key)) for key, inner in value.items()}
    if isinstance(value, list | tuple):
        return [_cleaned_value(inner, name) for inner in value]
    if not isinstance(value, str):
        return value
    # A password is known by the name that stands before it.
    label = f"{cleaned(name)}: "
    return mask(label + cleaned(value)).removeprefix(label) if cleaned(value) else ""

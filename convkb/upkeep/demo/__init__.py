"""An invented history to try convkb on, and a throwaway home to keep it in."""

import json
import tomllib
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, time, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from convkb.config import settings
from convkb.config.environment import Environment
from convkb.review.answers import answer_in
from convkb.review.batches import Batch, next_batch
from convkb.review.submitting import submit
from convkb.store.connection import Store
from convkb.text.times import Period

_HISTORY = Path(__file__).with_name("history.toml")
_BETWEEN_TURNS = timedelta(seconds=95)
_DAYS = 30
_MORNING = timedelta(hours=12)


@contextmanager
def invented_machine(now: datetime, language: str) -> Iterator[Environment]:
    """Yield a home made from nothing but the clock, so that no setting can lead to the person's own files."""
    with TemporaryDirectory(prefix="convkb-demo-", ignore_cleanup_errors=True) as folder:
        user_home = Path(folder)
        write_history(user_home, now)
        variables = {"HOME": folder, "USERPROFILE": folder}
        yield Environment(
            user_home, user_home / ".convkb", now, settings.defaults() | {"language": language}, variables
        )


def write_history(user_home: Path, now: datetime) -> list[Path]:
    """Write WorkBuddy transcripts of the three weeks before this one, of yesterday and of today."""
    written = []
    for number, session in enumerate(tomllib.loads(_HISTORY.read_text("utf-8"))["sessions"]):
        name = uuid.uuid5(uuid.NAMESPACE_OID, f"convkb demo {number}")
        cwd = user_home / "Documents" / session["project"]
        path = user_home / ".workbuddy" / "projects" / session["project"] / f"{name}.jsonl"
        records: list[dict[str, object]] = []
        for place, record in enumerate(_records(session["turns"], cwd, name)):
            sent_at = int(_moment(session, place, now).timestamp() * 1000)
            common = {"id": str(uuid.uuid5(name, str(place))), "sessionId": str(name), "cwd": str(cwd)}
            records.append(common | {"timestamp": sent_at} | record)
        records.insert(1, {"type": "ai-title", "aiTitle": session["title"]})
        for folder in (cwd, path.parent):
            folder.mkdir(parents=True, exist_ok=True)
        path.write_bytes("".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records).encode())
        written.append(path)
    return written


def review_history(store: Store, env: Environment) -> None:
    """Submit what an assistant would. An item that spans batches is known again by its very words."""
    prepared = tomllib.loads(_HISTORY.with_name("review.toml").read_text("utf-8"))
    while batch := next_batch(store, env, Period.last_days(_DAYS, env.now)):
        answer = {
            name: [told for item in items if (told := _numbered(item, batch))] for name, items in prepared.items()
        }
        submit(store, env, answer_in({"batch": batch.token} | answer))


def _numbered(item: dict[str, Any], batch: Batch) -> dict[str, Any] | None:
    def numbers(*openings: str) -> list[int]:
        return [number for number, each in enumerate(batch.excerpts, 1) if each.words.startswith(openings)]

    if "quote" in item:
        quoted = (number for number, each in enumerate(batch.excerpts, 1) if item["quote"] in each.words)
        return next((item | {"turn": number} for number in quoted), None)
    fix = {"fix": next(iter(numbers(item["fix"])), None)} if "fix" in item else {}
    return item | fix | {"turns": turns} if (turns := numbers(*item["turns"])) else None


def _moment(session: dict[str, Any], place: int, now: datetime) -> datetime:
    midnight, day, at = (
        datetime.combine(now.date(), time(), now.tzinfo),
        session["day"],
        time.fromisoformat(session["at"]),
    )
    into_day = timedelta(hours=at.hour, minutes=at.minute) + place * _BETWEEN_TURNS
    if day == "today":
        # Before noon the morning is squeezed into the time that has passed.
        return midnight + into_day * min(1, max(now - midnight, timedelta(seconds=1)) / _MORNING)
    days_ago = 1 if day == "yesterday" else day[0] * 7 + now.isoweekday() - day[1]
    return midnight - timedelta(days=days_ago) + into_day


def _records(turns: list[str | dict[str, str]], cwd: Path, name: uuid.UUID) -> Iterator[dict[str, object]]:
    is_person = True
    for place, turn in enumerate(turns):
        if isinstance(turn, str):
            role, kind = ("user", "input_text") if is_person else ("assistant", "output_text")
            text = f"<user_query>{turn}</user_query>" if is_person else turn
            yield {"type": "message", "role": role, "content": [{"type": kind, "text": text}]}
            is_person = not is_person
            continue
        call, error = (
            {"callId": f"call_{uuid.uuid5(name, f'call {place}').hex}", "name": turn["tool"]},
            turn.get("error"),
        )
        arguments = {"command": turn["command"]} if "command" in turn else {"file_path": str(cwd / turn["file_path"])}
        failure = {"providerData": {"toolResult": {"error": error}}} if error else {}
        yield {"type": "function_call", **call, "arguments": json.dumps(arguments, ensure_ascii=False)}
        yield {"type": "function_call_result", **call, "status": "completed", "output": error or "ok", **failure}

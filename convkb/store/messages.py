"""Reading messages. Hidden sessions' are never returned, and machines' prompts only where a function says so."""

from collections.abc import Iterable
from typing import NamedTuple

from convkb.origins import PERSONS_OWN, Origin, speaker_label
from convkb.store.connection import IN, MOST_MATCHES, STARTS_WITH, Store, listed
from convkb.text.times import END_OF_TIME, MOMENT_DAYS, Period, days_between, shifted

ALL_TIME = ("", END_OF_TIME)
_TRUSTED_SILENCE_DAYS = 2


class Message(NamedTuple):
    id: int
    key: str
    session_id: int
    session: str
    role: str
    origin: str
    sent_at: str
    text: str

    @property
    def is_own(self) -> bool:
        """Return whether the person sent it."""
        return self.role == "user" and self.origin in PERSONS_OWN

    @property
    def is_turn(self) -> bool:
        """Return whether it is somebody's words or the assistant's prose, and not a machine's prompt."""
        return self.origin in (*PERSONS_OWN, Origin.GUEST)

    @property
    def speaker(self) -> str:
        return speaker_label(self.role, self.origin)

    def as_json(self) -> dict[str, str]:
        fields = ("session", "role", "origin", "sent_at", "text")
        return {"message": self.key} | {name: getattr(self, name) for name in fields}


_SELECT = """SELECT m.id, m.key, m.session_id, s.session, m.role, m.origin, m.sent_at, m.text
    FROM messages m CROSS JOIN sessions s ON s.id = m.session_id AND NOT s.hidden"""
_TURNS = f"{_SELECT} WHERE m.is_turn"
_WITH_PROMPTS = f"{_SELECT} WHERE m.origin != 'notice'"
_ORDER = "ORDER BY m.sent_at, m.position, m.id"
_BACKWARDS = "ORDER BY m.sent_at DESC, m.position DESC, m.id DESC"


def bounds(period: Period | None) -> tuple[str, str]:
    return period.stamps if period else ALL_TIME


def starting_with(store: Store, key_prefix: str) -> list[Message]:
    return store.rows(Message, f"{_SELECT} WHERE m.key {STARTS_WITH} LIMIT {MOST_MATCHES}", (key_prefix,))


def by_key(store: Store, key: str) -> Message | None:
    return store.row(Message, f"{_SELECT} WHERE m.key = ?", (key,))


def by_id(store: Store, message_ids: Iterable[int]) -> dict[int, Message]:
    sql = f"{_SELECT} WHERE m.id {IN}"
    return {message.id: message for message in store.rows(Message, sql, (listed(message_ids),))}


def of_session(store: Store, session_id: int, period: Period | None = None) -> list[Message]:
    """Return the turns that the session owns."""
    sql = f"{_TURNS} AND m.session_id = ? AND m.sent_at >= ? AND m.sent_at < ? {_ORDER}"
    return store.rows(Message, sql, (session_id, *bounds(period)))


def held_by(store: Store, session_id: int, period: Period | None = None) -> list[Message]:
    """Return the whole conversation, with what a fork copied and with machines' prompts."""
    sql = f"""{_SELECT} JOIN holdings h ON h.message_id = m.id WHERE h.session_id = ? AND m.origin != 'notice'
        AND h.sent_at >= ? AND h.sent_at < ? ORDER BY h.sent_at, h.position"""
    return store.rows(Message, sql, (session_id, *bounds(period)))


def holds_more_than(store: Store, session_id: int, count: int) -> bool:
    return bool(store.value("SELECT 1 FROM holdings WHERE session_id = ? LIMIT 1 OFFSET ?", (session_id, count)))


def within(store: Store, period: Period | None, role: str | None = None) -> list[Message]:
    sql = f"{_TURNS} AND m.sent_at >= ? AND m.sent_at < ? AND m.role = coalesce(?, m.role) {_ORDER}"
    return store.rows(Message, sql, (*bounds(period), role))


def scheduled_within(store: Store, period: Period) -> list[Message]:
    sql = f"{_SELECT} WHERE m.origin = 'scheduled' AND m.sent_at >= ? AND m.sent_at < ? {_ORDER}"
    return store.rows(Message, sql, period.stamps)


def before(store: Store, message: Message, count: int) -> list[Message]:
    """Return the messages just before this one in its session, oldest first, with machines' prompts."""
    return _beside(store, message, "<", _BACKWARDS, count)[::-1]


def after(store: Store, message: Message, count: int) -> list[Message]:
    return _beside(store, message, ">", _ORDER, count)


def from_moment(store: Store, session_id: int, since: str, context: int) -> tuple[list[Message], list[Message]]:
    """Return up to `context` messages before `since`, and all from then on, both with machines' prompts."""
    earlier = f"{_WITH_PROMPTS} AND m.session_id = ? AND m.sent_at < ? {_BACKWARDS} LIMIT ?"
    later = f"{_WITH_PROMPTS} AND m.session_id = ? AND m.sent_at >= ? {_ORDER}"
    before = store.rows(Message, earlier, (session_id, since, context))[::-1] if since else []
    return before, store.rows(Message, later, (session_id, since))


def last_turn_before(store: Store, moment: str) -> Message | None:
    return store.row(Message, f"{_SELECT} WHERE m.is_own AND m.sent_at < ? ORDER BY m.sent_at DESC LIMIT 1", (moment,))


def first_turn_from(store: Store, moment: str) -> Message | None:
    return store.row(Message, f"{_SELECT} WHERE m.is_own AND m.sent_at >= ? ORDER BY m.sent_at LIMIT 1", (moment,))


def _beside(store: Store, message: Message, comparison: str, order: str, count: int) -> list[Message]:
    return store.rows(
        Message,
        f"""{_WITH_PROMPTS} AND m.session_id = ?1 AND m.sent_at {comparison}= ?2
        AND (m.sent_at, m.position, m.id) {comparison} (SELECT sent_at, position, id FROM messages WHERE id = ?3)
        {order} LIMIT ?4""",
        (message.session_id, message.sent_at, message.id, count),
    )


def present(store: Store, now: str) -> str:
    """Return a moment after all that is stored. The clock is believed only while a recent conversation bears it out."""
    latest: str = store.value(
        """SELECT max(coalesce((SELECT max(sent_at) FROM messages), ''),
        coalesce((SELECT max(called_at) FROM tool_calls), ''))"""
    )
    if latest and days_between(latest, now) <= _TRUSTED_SILENCE_DAYS:
        return now
    return latest and shifted(latest, MOMENT_DAYS)

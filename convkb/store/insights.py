"""Insights: quoted spans with a kind. Each is read with the state of its item, and dismissed ones only on request."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from convkb.kinds import KNOWLEDGE, Basis
from convkb.language import tr
from convkb.store.connection import IN, STARTS_WITH, Store, listed
from convkb.store.exchanges import Exchange
from convkb.store.items import Item
from convkb.store.messages import bounds
from convkb.text.times import Period

SHOWN = ("open", "done", "superseded")
ANY_STATUS = (*SHOWN, "dismissed")
_REVIEWED_CONFIDENCE = 0.9


class NewInsight(NamedTuple):
    key: str
    message_id: int | None
    said_at: str
    kind: str
    confidence: float
    quote: str
    subject: str
    rationale: str
    qualifiers: str
    due: str | None
    origin: str
    words: str


class Insight(NamedTuple):
    key: str
    message_id: int | None
    said_at: str
    kind: str
    confidence: float
    quote: str
    subject: str
    rationale: str
    qualifiers: str
    due: str | None
    origin: str
    words: str
    message: str | None
    """The message's key. Like the session, it is None for a note that cites no message."""
    session_id: int | None
    session: str | None
    project: str | None
    episode: str | None = None
    status: str = "open"
    basis: str = Basis.GUESS
    item: str | None = None
    sort: str | None = None
    """That of its item."""

    def has(self, qualifier: str) -> bool:
        return qualifier in self.qualifiers.split()

    @property
    def source(self) -> str:
        """The key by which entries cite it."""
        return self.message or self.key

    def as_json(self) -> dict[str, object]:
        fields = "kind quote subject confidence rationale status due origin message session basis"
        named = {"id": self.key, "sent_at": self.said_at, "qualifiers": self.qualifiers.split()}
        return named | {name: getattr(self, name) for name in fields.split()}


_COLUMNS = f"{', '.join(f'i.{name}' for name in NewInsight._fields)}, m.key, m.session_id, s.session, s.project"
_JOINS = "LEFT JOIN messages m ON m.id = i.message_id LEFT JOIN sessions s ON s.id = m.session_id"
_SELECT = f"SELECT {_COLUMNS}, i.episode, i.status, i.basis, i.item, i.sort FROM read_insights i {_JOINS}"
_ORDER = "ORDER BY i.said_at, m.position, i.key"


def add(store: Store, insights: Iterable[NewInsight]) -> None:
    """Store them. One that only a review had quoted gives way, since its evidence keeps the review's words."""
    names, marks = ", ".join(NewInsight._fields), ", ".join("?" * len(NewInsight._fields))
    store.run_many(f"INSERT OR REPLACE INTO insights ({names}) VALUES ({marks})", insights)


def add_reviewed(store: Store, item_keys: Iterable[str]) -> None:
    """Make an insight of each span that a review quoted for these items and that mining had not found."""
    store.run(
        f"""INSERT OR IGNORE INTO insights ({", ".join(NewInsight._fields)})
        SELECT insight_key, message_id, said_at, iif(kind = 'work', 'todo', kind), ?, quote,
            '', ?, '', due, 'review', ''
        FROM evidence e JOIN items ON items.key = item WHERE item {IN} AND e.basis = 'reviewed'
        AND insight_key NOT NULL AND quote NOT NULL AND message_id NOT NULL""",
        (_REVIEWED_CONFIDENCE, tr("助手整理时记下的", "from a review"), listed(item_keys)),
    )


def as_mined(store: Store, keys: Iterable[str]) -> list[Insight]:
    """Return the mined and noted insights on these messages or with these keys, before any item has a say."""
    sql = f"""SELECT {_COLUMNS} FROM insights i {_JOINS} WHERE i.origin != 'review' AND i.id IN (
        SELECT id FROM insights WHERE message_id IN (SELECT id FROM messages WHERE key {IN})
        UNION SELECT id FROM insights WHERE key {IN}) {_ORDER}"""
    return store.rows(Insight, sql, (listed(keys),) * 2)


def within(
    store: Store,
    period: Period | None,
    kinds: Collection[str] = (),
    min_confidence: float = KNOWLEDGE,
    statuses: Collection[str] = SHOWN,
    latest: int = -1,
) -> list[Insight]:
    """Return them oldest first; with `latest`, only that many of the newest."""
    # Working out each one's item is the slow part, so those that cannot be of these kinds are left out first.
    of_kinds = """AND i.kind IN (SELECT value FROM json_each(?6)) AND i.id IN (
        SELECT id FROM insights WHERE said_at >= ?1 AND said_at < ?2 AND kind IN (SELECT value FROM json_each(?6))
        UNION SELECT id FROM insights WHERE key IN (SELECT insight_key FROM evidence WHERE item IN (
            SELECT item FROM aliases
            WHERE key IN (SELECT item FROM entries WHERE basis = 'confirmed' AND kind NOT NULL))))"""
    sql = f"""{_SELECT} WHERE i.said_at >= ?1 AND i.said_at < ?2 AND i.confidence >= ?3
        AND i.status IN (SELECT value FROM json_each(?4)) {of_kinds if kinds else ""}
        ORDER BY i.said_at DESC, m.position DESC, i.key DESC LIMIT ?5"""
    parameters = (*bounds(period), min_confidence, listed(statuses), latest, *[listed(kinds)] * bool(kinds))
    return store.rows(Insight, sql, parameters)[::-1]


def starting_with(store: Store, key_prefix: str, limit: int = 10) -> list[Insight]:
    return store.rows(Insight, f"{_SELECT} WHERE i.key {STARTS_WITH} LIMIT ?2", (key_prefix, limit))


def by_key(store: Store, key: str) -> Insight | None:
    return store.row(Insight, f"{_SELECT} WHERE i.key = ?", (key,))


def of_messages(
    store: Store, message_ids: Iterable[int], min_confidence: float = KNOWLEDGE, statuses: Collection[str] = SHOWN
) -> list[Insight]:
    sql = f"{_SELECT} WHERE i.message_id {IN} AND i.confidence >= ? AND i.status {IN} {_ORDER}"
    return store.rows(Insight, sql, (listed(message_ids), min_confidence, listed(statuses)))


def of_sessions(store: Store, session_ids: Iterable[int]) -> list[Insight]:
    return of_messages(store, store.column(f"SELECT id FROM messages WHERE session_id {IN}", (listed(session_ids),)))


def twins_on(store: Store, message_id: int, kind: str) -> list[tuple[str, str]]:
    """Return key and quote of the insights that a new note might only repeat, dismissed and rekinded ones too."""
    sql = """SELECT i.key, i.quote FROM read_insights i JOIN insights mined ON mined.id = i.id
        WHERE i.message_id = ?1 AND ?2 IN (i.kind, mined.kind)
        AND (i.confidence >= ?3 OR status = 'dismissed' OR i.origin != 'rules') ORDER BY i.id"""
    return store.tuples(sql, (message_id, kind, KNOWLEDGE))


def of_item(store: Store, item: Item) -> list[Insight]:
    """Return an insight for each time that a statement was said. A turn that has none is quoted as it stands."""
    found = of_messages(store, (said.id for said in item.said), 0, ANY_STATUS)
    found += filter(None, (by_key(store, said.key) for said in item.said if not said.id))
    own = {i.source: i for i in sorted(found, key=lambda insight: insight.confidence) if i.item == item.key}
    return [own.get(said.key) or _as_insight(item, said) for said in item.said]


def _as_insight(item: Item, said: Exchange) -> Insight:
    quoted = (said.key, said.id, said.said_at, item.kind, item.confidence, said.quote, item.wording, "", "", item.due)
    place = (said.key, said.session_id, said.session, said.project, said.episode)
    return Insight(*quoted, "review", "", *place, item.status, item.basis, item.key, item.sort)

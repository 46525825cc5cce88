"""Reading insights. Dismissed ones are returned only when asked for by key or status."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from convkb.kinds import KNOWLEDGE
from convkb.store.connection import IN, Store, listed
from convkb.store.messages import bounds
from convkb.text.times import Period

SHOWN = ("open", "done", "superseded")
ANY_STATUS = (*SHOWN, "dismissed")


class Insight(NamedTuple):
    id: int
    key: str
    message_id: int | None
    message: str | None
    """The message's key. Like the session, it is None for a note that cites no message."""
    session_id: int | None
    session: str | None
    project: str | None
    episode: str | None
    said_at: str
    kind: str
    confidence: float
    status: str
    quote: str
    subject: str
    rationale: str
    qualifiers: str
    due: str | None
    origin: str
    repeats: str | None
    words: str
    basis: str
    item: str | None
    """The reviewed rule that it says."""
    rule: str | None
    """The rule that it belongs to."""

    def has(self, qualifier: str) -> bool:
        """One of: one-off, project, standing, pasted, group, unrecorded, reversal."""
        return qualifier in self.qualifiers.split()

    @property
    def gist(self) -> str:
        """The reviewer's one line for it, if there is one. A guess's subject is only words said earlier."""
        return self.subject if self.origin == "review" else ""

    @property
    def first_key(self) -> str:
        """The same for all insights that say the same."""
        return self.repeats or self.key

    @property
    def group_key(self) -> str:
        """The same for all that the person would call one thing."""
        return self.rule or self.first_key

    def as_json(self) -> dict[str, object]:
        fields = (
            "kind",
            "quote",
            "subject",
            "confidence",
            "rationale",
            "status",
            "due",
            "origin",
            "message",
            "session",
            "basis",
        )
        named = {"id": self.key, "sent_at": self.said_at, "qualifiers": self.qualifiers.split()}
        return named | {name: getattr(self, name) for name in fields}


_SELECT = """SELECT i.id, i.key, i.message_id, m.key, m.session_id, s.session, s.project, x.episode, i.said_at,
        i.kind, i.confidence, i.status, i.quote, i.subject, i.rationale, i.qualifiers, i.due, i.origin,
        i.repeats, i.words, i.basis, i.item, y.rule
    FROM insights i LEFT JOIN messages m ON m.id = i.message_id LEFT JOIN sessions s ON s.id = m.session_id
    LEFT JOIN exchanges x ON x.id = i.message_id LEFT JOIN sayings y ON y.insight_key = i.key"""
_ORDER = "ORDER BY i.said_at, m.position, i.key"


def within(
    store: Store,
    period: Period | None,
    kinds: Collection[str] = (),
    min_confidence: float = KNOWLEDGE,
    statuses: Collection[str] = SHOWN,
    latest: int = -1,
) -> list[Insight]:
    """Oldest first; with `latest`, only that many of the newest."""
    of_kinds = f"AND i.kind IN ({', '.join('?' * len(kinds))})" if kinds else ""
    return store.rows(
        Insight,
        f"""{_SELECT} WHERE i.id IN (SELECT id FROM insights i WHERE i.said_at >= ? AND i.said_at < ?
            AND i.confidence >= ? AND i.status {IN} {of_kinds} ORDER BY i.said_at DESC LIMIT ?) {_ORDER}""",
        (*bounds(period), min_confidence, listed(statuses), *kinds, latest),
    )


def starting_with(store: Store, key_prefix: str, limit: int = 10) -> list[Insight]:
    return store.rows(Insight, f"{_SELECT} WHERE i.key >= ?1 AND i.key < ?1 || '~' LIMIT ?2", (key_prefix, limit))


def by_key(store: Store, key: str) -> Insight | None:
    return store.row(Insight, f"{_SELECT} WHERE i.key = ?", (key,))


def by_id(store: Store, insight_ids: Iterable[int]) -> list[Insight]:
    sql = f"{_SELECT} WHERE i.id {IN} AND i.status != 'dismissed' {_ORDER}"
    return store.rows(Insight, sql, (listed(insight_ids),))


def of_messages(
    store: Store, message_ids: Iterable[int], min_confidence: float = KNOWLEDGE, statuses: Collection[str] = SHOWN
) -> list[Insight]:
    sql = f"{_SELECT} WHERE i.message_id {IN} AND i.confidence >= ? AND +i.status {IN} {_ORDER}"
    return store.rows(Insight, sql, (listed(message_ids), min_confidence, listed(statuses)))


def of_episodes(store: Store, keys: Iterable[str | None]) -> list[Insight]:
    return of_messages(store, store.column(f"SELECT id FROM exchanges WHERE episode {IN}", (listed(keys),)))


def of_rules(store: Store, keys: Iterable[str]) -> list[Insight]:
    """One for each time that they were said, dismissed ones too."""
    sql = f"{_SELECT} WHERE i.key IN (SELECT insight_key FROM sayings WHERE counts AND rule {IN}) {_ORDER}"
    return store.rows(Insight, sql, (listed(keys),))


def in_rules_before(store: Store, moment: str) -> list[Insight]:
    sql = f"{_SELECT} WHERE i.key IN (SELECT insight_key FROM sayings) AND +i.said_at < ? {_ORDER}"
    return store.rows(Insight, sql, (moment,))


def vouched_for(store: Store, since: str, kinds: Collection[str]) -> list[Insight]:
    """Those that someone noted, or whose rule the person accepted, named or promoted. No review overrules these."""
    sql = f"""{_SELECT} WHERE i.id IN (
        SELECT id FROM insights WHERE key IN (SELECT target FROM verdicts WHERE verdict IN ('accept', 'kind')
            UNION SELECT 'i' || substr(key, 2) FROM notes WHERE origin != 'model') AND confidence >= ?3
        UNION SELECT id FROM insights WHERE mined_confidence >= ?3 AND message_id IN (SELECT id FROM messages
            WHERE key IN (SELECT 'm' || substr(target, 2) FROM verdicts WHERE verdict = 'accept' AND target GLOB 'p*'
                UNION SELECT message_key FROM notes WHERE kind = 'name' AND details ->> 'about' GLOB 'p*'
                UNION SELECT message_key FROM promotions WHERE text != ''))
        ) AND +i.said_at >= ?1 AND +i.kind IN (SELECT value FROM json_each(?2))"""
    return store.rows(Insight, sql, (since, listed(kinds), KNOWLEDGE))


def latest_from(store: Store, moment: str, kinds: Collection[str], latest: int) -> list[Insight]:
    """That many of the newest, dismissed ones too; and whatever reviews said of rules."""
    sql = f"""{_SELECT} WHERE i.id IN (SELECT * FROM (SELECT id FROM insights
            WHERE said_at >= ?1 AND confidence >= ?2 AND +kind IN (SELECT value FROM json_each(?3))
            ORDER BY said_at DESC LIMIT ?4)
        UNION SELECT id FROM insights WHERE kind = 'preference' AND said_at >= ?1 AND item NOT NULL)"""
    return store.rows(Insight, sql, (moment, KNOWLEDGE, listed(kinds), latest))


def touched_by_hand(store: Store, kinds: Collection[str]) -> list[Insight]:
    """Those that someone noted or the person marked, dismissed ones too."""
    sql = f"""{_SELECT} WHERE +i.kind {IN} AND i.key IN (SELECT target FROM verdicts
        UNION SELECT 'i' || substr(key, 2) FROM notes) {_ORDER}"""
    return store.rows(Insight, sql, (listed(kinds),))


def of_sessions(store: Store, session_ids: Iterable[int], min_confidence: float = KNOWLEDGE) -> list[Insight]:
    sql = f"""{_SELECT} WHERE i.message_id IN (SELECT id FROM messages WHERE session_id {IN})
        AND i.confidence >= ? AND i.status != 'dismissed' {_ORDER}"""
    return store.rows(Insight, sql, (listed(session_ids), min_confidence))


def without_message(store: Store, period: Period | None) -> list[Insight]:
    """Those from notes that cite nothing, latest first."""
    sql = f"""{_SELECT} WHERE i.message_id IS NULL AND +i.said_at >= ? AND +i.said_at < ? AND i.status != 'dismissed'
        ORDER BY +i.said_at DESC"""
    return store.rows(Insight, sql, bounds(period))


def occurrences(store: Store, insight: Insight) -> list[Insight]:
    """Every time that the same was said, this one included, oldest first."""
    if insight.rule:
        said = of_rules(store, [insight.rule])
        return [insight if other.message and other.message == insight.message else other for other in said]
    sql = f"{_SELECT} WHERE (i.key = ?1 OR i.repeats = ?1) AND i.status != 'dismissed' {_ORDER}"
    return store.rows(Insight, sql, (insight.first_key,))


def closing_message_id(store: Store, insight: Insight) -> int | None:
    """The message that fixed, finished, answered or replaced it."""
    sql = """SELECT coalesce((SELECT withdrawn_by FROM rules WHERE key = ?), (SELECT c.message_id FROM live_closures c
        JOIN messages m ON m.id = c.message_id WHERE c.insight_key = ? ORDER BY m.sent_at LIMIT 1))"""
    message_id: int | None = store.value(sql, (insight.rule, insight.key))
    return message_id


def closed_by(store: Store, message_id: int) -> list[Insight]:
    sql = f"""{_SELECT} WHERE i.key IN (SELECT insight_key FROM live_closures WHERE message_id = ?1
        UNION SELECT insight_key FROM rules JOIN sayings ON rule = rules.key WHERE withdrawn_by = ?1)
        AND i.status IN ('done', 'superseded') {_ORDER}"""
    return store.rows(Insight, sql, (message_id,))


def seemingly_done(store: Store) -> list[Insight]:
    """Reviewed todos that were closed only by words which no review has seen yet."""
    sql = f"""{_SELECT} WHERE i.kind = 'todo' AND i.origin = 'review' AND i.status = 'done'
        AND (SELECT min(x.review IS NULL) FROM live_closures c JOIN exchanges x ON x.id = c.message_id
            WHERE c.insight_key = i.key) {_ORDER}"""
    return store.rows(Insight, sql)


def replacements(store: Store) -> list[tuple[str, int, str]]:
    """Each insight that later words surely replace, with that message's id and time."""
    sql = """SELECT insight_key, m.id, m.sent_at FROM closures JOIN messages m ON m.id = message_id
        WHERE status = 'superseded'"""
    return store.tuples(sql)


def latest_linked(store: Store) -> str:
    moment: str = store.value("SELECT said_at FROM insights WHERE +linked ORDER BY said_at DESC LIMIT 1") or ""
    return moment


def unlinked(store: Store) -> list[Insight]:
    return sorted(store.rows(Insight, f"{_SELECT} WHERE NOT i.linked"))

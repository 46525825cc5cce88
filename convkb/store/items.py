"""Items as they stand today: troubles, routines, rules, work, decisions and remarks, each with its evidence."""

from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from convkb.kinds import SHOWN, STILL_OPEN, Sort, State
from convkb.store.connection import IN, STARTS_WITH, Store, listed
from convkb.store.exchanges import Exchange
from convkb.store.messages import bounds
from convkb.text import keys
from convkb.text.times import Period


class Item(NamedTuple):
    """The table `items` in migrations/ explains each field."""

    key: str
    sort: str
    kind: str
    wording: str
    state: str
    basis: str
    doubts: str = ""
    first_seen: str = ""
    last_seen: str = ""
    changed_at: str = ""
    changed_by: str | None = None
    challenged_by: str | None = None
    reviewed_at: str | None = None
    occasions: int = 1
    session_count: int = 1
    comebacks: int = 0
    scope: str = "user"
    reason: str = "standing"
    signal: str = "theme"
    confidence: float = 0
    about: str = ""
    qualifiers: str = ""
    due: str | None = None
    project: str = ""
    next_step: str = ""
    part_of: str = ""
    is_minor: bool = False
    is_apart: bool = False
    said: Sequence[Exchange] = ()
    """Its evidence, oldest first, each with the words and the fix that count for this item."""

    @property
    def id(self) -> str:
        """The id to show. An item is named after its first insight, unless the person has split that off."""
        quoted = [exchange.insight for exchange in self.said if exchange.insight]
        is_misnamed = self.key.startswith(keys.INSIGHT) and quoted and self.key not in quoted
        return quoted[0] if is_misnamed else self.key

    @property
    def is_open(self) -> bool:
        return self.state in STILL_OPEN

    @property
    def status(self) -> str:
        """Its state under the name that pages and JSON use for its sort."""
        if self.sort in (Sort.TROUBLE, Sort.ROUTINE):
            return "resolved" if self.state == State.DONE else self.state
        if self.kind == "work":
            return "next" if self.state == State.OPEN else self.state
        return State.OPEN if self.state in (State.DOUBTED, State.DOING) else self.state

    @property
    def sessions(self) -> list[str]:
        return list(dict.fromkeys(exchange.session for exchange in self.said if exchange.session))

    @property
    def place(self) -> str | None:
        """Its project as a reviewer named it, or else the agent or folder where it last came up."""
        return self.project or self.said[-1].agent or self.said[-1].project

    @property
    def only_in(self) -> str | None:
        """The folder that it is limited to."""
        is_limited = self.scope == "workspace" if self.sort == Sort.RULE else self.has("project")
        return self.said[-1].project if is_limited else None

    def has(self, qualifier: str) -> bool:
        return qualifier in self.qualifiers.split()


class Evidence(NamedTuple):
    """The table `evidence` in migrations/ explains each field."""

    item: str
    key: str
    message_id: int | None
    insight_key: str | None
    basis: str
    said_at: str
    quote: str | None
    fixed_by: str | None


_COLUMNS = Item._fields[:-1]
# A note may cite a reply or nothing, so its evidence is filled in where it has no exchange.
_SAID = f"""SELECT e.item, coalesce(e.message_id, 0), e.key, coalesce(m.session_id, 0), coalesce(s.session, ''),
        coalesce(s.source, ''), s.project, s.agent, x.episode, e.said_at, coalesce(x.ended_at, e.said_at),
        coalesce(x.replies, 0), x.answer, coalesce(e.quote, x.quote, ''), coalesce(x.hurt, 0),
        coalesce(x.pain, 0), coalesce(x.instructs, 0), coalesce(x.signs, ''),
        (SELECT id FROM messages WHERE key = e.fixed_by), x.strand, x.reviewed_at, coalesce(x.insights_reviewed, 0),
        coalesce(x.awaits, 0), e.insight_key
    FROM evidence e LEFT JOIN messages m ON m.id = e.message_id LEFT JOIN sessions s ON s.id = m.session_id
    LEFT JOIN exchanges x ON x.id = m.id WHERE e.item {IN} ORDER BY e.said_at, m.position, e.key"""


def of_sorts(
    store: Store,
    sorts: Collection[str],
    period: Period | None = None,
    states: Collection[str] = SHOWN,
    limit: int = -1,
    kinds: Collection[str] = (),
) -> list[Item]:
    """Return the items with evidence in the period, the latest first, like every list here. No `kinds` means all."""
    condition, parameters = f"state {IN} AND (? OR kind {IN})", [listed(states), not kinds, listed(kinds)]
    if not period:
        return _where(store, f"sort {IN} AND {condition}", listed(sorts), *parameters, limit=limit)
    said = "key IN (SELECT item FROM evidence WHERE said_at >= ? AND said_at < ?)"
    condition = f"{said} AND +sort {IN} AND {condition}"
    return _where(store, condition, *period.stamps, listed(sorts), *parameters, limit=limit)


def changed_in(store: Store, sort: str, period: Period) -> list[Item]:
    """Return the items that came to their present state in the period."""
    return _where(store, "changed_at >= ? AND changed_at < ? AND +sort = ?", *period.stamps, sort)


def only_noted(store: Store, period: Period | None) -> list[Item]:
    """Return the items with a note that cites no message, which no search of the conversations can find."""
    noted = "key IN (SELECT item FROM evidence WHERE message_id IS NULL AND +said_at >= ? AND +said_at < ?)"
    return _where(store, f"{noted} AND state != 'dismissed'", *bounds(period))


def by_key(store: Store, names: Iterable[str | None]) -> list[Item]:
    """Return the items that go by these keys, or did before they were joined."""
    return _where(store, f"key IN (SELECT item FROM aliases WHERE key {IN})", listed(names))


def starting_with(store: Store, prefix: str) -> list[Item]:
    named = f"key IN (SELECT item FROM aliases WHERE key {STARTS_WITH})"
    return _where(store, named, prefix, limit=10)


def keys_of(store: Store, item_keys: Iterable[str]) -> list[str]:
    """Return every key that these items' entries were made under."""
    return store.column(f"SELECT key FROM aliases WHERE item {IN}", (listed(item_keys),))


def holding(store: Store, message_ids: Iterable[int], sorts: Collection[str] = tuple(Sort)) -> list[Item]:
    """Return the items that these exchanges are evidence of, dismissed ones too: troubles and larger ones first."""
    held = f"key IN (SELECT item FROM evidence WHERE message_id {IN}) AND +sort {IN}"
    found = _where(store, held, listed(message_ids), listed(sorts))
    return sorted(found, key=lambda item: (item.sort != Sort.TROUBLE, -item.occasions))


def belonging_to(store: Store, work: Item | None, exchange_ids: Iterable[int]) -> list[Item]:
    """Return the checked troubles and decisions that still stand, by a reviewer's link or else by their exchanges."""
    sql = """SELECT key FROM items WHERE sort IN ('trouble', 'decision') AND state IN ('open', 'unknown')
        AND basis != 'guess' AND CASE
            WHEN part_of != '' AND :work != '' THEN part_of IN (SELECT key FROM aliases WHERE item = :work)
            WHEN project != '' AND :project != '' THEN project = :project COLLATE NOCASE
            ELSE key IN (SELECT item FROM evidence WHERE message_id IN (SELECT value FROM json_each(:ids))) END"""
    named = {"work": work.key if work else "", "project": work.project if work else "", "ids": listed(exchange_ids)}
    return by_key(store, store.column(sql, named))


def ended_by(store: Store, message_keys: Iterable[str]) -> list[Item]:
    """Return the items that these messages finished or replaced."""
    return _where(store, f"changed_by {IN} AND state IN ('done', 'superseded')", listed(message_keys))


def begun_by(store: Store, sorts: Collection[str], moment: str, limit: int) -> list[Item]:
    """Return the latest items that had been spoken of by that moment."""
    return _where(store, f"sort {IN} AND first_seen <= ?", listed(sorts), moment, limit=limit, latest="first_seen")


def checked_titles(store: Store, limit: int) -> list[tuple[str, int]]:
    """Return the title and first exchange of the latest troubles that are more than a guess."""
    sql = """SELECT wording, (SELECT coalesce(min(message_id), 0) FROM evidence WHERE item = items.key) FROM items
        WHERE sort = 'trouble' AND basis != 'guess' AND state != 'dismissed' ORDER BY last_seen DESC LIMIT ?"""
    return store.tuples(sql, (limit,))


def statements_on(store: Store, sources: Iterable[str]) -> set[tuple[str, str, str]]:
    """Return the time, key and basis of what these exchanges give to items other than troubles and routines."""
    sql = f"""SELECT said_at, coalesce(insight_key, item), e.basis FROM evidence e JOIN items t ON t.key = item
        WHERE e.key {IN} AND +sort NOT IN ('trouble', 'routine')"""
    return set(store.tuples(sql, (listed(sources),)))


def replace(store: Store, old: Iterable[str], folded: list[tuple[Item, list[Evidence], set[str]]]) -> None:
    """Put items, each with its evidence and its keys, in place of those under the `old` keys."""
    gone = (listed(old),)
    store.run(
        f"""DELETE FROM insights WHERE origin = 'review'
        AND key IN (SELECT insight_key FROM evidence WHERE item {IN})""",
        gone,
    )
    for table, column in (("items", "key"), ("evidence", "item"), ("aliases", "item")):
        store.run(f"DELETE FROM {table} WHERE {column} {IN}", gone)
    store.run_many(f"INSERT INTO items VALUES ({', '.join('?' * len(_COLUMNS))})", (item[:-1] for item, *_ in folded))
    store.run_many("INSERT INTO evidence VALUES (?,?,?,?,?,?,?,?)", (row for _, rows, _ in folded for row in rows))
    store.run_many("INSERT INTO aliases VALUES (?, ?)", ((key, item.key) for item, _, names in folded for key in names))


def _where(store: Store, condition: str, *parameters: object, limit: int = -1, latest: str = "last_seen") -> list[Item]:
    sql = f"SELECT {', '.join(_COLUMNS)} FROM items WHERE {condition} ORDER BY {latest} DESC, key LIMIT {limit}"
    rows = store.tuples(sql, parameters)
    said: dict[str, list[Exchange]] = {row[0]: [] for row in rows}
    for item, *exchange in store.tuples(_SAID, (listed(said),)) if rows else ():
        said[item].append(Exchange._make(exchange))
    return [Item._make((*row, said[row[0]])) for row in rows if said[row[0]]]

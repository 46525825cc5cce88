"""Finding and erasing what reviews or the person wrote from messages that are to be forgotten.

A wording sums up its exchanges and may borrow from any that its reviewer saw beside them. So it goes unless the
item's remaining exchanges have all of its words. The item itself lives on in those, and they await review again.
Only the archive is read, because snapshots have nothing else.
"""

from collections import defaultdict
from collections.abc import Collection
from typing import NamedTuple

from convkb.kinds import Basis
from convkb.store import entries
from convkb.store.connection import IN, Store, listed
from convkb.text.echoes import echoing
from convkb.text.fold import fold
from convkb.text.times import END_OF_TIME
from convkb.text.words import cut

_FREE_TEXT = ", ".join(f"details ->> '{name}'" for name in entries.WORDED_DETAILS)


class Worded(NamedTuple):
    row: int
    item: str
    act: str
    basis: str
    texts: list[str]


def written_from(store: Store, messages: Collection[str], notes: Collection[str] = ()) -> list[Worded]:
    """Return the entries whose words may tell of these messages or notes."""
    sql = f"""SELECT rowid, item, act, basis, wording, {_FREE_TEXT} FROM entries
        WHERE wording NOT NULL OR details != '{{}}'"""
    worded = [Worded._make((*row[:4], list(filter(None, row[4:])))) for row in store.tuples(sql) if any(row[4:])]
    if not worded or not (messages or notes):
        return []
    gone = {*messages, *(f"i{key[1:]}" for key in notes)}
    texts = store.column(f"SELECT text FROM messages WHERE key {IN}", (listed(messages),))
    forgotten, cited = fold("\n".join(texts)), _cited(store)
    nearby, repeating = _acts_beside(store, messages), echoing(((e.row, " ".join(e.texts)) for e in worded), texts)
    found = []
    for entry in worded:
        rests_on_it = not gone.isdisjoint(cited[entry.item])
        if rests_on_it or entry.act in nearby or entry.row in repeating:
            left = fold(_exchange_texts(store, cited[entry.item] - gone, gone))
            unsaid = [word for word in cut(fold(" ".join(entry.texts))) if len(word) > 1 and word not in left]
            # The person's own name for a thing goes only if it has a word of the forgotten ones.
            is_a_summary = rests_on_it and (entry.basis != Basis.CONFIRMED or not left)
            found += [entry] * any(is_a_summary or word in forgotten for word in unsaid or [""] * (not left))
    # Accepting a wording copies it, and so can a reviewer who saw it among the known items.
    erased = {text for entry in found for text in entry.texts[:1]}
    return [entry for entry in worded if entry in found or not erased.isdisjoint(entry.texts)]


def erase(store: Store, messages: Collection[str], notes: Collection[str] = ()) -> None:
    """Erase those words. Call it while the messages are still there."""
    found = written_from(store, messages, notes)
    paths = ", ".join(f"'$.{name}'" for name in entries.WORDED_DETAILS)
    store.run(
        f"""UPDATE entries SET wording = NULL, details = json_remove(details, {paths}),
        verdict = nullif(verdict, 'accept') WHERE rowid {IN}""",
        (listed(entry.row for entry in found),),
    )
    store.run(f"DELETE FROM entries WHERE 'n' || substr(insight_key, 2) {IN}", (listed(notes),))
    touched = listed(entry.item for entry in found)
    store.run(f"UPDATE promotions SET text = '' WHERE text {IN}", (listed(t for entry in found for t in entry.texts),))
    cited = store.column(f"SELECT DISTINCT message_key FROM entries WHERE cites AND item {IN}", (touched,))
    store.run(f"UPDATE reviewed_exchanges SET replies = -1 WHERE message_key {IN}", (listed(cited),))
    entries.queue(store, [*cited, *(entry.item for entry in found), *(f"i{key[1:]}" for key in notes)])


def _cited(store: Store) -> defaultdict[str, set[str]]:
    """Return the sources of each key, with those of the keys that it is known to be joined to."""
    cited: defaultdict[str, set[str]] = defaultdict(set)
    for item, source in store.tuples(
        "SELECT item, iif(message_key = '', insight_key, message_key) FROM entries WHERE cites"
    ):
        cited[item].add(source)
    for one, other in store.tuples(
        "SELECT item, joins FROM entries WHERE joins NOT NULL UNION SELECT key, item FROM aliases"
    ):
        if one in cited or other in cited:
            cited[other] |= cited[one]
            cited[one] = cited[other]
    for item in store.column("SELECT DISTINCT item FROM entries"):
        # A guess that was never cited by hand is named after its message or note.
        cited[item] = cited[item] or {f"m{item[1:]}", f"i{item[1:]}"}
    return cited


def _acts_beside(store: Store, messages: Collection[str]) -> set[str]:
    """Return the reviews and marks that had a conversation with one of these messages in view."""
    sql = f"""WITH beside AS (SELECT key FROM messages
            WHERE session_id IN (SELECT session_id FROM messages WHERE key {IN}))
        SELECT review FROM reviewed_exchanges WHERE message_key IN beside
        UNION SELECT act FROM entries WHERE message_key IN beside"""
    return set(store.column(sql, (listed(messages),)))


def _exchange_texts(store: Store, turns: set[str], gone: set[str]) -> str:
    """Return these turns with their replies, without the messages that are `gone`."""
    sql = """SELECT m.key, m.text FROM messages turn JOIN messages m ON m.session_id = turn.session_id
        AND m.sent_at >= turn.sent_at AND (m.id = turn.id OR m.role = 'assistant')
        AND m.sent_at <= coalesce((SELECT min(sent_at) FROM messages
            WHERE session_id = turn.session_id AND sent_at > turn.sent_at AND role = 'user'), ?2)
        WHERE turn.key IN (SELECT value FROM json_each(?1))
        UNION ALL SELECT key, text FROM notes WHERE 'i' || substr(key, 2) IN (SELECT value FROM json_each(?1))"""
    return "\n".join(text for key, text in store.tuples(sql, (listed(turns), END_OF_TIME)) if key not in gone)

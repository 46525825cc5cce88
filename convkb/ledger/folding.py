"""Folding the items whose entries changed, and folding any item as of an earlier moment."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from datetime import tzinfo
from functools import partial

from convkb.kinds import Basis, State
from convkb.ledger.fold import fold
from convkb.store import entries, insights, items, messages
from convkb.store.connection import Store
from convkb.store.entries import Entry
from convkb.store.items import Item
from convkb.text.times import END_OF_TIME

_AT_ONCE = 2000


def refold(store: Store, keys: Collection[str], zone: tzinfo | None) -> None:
    """Fold these items again, with all that they are joined to. The caller holds a transaction."""
    waiting = set(keys)
    while waiting:
        names = _with_joined(store, {waiting.pop() for _ in range(min(_AT_ONCE, len(waiting)))})
        waiting -= names
        folded = []
        for group in _joined(entries.of_items(store, names)):
            if found := fold(_key_of(group), group, zone, partial(_carries, store)):
                folded.append((*found, {key for entry in group for key in (entry.item, entry.joins) if key}))
        items.replace(store, names, folded)
        insights.add_reviewed(store, (item.key for item, *_ in folded if item.reviewed_at))


def as_of(store: Store, found: Iterable[Item], moment: str, zone: tzinfo | None) -> list[Item]:
    """Return the items as they stood just before `moment`, without those that had not come up yet."""
    result = []
    for item in found:
        if max(item.last_seen, item.changed_at) < moment or item.state == State.DISMISSED:
            result.append(item)
        elif then := fold(item.key, entries_of(store, item), zone, until=moment):
            said = [exchange for exchange in item.said if exchange.said_at < moment]
            result.append(then[0]._replace(said=said, doubts=item.doubts))
    return result


def entries_of(store: Store, item: Item) -> list[Entry]:
    return entries.of_items(store, items.keys_of(store, [item.key]))


def kept_guesses(store: Store, item: Item) -> list[Entry]:
    """Return an item's guessed evidence, for a mark or review to keep: its act must outlive any later guessing."""
    found = entries_of(store, item)
    kept = {entry.source for entry in found if entry.is_kept and entry.cites}
    guessed = (entry for entry in found if entry.cites and entry.source not in kept)
    # What a guess is about was said in another turn, which could be forgotten without this one.
    return [entry._replace(item=item.key, details={**entry.details, "about": ""}) for entry in guessed]


def _with_joined(store: Store, keys: set[str]) -> set[str]:
    new = keys
    while new := entries.linked_to(store, new) - keys:
        keys = keys | new
    return keys


def _joined(found: list[Entry]) -> Iterator[list[Entry]]:
    """Yield the entries of each set of keys that are linked to one another."""
    by_key: defaultdict[str, list[Entry]] = defaultdict(list)
    links: defaultdict[str, set[str]] = defaultdict(set)
    for entry in found:
        by_key[entry.item].append(entry)
        if entry.joins and not (entry.place and entry.place.is_hidden):
            links[entry.item].add(entry.joins)
            links[entry.joins].add(entry.item)
    while by_key:
        group, waiting = list[Entry](), [next(iter(by_key))]
        while waiting:
            key = waiting.pop()
            group += by_key.pop(key, ())
            waiting += links.pop(key, ())
        yield [entry._replace(joins=None) if entry.place and entry.place.is_hidden else entry for entry in group]


def _key_of(group: list[Entry]) -> str:
    """Return the key that joined items go by: the one that was merged into, else the first that anybody acted on."""
    given_up = {entry.item for entry in group if entry.joins and entry.basis != Basis.GUESS}

    def claim(entry: Entry) -> tuple[object, ...]:
        acted_at = entry.made_at if entry.is_kept else END_OF_TIME
        return not entry.cites, entry.item in given_up, acted_at, entry.at, entry.item

    return min(group, key=claim).item


def _carries(store: Store, text: str, message_ids: list[int]) -> bool:
    from convkb.judge.support import is_carried_by  # its patterns would slow every question

    said = messages.by_id(store, message_ids).values()
    return is_carried_by(text, [each.text for each in said if each.role == "user" and each.origin == "typed"])

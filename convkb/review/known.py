"""The troubles, rules, work, decisions and subjects that a batch may speak of again."""

import math
from collections.abc import Collection
from typing import NamedTuple

from convkb.kinds import Basis, Sort, State
from convkb.language import tr
from convkb.store import items
from convkb.store.connection import Store
from convkb.store.exchanges import Exchange
from convkb.store.items import Item
from convkb.text import similarity
from convkb.text.display import one_line
from convkb.text.fold import fold
from convkb.text.times import days_between, shifted
from convkb.text.words import content_words

_MOST_OF_A_SORT, _LINE = 300, 56
_NEAR_DAYS = 21
"""Items that begin this long after a batch, and work that ended this long before it, are left out."""
_RECENT_DAYS, _FOR_RECENCY, _FOR_CITING = 3, 0.6, 2
"""What an item gains, beside the share of its words that the batch has, for being recent and for citing the batch."""
_ENDABLE = ("preference", "remember", "todo")
_LISTS = {
    Sort.TROUBLE: "troubles",
    Sort.RULE: "rules",
    Sort.WORK: "work",
    Sort.DECISION: "decisions",
    Sort.ROUTINE: "subjects",
}
_SHARES = {"troubles": 0.32, "rules": 0.28, "work": 0.2, "todos": 0.04, "decisions": 0.08, "subjects": 0.08}
"""Of the room. What one list leaves goes to the others."""


class Known(NamedTuple):
    id: str
    text: str
    status: str
    last_at: str
    cites: list[str]
    """Keys of its messages."""
    project: str
    first_at: str
    is_later: bool = False
    """Whether it began only after the batch, as it can when the newest days are reviewed first."""

    @property
    def line(self) -> str:
        status, project = f"[{self.status}] " * bool(self.status), f" ({self.project})" * bool(self.project)
        later = tr("[后来] ", "[later] ") * self.is_later
        return f"{self.id[:9]} {later}{status}{one_line(self.text, _LINE)}{project}"


def known_before(store: Store, batch: list[Exchange], apps: Collection[str]) -> dict[str, list[Known]]:
    """Return the items that a batch may speak of; with `apps`, only theirs, as a title tells of its source."""
    found: dict[str, list[Known]] = {name: [] for name in _SHARES}
    began = batch[0].said_at
    for sort in _LISTS:
        for item in items.begun_by(store, [sort], shifted(batch[-1].said_at, _NEAR_DAYS), _MOST_OF_A_SORT):
            # A guess is listed so that it can be ended, but not one that is still to be reviewed.
            is_worth_it = (
                item.basis != Basis.GUESS or item.reviewed_at or (item.kind in _ENDABLE and item.last_seen < began)
            )
            # A doubted rule is listed, so that it can be said again or withdrawn.
            has_ended = not item.is_open and (item.state != State.DOUBTED or item.basis == Basis.GUESS)
            is_over = has_ended and item.sort in (Sort.RULE, Sort.DECISION) and item.changed_at < began
            is_old = item.sort == Sort.WORK and not item.is_open and days_between(item.last_seen, began) > _NEAR_DAYS
            if is_worth_it and not (is_over or is_old) and all(not apps or x.source in (*apps, "") for x in item.said):
                name = "todos" if item.kind == "todo" else _LISTS[sort]
                cites = [*(exchange.key for exchange in item.said), item.changed_by or ""]
                known = Known(
                    item.id, item.wording, _status(item), item.last_seen, cites, item.project, item.first_seen
                )
                found[name].append(known)
    return found


def _status(item: Item) -> str:
    if item.sort != Sort.TROUBLE and item.kind != "work":
        return ""
    # What the person dismissed is listed too, or it would come back as something new.
    return item.status if item.state != State.DISMISSED else "dropped" if item.kind == "work" else "unknown"


def likeliest(found: dict[str, list[Known]], batch: list[Exchange], text: str, room: int) -> dict[str, list[Known]]:
    """Return as many as fit: those whose words the batch has, and the nearest in time."""
    folded, inside = fold(text), {exchange.key for exchange in batch}

    def promise(known: Known) -> float:
        words = set(content_words(known.text))
        shared = similarity.coverage(words, {word for word in words if word in folded})
        days = abs(days_between(known.last_at, batch[0].said_at))
        return (
            shared + _FOR_RECENCY * math.exp(-days / _RECENT_DAYS) + _FOR_CITING * (not inside.isdisjoint(known.cites))
        )

    def in_order(listed: list[Known]) -> list[Known]:
        dated = (known._replace(is_later=known.first_at > batch[-1].said_at) for known in listed)
        return sorted(dated, key=lambda known: (-promise(known), known.id))

    ranked = {name: in_order(listed) for name, listed in found.items()}
    chosen: dict[str, list[Known]] = {name: [] for name in _SHARES}
    left = room
    for is_first_round in (True, False):
        for name, share in _SHARES.items():
            allowed = room * share if is_first_round else left
            for known in (known for known in ranked[name] if known not in chosen[name]):
                if (cost := len(known.line) + 1) <= allowed:
                    chosen[name].append(known)
                    allowed, left = allowed - cost, left - cost
    return chosen

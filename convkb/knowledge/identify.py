"""What an id that convkb printed stands for."""

from convkb import ids
from convkb.errors import ConvkbError
from convkb.language import tr
from convkb.store import entities, episodes, insights, messages, notes, recurring_items, sessions
from convkb.store.connection import Store
from convkb.store.entities import Entity
from convkb.store.insights import Insight
from convkb.store.messages import Message
from convkb.store.notes import Note
from convkb.store.recurring_items import Item
from convkb.store.sessions import Session
from convkb.text import keys
from convkb.text.display import one_line

Thing = Session | Message | Insight | Item | Entity | Note
_SHORTEST_BEGINNING = 5


class Unknown(ConvkbError):
    pass


def identify(store: Store, written: str) -> Thing:
    """By a whole id, an unambiguous beginning of one, or an entity's name."""
    written = ids.bare(written)
    if session := sessions.named(store, written):
        return session
    found: list[Thing] = []
    if len(written) >= _SHORTEST_BEGINNING:
        found = [*sessions.starting_with(store, written), *_by_key(store, written.lower())]
    found = found or [*entities.by_keys(store, [keys.entity_key(written)])]
    if len(found) == 1:
        return found[0]
    shown = one_line(written, 60)
    if not found:
        raise Unknown(
            tr(
                f"没有编号为 {shown} 的内容。请从 ask、search 或 insights 的结果里复制编号。",
                f"Nothing has the id {shown}. Copy one from the results of ask, search or insights.",
            )
        )
    options = ", ".join(thing.session if isinstance(thing, Session) else thing.key for thing in found)
    raise ConvkbError(tr(f"{shown} 对应不止一项，请写全：{options}", f"{shown} is ambiguous; write it out: {options}"))


def _by_key(store: Store, beginning: str) -> list[Thing]:
    letter = beginning[0]
    if letter == keys.RECURRING:
        # Named after a message, so it resolves for as long as that message is in the item.
        held = (episodes.holding(store, m.key) for m in messages.starting_with(store, keys.MESSAGE + beginning[1:]))
        return [*recurring_items.by_id(store, (e.item_id for e in held if e and e.item_id)).values()]
    if letter == keys.MESSAGE:
        return [*messages.starting_with(store, beginning)]
    if letter == keys.INSIGHT:
        return [*insights.starting_with(store, beginning)]
    if letter == keys.NOTE:
        return [*notes.starting_with(store, beginning)]
    return [*entities.starting_with(store, beginning)] if letter == keys.ENTITY else []

"""What an id that convkb printed stands for."""

from convkb.errors import ConvkbError
from convkb.kinds import Sort
from convkb.language import tr
from convkb.store import entities, exchanges, insights, items, messages, notes, promotions, reviews, sessions
from convkb.store.connection import Store
from convkb.store.entities import Entity
from convkb.store.insights import Insight
from convkb.store.items import Item
from convkb.store.messages import Message
from convkb.store.notes import Note
from convkb.store.promotions import Imported
from convkb.store.reviews import Listed
from convkb.store.sessions import Session
from convkb.text import keys
from convkb.text.display import one_line

Thing = Session | Message | Insight | Item | Entity | Note | Imported | Listed
_SHORTEST_BEGINNING = 5


class Unknown(ConvkbError):
    pass


def identify(store: Store, written: str) -> Thing:
    """Return what a whole id, an unambiguous beginning of one, or an entity's name stands for."""
    written = keys.bare(written)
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
    if letter == keys.REVIEW:
        return [*reviews.latest(store, beginning, 10)]
    if letter == keys.MESSAGE:
        return [*messages.starting_with(store, beginning)]
    if letter == keys.NOTE:
        return [*notes.starting_with(store, beginning)]
    if letter == keys.ENTITY:
        return [*entities.starting_with(store, beginning)]
    if letter == keys.INSIGHT and (quoted := insights.starting_with(store, beginning)):
        return [*quoted]
    imported = (line for line in promotions.imported(store, None) if line.key.startswith(beginning))
    return [*items.starting_with(store, beginning), *imported] or _by_its_message(store, beginning)


def _by_its_message(store: Store, beginning: str) -> list[Thing]:
    """Return what took the place of a guess. It was named after a message, so its id lasts as long as that does."""
    sorts = {keys.RECURRING: (Sort.TROUBLE, Sort.ROUTINE), keys.RULE: (Sort.RULE,)}.get(beginning[0])
    cited = messages.starting_with(store, keys.MESSAGE + beginning[1:]) if sorts else []
    found: list[Thing] = []
    for exchange in exchanges.by_id(store, (message.id for message in cited)):
        beside = exchanges.of_episodes(store, [exchange.episode or ""]) if beginning[0] == keys.RECURRING else []
        holders = (items.holding(store, [each.id for each in some], sorts or ()) for some in ([exchange], beside))
        found += next(filter(None, holders), [])[:1]
    return found

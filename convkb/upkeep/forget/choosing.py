"""Finding the rows that would go with what the person named. Nothing here changes the store."""

from collections.abc import Sequence
from difflib import get_close_matches
from typing import NamedTuple

from convkb.config.environment import Environment
from convkb.errors import BadInput, ConvkbError
from convkb.knowledge.identify import Unknown, identify
from convkb.language import tr
from convkb.store import erasing, tombstones, wordings
from convkb.store.connection import Store
from convkb.store.erasing import Doomed
from convkb.store.insights import Insight
from convkb.store.messages import Message
from convkb.store.notes import Note
from convkb.store.promotions import Imported
from convkb.store.sessions import Session
from convkb.store.tombstones import Tombstone, Tombstones
from convkb.text import keys
from convkb.text.display import one_line
from convkb.text.echoes import SHORT_RUN, echoing, repeating_replies
from convkb.text.keys import bare
from convkb.text.times import Period, stamp

_SHORTEST_BEGINNING = 5
_PROJECTS_SUGGESTED, _SHOWN_CHARACTERS = 5, 60


class Choice(NamedTuple):
    named: list[Tombstone]
    doomed: Doomed

    @property
    def is_empty(self) -> bool:
        return not any(self.doomed)


def by_ids(store: Store, ids: Sequence[str]) -> list[Tombstone]:
    return [_by_id(store, bare(written)) for written in ids]


def replies_repeating(store: Store, named: list[Tombstone]) -> list[Tombstone]:
    """Return tombstones for the assistant's replies that repeat the messages among `named`."""
    messages = {row.value for row in named if row.kind == tombstones.MESSAGE}
    conversations = (erasing.conversation(store, session) for session in erasing.holders_of(store, messages))
    found = (key for conversation in conversations for key in repeating_replies(conversation, messages))
    return [Tombstone(tombstones.MESSAGE, key) for key in dict.fromkeys(found)]


def by_project(store: Store, env: Environment, name: str) -> list[Tombstone]:
    """Return the tombstones for a project. It takes the whole name, as a part could lose the wrong project."""
    projects, hashed = erasing.projects(store), tombstones.project_hash(name)
    sessions = [session for session, project in projects.items() if project and project.lower() == name.lower()]
    if not sessions and not Tombstones(store).has(tombstones.PROJECT, hashed):
        near = get_close_matches(name, set(filter(None, projects.values())), n=_PROJECTS_SUGGESTED, cutoff=0)
        shown, options = one_line(name, _SHOWN_CHARACTERS), tr("、", ", ").join(near)
        raise ConvkbError(
            tr(f"没有叫 {shown} 的项目，请写完整的项目名。", f"No project is called {shown}; give its whole name. ")
            + (tr(f"最接近的有：{options}", f"The nearest: {options}") if near else "")
        )
    whole = [Tombstone(tombstones.SESSION, session) for session in sessions]
    return [Tombstone(tombstones.PROJECT, hashed, stamp(env.now)), *whole]


def by_period(period: Period) -> list[Tombstone]:
    return [Tombstone(tombstones.PERIOD, *period.stamps)]


def choose(store: Store, named: list[Tombstone]) -> Choice:
    doomed = erasing.covered(store, Tombstones(named))
    forgotten = erasing.message_texts(store, doomed.messages)
    others = {key: text for key, text in erasing.uncited_texts(store).items() if key not in doomed.notes}
    doomed = doomed._replace(notes=[*doomed.notes, *sorted(echoing(others.items(), forgotten))])
    # An assistant that reviewed these words handed its answer to a tool, and then told the person what it had found.
    worded = [text for entry in wordings.written_from(store, doomed.messages, doomed.notes) for text in entry.texts]
    told = erasing.about_reviewing(store, doomed.messages)
    copies = (echoing(told, worded, SHORT_RUN) | echoing(told, forgotten)).difference(doomed.keys)
    replies = sorted(key for key in copies if key.startswith(keys.MESSAGE))
    calls = sorted(copies.difference(replies))
    return Choice(named, doomed._replace(messages=[*doomed.messages, *replies], calls=[*doomed.calls, *calls]))


def _by_id(store: Store, written: str) -> Tombstone:
    if written in erasing.projects(store):
        return Tombstone(tombstones.SESSION, written)
    try:
        thing = identify(store, written)
    except Unknown:
        if found := _not_shown(store, written):
            return found
        raise
    if isinstance(thing, Session):
        return Tombstone(tombstones.SESSION, thing.session)
    if isinstance(thing, Message):
        return Tombstone(tombstones.MESSAGE, thing.key)
    if isinstance(thing, Note | Imported):
        return Tombstone(tombstones.NOTE, thing.key)
    if isinstance(thing, Insight) and thing.message:
        return Tombstone(tombstones.MESSAGE, thing.message)
    if isinstance(thing, Insight):
        return Tombstone(tombstones.NOTE, keys.NOTE + thing.key[1:])
    shown = one_line(written, _SHOWN_CHARACTERS)
    raise BadInput(
        tr(
            f"{shown} 涉及多段对话。请用 convkb show {shown} 查看，再写要忘掉的对话或消息的编号；项目请用 --project。",
            f"{shown} spans conversations. See convkb show {shown} and name sessions or messages, or use --project.",
        )
    )


def _not_shown(store: Store, written: str) -> Tombstone | None:
    """Return the tombstone for an id that results do not show, because it is hidden or already forgotten."""
    kinds = (tombstones.SESSION, tombstones.MESSAGE, tombstones.NOTE)
    earlier = [row for row in tombstones.everything(store) if row.kind in kinds and row.value.startswith(written)]
    if len(written) < _SHORTEST_BEGINNING:
        return next((row for row in earlier if row.value == written), None)
    found = erasing.starting_with(store, written) or earlier
    return found[0] if len(found) == 1 else None

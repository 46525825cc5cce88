"""Recording what the rules cannot see. Nobody but the person is taken at their word: the others must quote."""

import json
from datetime import datetime, time
from typing import Any

from convkb.config.environment import Environment
from convkb.errors import BadInput, ConvkbError
from convkb.ingest.deriving import conclude
from convkb.judge.criteria import Criteria
from convkb.judge.own_words import place_of_quote
from convkb.kinds import kind_named
from convkb.knowledge.identify import identify
from convkb.knowledge.note_input import (
    CRITIQUE_KINDS,
    DOUBT_KINDS,
    ORIGINS,
    OTHER_KINDS,
    SESSION_KINDS,
    NewNote,
    cleaned,
    cleaned_details,
    day_in,
)
from convkb.language import tr
from convkb.mining import noted
from convkb.store import insights, messages, notes, sessions
from convkb.store.connection import Store
from convkb.store.insights import Insight
from convkb.store.items import Item
from convkb.store.messages import Message
from convkb.store.notes import Note
from convkb.store.sessions import Session
from convkb.text import keys
from convkb.text.display import one_line
from convkb.text.times import stamp

_CHINESE_NAMES = {
    "特点": "trait",
    "标题": "title",
    "摘要": "summary",
    "下一步": "next_step",
    "反证": "counter_evidence",
    "作废条件": "void_condition",
    "视觉误区": "blind_spot",
    "更好实现": "better_way",
    "错误检测": "mistake",
}
_LONGEST_TITLE = 80


def add_notes(store: Store, env: Environment, new: list[NewNote]) -> list[Note]:
    """All or none, and safe to repeat. Returns one note for each; see `is_known` for those that added nothing."""
    rules, added = Criteria.of(env), []
    with store.transaction():
        for number, entry in enumerate(new, 1):
            try:
                added.append(_add(store, env, rules, entry))
            except ConvkbError as error:
                if len(new) == 1:
                    raise
                where = tr(f"第 {number} 条有问题，所以一条都没记：", f"Note {number} is refused, so none was kept: ")
                raise type(error)(f"{where}{error}") from error
        conclude(store, env)
    return added


def is_known(note: Note) -> bool:
    """Return whether an insight already said this. Then nothing was stored, and the note bears its key."""
    return note.key.startswith(keys.INSIGHT)


def listed_id(note: Note) -> str:
    """Return the id under which `ask` and `insights` list the note."""
    return note.key if note.kind in OTHER_KINDS else noted.insight_key(note)


def note_json(note: Note) -> dict[str, Any]:
    fields = {name: getattr(note, name) for name in ("kind", "origin", "text", "quote", "session", "about_at")}
    named = {"id": note.key, "message": note.message_key}
    return named | fields | {"details": note.details(), "already_known": is_known(note)}


def _add(store: Store, env: Environment, rules: Criteria, new: NewNote) -> Note:
    kind = _kind(new, rules)
    session = _session(store, new.session) if new.session else None
    message, quote = _citation(store, new, session)
    text, details = cleaned(new.text) or quote or "", cleaned_details(new, env.now)
    if not text:
        raise BadInput(tr("笔记是空的，请写上内容。", "The note is empty; give its text."))
    # A receipt is an image, so its words stand in no message.
    is_receipt = kind == "money" and details.get("receipt") is True
    if kind in rules.kinds and new.origin != "person" and not (quote or is_receipt):
        raise BadInput(
            tr(
                "助手记的洞察必须引用原话：请给出 message（消息编号）和 quote（那条消息里的原话）。",
                "An assistant's insight must quote: give message (an id) and quote (words of that message).",
            )
        )
    if new.about:
        details["about"] = _conclusion(store, new.about)
    name = message.session if message else session.session if session else None
    about_at = _moment(env, new, kind, message, session)
    cited, details_json = message.key if message else None, json.dumps(details, ensure_ascii=False, sort_keys=True)
    day = datetime.fromisoformat(about_at).astimezone(env.zone).date()
    key = keys.make_key(keys.NOTE, kind, new.origin, text, quote, cited, name, details_json, day)
    note = Note(key, kind, new.origin, text, quote, cited, name, details_json, about_at, stamp(env.now))
    if kind in SESSION_KINDS:
        note = _on_session(store, note)
    if message and kind in rules.kinds and (twin := _twin(store, note, message)):
        return note._replace(key=twin)
    notes.add(store, note)
    if kind in rules.kinds:
        noted.make_insights(store, rules, env.zone)
    return notes.starting_with(store, note.key)[0]


def _kind(new: NewNote, rules: Criteria) -> str:
    if new.origin not in ORIGINS:
        raise BadInput(tr("笔记的作者只能是：", "A note's author is one of: ") + ", ".join(ORIGINS))
    kind, allowed = kind_named(new.kind) or _CHINESE_NAMES.get(new.kind, new.kind), (*rules.kinds, *OTHER_KINDS)
    if kind in allowed:
        return kind
    shown = one_line(kind, 30)
    if new.origin != "person":
        raise BadInput(tr(f"没有 {shown} 这种类型，可选：", f"No kind {shown}; choose from: ") + ", ".join(allowed))
    example = one_line(new.text or kind, 30)
    raise BadInput(
        tr(
            f'没有 {shown} 这种类型。请先写类型，再写内容，如：convkb note 待办 "{example}"\n'
            "常用的类型：待办、偏好、记住、重要决策、痛点、经验教训。其他的见 convkb note --help",
            f'No kind {shown}. Give a kind, then the text, as in: convkb note todo "{example}"\n'
            "Common kinds: todo, preference, remember, decision, pain, lesson. See convkb note --help for more.",
        )
    )


def _session(store: Store, written: str) -> Session:
    found = identify(store, written)
    if not isinstance(found, Session):
        shown = one_line(written, 40)
        raise BadInput(tr(f"{shown} 不是对话的编号，可以用 search 找到它。", f"{shown} is no session; see search."))
    return found


def _conclusion(store: Store, written: str) -> str:
    found = identify(store, written)
    if isinstance(found, Session):
        return found.session
    return found.key if not isinstance(found, Note) or found.kind in OTHER_KINDS else noted.insight_key(found)


def _citation(store: Store, new: NewNote, session: Session | None) -> tuple[Message | None, str | None]:
    """Return the cited message, and the quote as that message spells it."""
    wanted = cleaned(new.quote or "")
    if new.message:
        candidates = [_message(store, new.message)]
    elif wanted and session:
        candidates = sorted(messages.held_by(store, session.id), key=lambda message: not message.is_own)
    elif wanted:
        raise BadInput(
            tr("引用原话时请同时给出 message（消息编号）或 session。", "A quote needs its message, or its session.")
        )
    else:
        return None, None
    if not wanted:
        return candidates[0], None
    for message in candidates:
        if span := place_of_quote(wanted, message.text):
            return message, message.text[slice(*span)]
    shown = one_line(wanted, 40)
    raise BadInput(
        tr(
            f"引用的消息里没有「{shown}」这句话。请用 convkb show 查看原文，一字不改地照抄。",
            f"The cited message does not say “{shown}”. Look it up with convkb show and copy it word for word.",
        )
    )


def _message(store: Store, written: str) -> Message:
    found = identify(store, written)
    if isinstance(found, Message):
        return found
    key = (found.message or "") if isinstance(found, Insight) else ""
    key = found.said[0].key if isinstance(found, Item) else key
    if message := messages.by_key(store, key):
        return message
    shown = one_line(written, 40)
    raise BadInput(tr(f"{shown} 不是消息的编号，可以用 convkb show 查看。", f"{shown} is no message; see convkb show."))


def _moment(env: Environment, new: NewNote, kind: str, message: Message | None, session: Session | None) -> str:
    if new.day and day_in(new.day) != env.now.date():
        return stamp(datetime.combine(day_in(new.day), time(12), env.zone))
    # A doubt or a next step belongs to the day when it is raised, however old the words that it cites.
    if new.day or kind in (*DOUBT_KINDS, "next_step"):
        return stamp(env.now)
    if message:
        return message.sent_at
    return session.ended_at if session and kind in (*SESSION_KINDS, *CRITIQUE_KINDS) else stamp(env.now)


def _on_session(store: Store, note: Note) -> Note:
    """Return a title or summary with its key. The latest holds, so going back to an earlier one takes a new key."""
    session = sessions.named(store, note.session or "")
    if session is None:
        raise BadInput(tr("标题和摘要要指明是哪段对话，请加上 --session。", "A title or summary needs --session."))
    text = one_line(note.text, _LONGEST_TITLE) if note.kind == "title" else note.text
    earlier = notes.on_session(store, session.session, note.kind)
    if earlier and earlier[-1].text == text:
        return earlier[-1]
    if earlier and earlier[-1].created_at > note.created_at:  # the clock was ahead then
        note = note._replace(created_at=earlier[-1].created_at)
    return note._replace(key=keys.make_key(keys.NOTE, note.key, len(earlier)), text=text, about_at=session.ended_at)


def _twin(store: Store, note: Note, message: Message) -> str | None:
    """Return the key of an insight that says the same. Only errands and amounts come several to a message."""
    for key, quote in insights.twins_on(store, message.id, note.kind):
        if key == noted.insight_key(note):
            return None
        if note.kind not in ("todo", "money") or _overlap(message.text, quote, note.quote or note.text):
            return key
    return None


def _overlap(text: str, one: str, other: str) -> bool:
    first, second = text.find(one), text.find(other)
    return min(first, second) >= 0 and first < second + len(other) and second < first + len(one)

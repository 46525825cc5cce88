"""Lines that are worth adding to an assistant's memory. Nothing here writes to it."""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from convkb.config.environment import Environment
from convkb.errors import BadInput, ConvkbError
from convkb.ids import bare
from convkb.judge.comparing import Index
from convkb.judge.criteria import Criteria
from convkb.judge.rule_lines import line_in
from convkb.language import tr
from convkb.memory import places
from convkb.memory.candidates import KINDS, Candidate, candidates
from convkb.memory.entries import Entry, Memory, appended, rewritten
from convkb.memory.places import Place
from convkb.store import insights, messages, promotions, sessions, verdicts
from convkb.store.connection import Store
from convkb.store.insights import Insight
from convkb.store.verdicts import Verdict
from convkb.text import keys
from convkb.text.display import one_line
from convkb.text.secrets import mask
from convkb.text.times import Period, stamp

PROPOSAL = "p"
DAYS = 30


class Proposal(NamedTuple):
    id: str
    text: str
    place: Place
    reason: str
    sessions: list[str]
    quotes: list[Insight]
    replaces: list[Entry]
    """Lines of memory that it contradicts."""
    room: int | None
    """Characters left before the app stops reading the file; None if it reads them all."""
    fits: bool

    @property
    def scope(self) -> str:
        return self.place.scope

    @property
    def target(self) -> str:
        return str(self.place.path)

    def as_json(self) -> dict[str, object]:
        fields = ("id", "text", "scope", "target", "reason", "sessions", "room", "fits")
        return {name: getattr(self, name) for name in fields} | {
            "quotes": [
                {"message": i.message, "session": i.session, "sent_at": i.said_at, "role": "user", "text": i.quote}
                for i in self.quotes
            ],
            "replaces": [{"file": str(e.place.path), "line": e.line, "text": mask(e.text)} for e in self.replaces],
        }


def proposals(store: Store, env: Environment, scope: str | None = None) -> list[Proposal]:
    """Newest first, imported ones last. `scope` overrides where they would go."""
    assistants, period = places.installed(env), Period.last_days(DAYS, env.now)
    declined_ids = _declined_ids(store)
    declined = Index((line, line) for line in _lines_of(store, env, declined_ids))
    promoted = {promotion.proposal: promotion.promoted_at for promotion in promotions.within(store, None)}
    memory_at = cache(_memory_at)

    @cache
    def index_of(loaded: tuple[Place, ...]) -> Index[Entry]:
        return Index((entry.text, entry) for place in loaded for entry in memory_at(place).entries)

    found = []
    for id_, reason, candidate in _offered(store, env, period):
        last = candidate.said[-1] if candidate.said else None
        # A line that was promoted and is gone was taken out by someone, so it waits until it is said again.
        was_promoted = id_ in promoted and (not last or last.said_at <= promoted[id_])
        session = sessions.named(store, last.session) if last and last.session else None
        assistant = places.assistant_of(assistants, session)
        if was_promoted or id_ in declined_ids or declined.saying(candidate.text) or not assistant:
            continue
        workspace = assistant.workspace(env, session.cwd) if session and session.project else None
        wanted = scope or (candidate.scope if last else "user")
        place = workspace if wanted == "workspace" else assistant.rules
        if not place and not scope and (assistant.app == "openclaw" or _is_general(candidate, env, session)):
            place = assistant.rules
        if not place:
            continue
        known = index_of((*assistant.user_files, *([place] if place.scope == "workspace" else [])))
        if known.saying(candidate.text):
            continue
        # A workspace may make an exception to a general rule, which still holds elsewhere.
        replaces = [entry for entry in known.contradicted_by(candidate.text) if entry.place.scope == place.scope]
        proposal = Proposal(
            id_, candidate.text, place, reason, candidate.sessions, candidate.said, replaces, None, True
        )
        found.append(_measured(proposal, memory_at(place)))
    return found


def named(offered: list[Proposal], written: str) -> Proposal:
    id_ = _resolved([proposal.id for proposal in offered], written)
    return next(proposal for proposal in offered if proposal.id == id_)


def judge(store: Store, env: Environment, written: str, verdict: str) -> Verdict:
    """`dismiss` declines it for good, also in other words; `reopen` takes that back."""
    if verdict not in ("dismiss", "reopen"):
        raise BadInput(
            tr(
                "记忆建议只能 dismiss（不要）或 reopen（恢复）。要写进记忆，请用 convkb promote --apply 编号。",
                "A proposal takes dismiss or reopen. To write it to memory, use convkb promote --apply ID.",
            )
        )
    target = _resolved([*_declined_ids(store), *(proposal.id for proposal in proposals(store, env))], written)
    decided = Verdict(target, verdict, "", stamp(env.now))
    with store.transaction():
        verdicts.add(store, decided)
    return decided


def text_with(memory: Memory, chosen: list[Proposal]) -> str:
    """A replacement takes the place of the first line that it contradicts; any other line goes at the end."""
    changes: dict[Entry, str] = {}
    added = []
    for proposal in chosen:
        old = [entry for entry in proposal.replaces if entry.place == memory.place and entry not in changes]
        changes |= dict.fromkeys(old, "")
        if proposal.place == memory.place and old and sum(e.line == old[0].line for e in memory.entries) == 1:
            changes[old[0]] = proposal.text
        elif proposal.place == memory.place:
            added.append(proposal.text)
    return appended(rewritten(memory.document.text, changes), added)


def is_read(memory: Memory, text: str, line: str) -> bool:
    """Whether the app would read all of `line` once the file holds `text`."""
    return memory.place.cut is None or memory.size_of(text[: text.rindex(line) + len(line)]) <= memory.place.cut


def _memory_at(place: Place) -> Memory:
    """One unreadable file must not hide every proposal. Applying to it reports the cause."""
    try:
        return Memory.read(place)
    except ConvkbError:
        return Memory.empty(place)


def _is_general(candidate: Candidate, env: Environment, session: sessions.Session | None) -> bool:
    """Said in the home folder, which is nobody's project."""
    return bool(session and session.cwd == str(env.user_home) and not candidate.is_tied_to_project)


def _measured(proposal: Proposal, memory: Memory) -> Proposal:
    if memory.place.cut is None:
        return proposal
    fits = is_read(memory, text_with(memory, [proposal]), proposal.text)
    return proposal._replace(room=max(0, memory.place.cut - memory.size), fits=fits)


def _offered(store: Store, env: Environment, period: Period) -> Iterator[tuple[str, str, Candidate]]:
    for candidate in sorted(candidates(store, env, period), key=lambda c: c.said[-1].said_at, reverse=True):
        first, count = candidate.said[0], len(candidate.sessions)
        reasons = (
            tr("你让助手记住", "you asked for it to be remembered") if candidate.reason == "asked" else "",
            tr("你定了长期的规矩", "you stated a standing rule") if candidate.reason == "standing" else "",
            tr(f"在 {count} 段对话里说过", f"said in {count} sessions") if count > 1 else "",
        )
        yield PROPOSAL + (first.message or first.key)[1:], tr("，", ", ").join(filter(None, reasons)), candidate
    for line in promotions.imported(store, period):
        yield line.key, tr(f"从 {line.file_name} 导入", f"imported from {line.file_name}"), Candidate(line.text, "", [])


def _declined_ids(store: Store) -> list[str]:
    latest = {verdict.target: verdict.verdict for verdict in verdicts.on_keys_of(store, PROPOSAL)}
    return [target for target, verdict in latest.items() if verdict == "dismiss"]


def _lines_of(store: Store, env: Environment, ids: list[str]) -> Iterator[str]:
    """Worked out again from the messages, so that a verdict keeps none of their words."""
    cues = Criteria.of(env).cues
    yield from (line.text for line in promotions.imported(store, None) if line.key in ids)
    for id_ in ids:
        message = messages.by_key(store, keys.MESSAGE + id_[1:])
        said = insights.of_messages(store, [message.id]) if message else insights.starting_with(store, "i" + id_[1:])
        yield from filter(None, {line_in(insight.quote, cues) for insight in said if insight.kind in KINDS})


def _resolved(ids: list[str], written: str) -> str:
    beginning = bare(written).lower()
    found = {id_ for id_ in ids if len(beginning) >= 5 and id_.startswith(beginning)}
    if len(found) != 1:
        shown = one_line(written, 40)
        raise ConvkbError(
            tr(
                f"找不到编号为 {shown} 的记忆建议，可能已写入或过期。请从 convkb promote 的结果里复制编号。",
                f"No single proposal has the id {shown}; it may be applied or too old. Copy one from convkb promote.",
            )
        )
    return found.pop()

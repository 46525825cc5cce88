"""Lines that are worth adding to an assistant's memory. Nothing here writes to it."""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import groupby
from typing import NamedTuple

from convkb.config.environment import Environment
from convkb.errors import ConvkbError
from convkb.hosts.assistants import Assistant, Place, assistant_of, installed
from convkb.judge.comparing import Index
from convkb.judge.rule_lines import as_line
from convkb.kinds import Basis, Sort, State
from convkb.knowledge.findings import Quote
from convkb.knowledge.rules import in_force, promotions_of
from convkb.language import tr
from convkb.memory.entries import Entry, Memory, appended, rewritten
from convkb.store import items, promotions, sessions, verdicts
from convkb.store.connection import Store
from convkb.store.exchanges import Exchange
from convkb.store.items import Item
from convkb.store.promotions import Imported, Promotion
from convkb.store.sessions import Session
from convkb.text.display import one_line
from convkb.text.keys import bare
from convkb.text.secrets import mask
from convkb.text.times import Period

DAYS = 30


class Proposal(NamedTuple):
    id: str
    text: str
    """Empty where it only takes out the line of a rule that was dismissed."""
    place: Place
    reason: str
    sessions: list[str]
    quotes: Sequence[Exchange]
    replaces: list[Entry]
    """Lines of memory that it contradicts or rewords."""
    room: int | None
    """Characters left before the app stops reading the file; None if it reads them all."""
    fits: bool
    basis: str
    only_in: str | None = None
    """The project that the rule is limited to, as `context` tells it."""
    widens: bool = False
    """Whether it would go to a file that is read outside that project too."""
    amends: bool = False
    """Whether it brings a line that is in memory up to date with the person's mark."""

    @property
    def title(self) -> str:
        return self.text or tr("删掉：", "Remove: ") + " ".join(mask(entry.text) for entry in self.replaces)

    @property
    def reach(self) -> str:
        """Return where the rule holds, in the words that every list of proposals uses."""
        if not self.only_in:
            return (
                tr("所有项目", "all projects") if self.scope == "user" else tr("只限这个工作区", "this workspace only")
            )
        wider = tr("，写入后所有项目都会用", "; once written, every project reads it") if self.widens else ""
        return tr(f"只限 {self.only_in}", f"only in {self.only_in}") + wider

    @property
    def scope(self) -> str:
        return self.place.scope

    @property
    def target(self) -> str:
        return str(self.place.path)

    def as_json(self) -> dict[str, object]:
        fields = ("id", "text", "scope", "target", "reason", "sessions", "room", "fits", "basis")
        return {name: getattr(self, name) for name in fields} | {
            "quotes": [Quote.of_exchange(said)._asdict() for said in self.quotes],
            "replaces": [{"file": str(e.place.path), "line": e.line, "text": mask(e.text)} for e in self.replaces],
        }


class _Addressee(NamedTuple):
    """An agent that a rule was said to, and the last time."""

    assistant: Assistant
    said: Exchange | None
    session: Session | None
    project_files: list[Place]

    @property
    def files(self) -> list[Place]:
        return [*self.assistant.user_files, *self.project_files]


def proposals(store: Store, env: Environment, scope: str | None = None) -> list[Proposal]:
    """Return amendments, then new lines from the newest to the imported. `scope` overrides where new lines would go."""
    assistants, period = installed(env), Period.last_days(DAYS, env.now)
    memory_at = cache(_memory_at)

    @cache
    def index_of(loaded: tuple[Place, ...]) -> Index[Entry]:
        return Index((entry.text, entry) for place in loaded for entry in memory_at(place).entries)

    found = amendments(store, env)
    amended = {proposal.id for proposal in found}
    for rule, reason in (pair for pair in _offered(store, env, period) if pair[0].key not in amended):
        addressees = _addressees(store, env, assistants, rule)
        # A rule that two agents were told is offered for one, and then for the other.
        for addressee in addressees:
            place = _place_for(env, rule, addressee, scope)
            if not place or _was_promoted(promotions_of(store, rule), addressee, addressees):
                continue
            known = index_of(tuple(addressee.files if place.scope == "workspace" else addressee.assistant.user_files))
            if known.saying(rule.wording):
                continue
            # A workspace may make an exception to a general rule, which still holds elsewhere.
            replaces = [entry for entry in known.contradicted_by(rule.wording) if entry.place.scope == place.scope]
            proposal = Proposal(
                rule.key, rule.wording, place, reason, rule.sessions, rule.said, replaces, None, True, rule.basis
            )
            found.append(_with_room(_with_reach(proposal, rule, addressee), memory_at(place)))
            break
    return found


def amendments(store: Store, env: Environment) -> list[Proposal]:
    """Return an edit for each line in memory whose rule the person has since reworded or dismissed."""
    found = []
    latest = {(each.proposal, each.target): each for each in promotions.within(store, None)}
    for promotion in latest.values():
        for rule in items.by_key(store, [promotion.proposal]):
            text = "" if rule.state == State.DISMISSED else as_line(rule.wording)
            if text != promotion.text and (rule.basis == Basis.CONFIRMED or not text):
                found += _amending(store, env, rule, promotion, text)
    return list({proposal.id: proposal for proposal in found}.values())


def _amending(store: Store, env: Environment, rule: Item, promotion: Promotion, text: str) -> list[Proposal]:
    """Return the edit that puts `text` where the line was written, unless somebody has changed that line."""
    reason = tr("你改了说法", "you reworded it") if text else tr("你忽略了这条规矩", "you dismissed the rule")
    reason += tr("，记忆里还是原来那句", ", but memory still has the old line")
    for addressee in _addressees(store, env, installed(env), rule):
        for place in (place for place in addressee.files if str(place.path) == promotion.target):
            memory = _memory_at(place)
            for _, on_a_line in groupby(memory.entries, lambda entry: entry.line):
                old = list(on_a_line)
                if memory.document.text[old[0].start : old[-1].end].strip() == promotion.text:
                    edit = Proposal(
                        rule.key, text, place, reason, rule.sessions, rule.said, old, None, True, rule.basis
                    )
                    return [_with_reach(edit._replace(amends=True), rule, addressee)]
    return []


def _with_reach(proposal: Proposal, rule: Item, addressee: _Addressee) -> Proposal:
    # An agent's own memory is read only in its own folder.
    is_shared = proposal.scope == "user" and not addressee.assistant.host.has_agents
    return proposal._replace(only_in=rule.only_in if rule.said else None, widens=is_shared)


def named(offered: list[Proposal], written: str) -> Proposal:
    beginning = bare(written).lower()
    found = {p.id: p for p in reversed(offered) if len(beginning) >= 5 and p.id.startswith(beginning)}
    if len(found) != 1:
        shown = one_line(written, 40)
        raise ConvkbError(
            tr(
                f"找不到编号为 {shown} 的记忆建议，可能已写入或过期。请从 convkb promote 的结果里复制编号。",
                f"No single proposal has the id {shown}; it may be applied or too old. Copy one from convkb promote.",
            )
        )
    return found.popitem()[1]


def declined_imports(store: Store) -> list[Imported]:
    imported = promotions.imported(store, None)
    declined = verdicts.dismissed(store, (line.key for line in imported))
    return [line for line in imported if line.key in declined]


def text_with(memory: Memory, chosen: list[Proposal]) -> str:
    """Return the file's new text. A replacement takes the place of the old line; any other line goes at the end."""
    changes: dict[Entry, str] = {}
    added = []
    for proposal in chosen:
        old = [entry for entry in proposal.replaces if entry.place == memory.place and entry not in changes]
        changes |= dict.fromkeys(old, "")
        if proposal.place == memory.place and old and sum(e.line == old[0].line for e in memory.entries) == 1:
            changes[old[0]] = proposal.text
        elif proposal.place == memory.place and proposal.text:
            added.append(proposal.text)
    return appended(rewritten(memory.document.text or memory.place.opening, changes), added)


def is_read(memory: Memory, text: str, line: str) -> bool:
    """Return whether the app would read all of `line` once the file holds `text`."""
    return memory.place.cut is None or memory.size_of(text[: text.rindex(line) + len(line)]) <= memory.place.cut


def _addressees(store: Store, env: Environment, assistants: list[Assistant], rule: Item) -> list[_Addressee]:
    """Return the agents that were told the rule, the latest first."""
    found: dict[Assistant, _Addressee] = {}
    sayings: list[Exchange | None] = [*reversed(rule.said)]
    for said in sayings or [None]:
        session = sessions.named(store, said.session) if said and said.session else None
        assistant = assistant_of(env, assistants, session)
        # An app that is not here gets a stand-in only if no other was told since.
        if assistant and (not found or (session and session.source == assistant.name)):
            project_files = assistant.project_files(env, session.cwd) if session and session.project else []
            found.setdefault(assistant, _Addressee(assistant, said, session, project_files))
    return list(found.values())


def _place_for(env: Environment, rule: Item, addressee: _Addressee, scope: str | None) -> Place | None:
    assistant, said, session, project_files = addressee
    if (scope or rule.scope) != "workspace":
        return assistant.rules
    if project_files:
        return project_files[0]
    # The home folder is nobody's project.
    is_general = session and said and session.cwd == str(env.user_home) and not rule.has("project")
    fits_user_file = not assistant.host.project_file or is_general or rule.basis != Basis.GUESS
    return assistant.rules if fits_user_file and not scope else None


def _was_promoted(promoted: list[Promotion], addressee: _Addressee, addressees: list[_Addressee]) -> bool:
    """Return whether it was written since it was last said. If it is gone, someone took it out on purpose."""
    others = {str(place.path) for other in addressees if other != addressee for place in other.files}
    said_at = addressee.said.said_at if addressee.said else ""
    return any(said_at <= earlier.promoted_at and earlier.target not in others for earlier in promoted)


def _memory_at(place: Place) -> Memory:
    """Return the memory, or an empty one if it is unreadable: that must not hide every other proposal."""
    try:
        return Memory.read(place)
    except ConvkbError:
        return Memory.empty(place)


def _with_room(proposal: Proposal, memory: Memory) -> Proposal:
    if memory.place.cut is None:
        return proposal
    fits = is_read(memory, text_with(memory, [proposal]), proposal.text)
    return proposal._replace(room=max(0, memory.place.cut - memory.size), fits=fits)


def _offered(store: Store, env: Environment, period: Period) -> Iterator[tuple[Item, str]]:
    """Yield the rules to propose, each with the reason. What was declined is not offered in other words either."""
    unwanted = [line.text for line in declined_imports(store)]
    declined = Index((line, line) for line in unwanted)
    for rule in in_force(store):
        count = rule.occasions
        reasons = (
            tr("你让助手记住", "you asked for it to be remembered") if rule.reason == "asked" else "",
            tr("你定了长期的规矩", "you stated a standing rule") if rule.reason == "standing" else "",
            tr(f"说过 {count} 次", f"said {count} times") if count > 1 else "",
        )
        if rule.said[-1].said_at >= period.stamps[0] and not declined.saying(rule.wording):
            yield rule._replace(wording=as_line(rule.wording)), tr("，", ", ").join(filter(None, reasons))
    unwanted += (rule.wording for rule in items.of_sorts(store, [Sort.RULE], None, [State.DISMISSED]))
    declined = Index((line, line) for line in unwanted)
    for line in promotions.imported(store, period):
        if not declined.saying(line.text):
            rule = Item(line.key, Sort.RULE, "remember", line.text, State.OPEN, Basis.GUESS)
            yield rule, tr(f"从 {line.file_name} 导入", f"imported from {line.file_name}")

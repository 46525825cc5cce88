"""Reading all of an assistant's memory, and saying what in it is wrong, stale or wasted."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from convkb.config.environment import Environment
from convkb.edits import documents
from convkb.errors import ConvkbError
from convkb.hosts.assistants import Assistant, Place, assistant_of, installed
from convkb.judge.comparing import Index, meaning_of, says
from convkb.judge.criteria import Criteria
from convkb.judge.lasting import NOT_LASTING
from convkb.judge.rule_lines import line_in
from convkb.kinds import RULES, STATEMENTS, Basis, Sort, State
from convkb.language import tr
from convkb.memory import line_checks
from convkb.memory.entries import Entry, Memory
from convkb.memory.findings import KINDS, Finding
from convkb.store import items, promotions, sessions, state
from convkb.store.connection import Store
from convkb.store.exchanges import Exchange
from convkb.store.items import Item
from convkb.text.display import one_line, when
from convkb.text.fold import fold
from convkb.text.similarity import likeness
from convkb.text.synonyms import RIVALS
from convkb.text.times import days_between, stamp

_REVIEWED = "memory reviewed"
_QUARTER_DAYS = 90
_WORKSPACES = 100
_DECISIONS = 1000
_ALIKE = 0.8
"""The likeness from which two lines are about one thing. It lies above that of unrelated lines in real memory files."""
_FIELD = re.compile(r"\D{1,20}?:")
# Words of a heading that limit nothing under it.
_GENERAL = re.compile(
    r"规[则矩范]|约定|原则|偏好|习惯|风格|沟通|交流|注意|事项|其[他它]|通用|全局|基本|重要|核心|长期|记忆|补充|工作|个人|关于|信息|教训|方式"
    r"|\b(?:rule|preference|convention|guideline|instruction|style|communication|note|general|other|important|memory)s?\b"
)
# A label, a question, or a quoted example.
_NO_STATEMENT = re.compile(r"[:?][*_ ]*$|(?:^|:)\W*[\"“「].*[\"”」]\W*$|^\*\*[^*]*:[^*]*\*\*$")
_CODE = re.compile(r"`[^`]*`|\[[^]]*\]\([^)]*\)|(?<![\w:~.-])[\w:~.-]*[/\\][!-~]+", re.ASCII)


class Audit(NamedTuple):
    memories: list[Memory]
    findings: list[Finding]
    unreadable: list[str]
    """Why some files were left out."""


def audit(store: Store, env: Environment) -> Audit:
    result = Audit([], [], [])
    seen = set()
    for assistant, loaded in loaded_files(store, env).items():
        memories = []
        for place in loaded:
            try:
                memory = Memory.read(place)
            except ConvkbError as error:
                result.unreadable.append(str(error))
                continue
            # CLAUDE.md is often a link to AGENTS.md.
            if memory.document.data is not None and documents.real(place.path) not in seen:
                seen.add(documents.real(place.path))
                memories.append(memory)
        result.memories.extend(memories)
        result.findings.extend(f for memory in memories for f in line_checks.check(env, assistant, memory))
        result.findings.extend(_between_lines(memories))
    result.findings.extend(_outdated(store, env, result.memories))
    result.findings.sort(key=lambda finding: (KINDS.index(finding.kind), finding.line or 0))
    return result


def overdue_days(store: Store, env: Environment) -> int | None:
    """Return the days since memory was last audited, or None if that is less than a quarter ago."""
    last = state.get(store, _REVIEWED)
    days = int(days_between(last, stamp(env.now))) if last else 0
    return days if days >= _QUARTER_DAYS else None


def overdue_notice(days: int) -> str:
    return tr(
        f"距上次检查助手的记忆已有 {days} 天，超过一个季度了。",
        f"The last review of the assistant's memory was {days} days ago, over a quarter. ",
    )


def review_advice() -> str:
    return tr("请运行 convkb memory audit。", "Run convkb memory audit.")


def note_review(store: Store, env: Environment) -> None:
    with store.transaction():
        state.put(store, _REVIEWED, stamp(env.now))


def loaded_files(store: Store, env: Environment) -> dict[Assistant, list[Place]]:
    """Return the memory files that each agent loads, with those of the projects that it worked in lately."""
    assistants = installed(env)
    files = {assistant: assistant.user_files for assistant in assistants}
    for session in sessions.by_id(store, promotions.latest_per_folder(store, _WORKSPACES)).values():
        if assistant := assistant_of(env, assistants, session):
            files.setdefault(assistant, assistant.user_files).extend(assistant.project_files(env, session.cwd))
    return files


def _between_lines(memories: list[Memory]) -> Iterator[Finding]:
    """Yield the lines that repeat or contradict another."""
    entries = [e for memory in memories for e in memory.entries if e.place.job != "identity" and _is_statement(e)]
    unread = {entry for memory in memories for entry in memory.unread()}
    # Of two that say the same, the one to keep comes first: read, general, and the fuller.
    entries.sort(
        key=lambda e: (
            e in unread,
            e.place.scope != "user",
            e.place.job == "notes",
            len(_limits(e)),
            -len(meaning_of(e.text).words),
        )
    )
    rank = {entry: place for place, entry in enumerate(entries)}
    index = Index((entry.text, entry) for entry in entries)
    repeated: set[Entry] = set()
    for entry in entries:
        earlier = (other for other in index.saying(entry.text) if rank[other] < rank[entry] and other not in repeated)
        same = [other for other in earlier if _repeats(entry, other)]
        if same:
            kept = min(same, key=lambda other: not _are_read_together(other, entry))
            repeated.add(entry)
            can_go = _are_read_together(kept, entry) and not entry.is_numbered
            why = tr("{}已经说过：{}", "{} already says: {}").format(_where(kept, entry), one_line(kept.text, 60))
            yield Finding.on(entry, "duplicate", why, "remove" if can_go else None)
            continue
        for other in index.contradicted_by(entry.text):
            if rank[other] < rank[entry] and _are_read_together(other, entry) and _clashes(entry, other):
                why = tr("{}却说：{}", "but {} says: {}").format(_where(other, entry), one_line(other.text, 60))
                yield Finding.on(entry, "contradiction", why, None)
                break


def _is_statement(entry: Entry) -> bool:
    folded = fold(entry.text)
    has_prose = bool(meaning_of(_CODE.sub(" ", folded)).words)
    return has_prose and not _NO_STATEMENT.search(folded) and not line_checks.is_record(entry)


def _limits(entry: Entry) -> frozenset[str]:
    """Return the words by which a line's headings limit it. Under 前端 and under 后端 the same words are two rules."""
    named = _GENERAL.sub(" ", fold(" ".join(entry.under)))
    letters = re.findall(r"\b[a-z]\b", named, re.ASCII)  # 项目A
    return meaning_of(named).words.union(meaning_of(named).nouns, letters)


def _holds_for(entry: Entry, other: Entry) -> bool:
    return _limits(entry) <= _limits(other) | meaning_of(other.text).words | meaning_of(other.text).nouns


def _repeats(entry: Entry, kept: Entry) -> bool:
    """Return whether `entry` adds nothing to `kept`. Sharing words is not enough: a long line has those of many."""
    if not _holds_for(kept, entry) or _CODE.findall(entry.text) != _CODE.findall(kept.text):
        return False
    return meaning_of(entry.text).nouns <= meaning_of(kept.text).nouns and says(entry.text, kept.text)


def _clashes(entry: Entry, other: Entry) -> bool:
    """Return whether two lines are alike except in what they choose. Other sentences share words by chance."""
    one, two = (m.words.difference(m.choice, *RIVALS) for m in (meaning_of(entry.text), meaning_of(other.text)))
    is_alike = one == two or likeness(meaning_of(entry.text).words, meaning_of(other.text).words) >= _ALIKE
    are_two_fields = len({field[0].strip("* :") for e in (entry, other) if (field := _FIELD.match(fold(e.text)))}) > 1
    return is_alike and not are_two_fields and _holds_for(entry, other) and _holds_for(other, entry)


def _are_read_together(one: Entry, other: Entry) -> bool:
    return one.place.workspace_folder == other.place.workspace_folder or "user" in (one.place.scope, other.place.scope)


def _where(entry: Entry, seen_from: Entry) -> str:
    line = tr(f"第 {entry.line} 行", f"line {entry.line}")
    if entry.place == seen_from.place:
        return line
    are_neighbours = entry.place.path.parent == seen_from.place.path.parent
    return f"{entry.place.path.name if are_neighbours else entry.place.path} {line}"


def _outdated(store: Store, env: Environment, memories: list[Memory]) -> Iterator[Finding]:
    """Yield the lines that the person's last word on their subject contradicts."""
    index = Index((e.text, e) for memory in memories for e in memory.entries if e.place.job != "identity")
    found = items.of_sorts(store, STATEMENTS, None, (State.OPEN, State.DONE), _DECISIONS, RULES) if memories else []
    stated = [item for item in found[::-1] if item.sort == Sort.RULE or _reverses(item)]
    held_in = sessions.by_id(store, {item.said[-1].session_id for item in stated})
    cues = Criteria.of(env).cues
    last_word: dict[Entry, Exchange | None] = {}
    for item in stated:
        said = item.said[-1]
        session = held_in.get(said.session_id)
        line = item.wording if item.sort == Sort.RULE else line_in(said.quote, cues)
        # Only the whole quote names what it takes back; only the line is free of chatter.
        for entry in {*index.contradicted_by(said.quote), *index.contradicted_by(line or "")}:
            folder = entry.place.workspace_folder
            if (session and folder == Path(session.cwd or "")) if folder else _holds_everywhere(item):
                last_word[entry] = said
        for entry in [entry for entry, word in last_word.items() if word and word.key != said.key]:
            if says(line or said.quote, entry.text):
                last_word[entry] = None
    for entry, word in last_word.items():
        # The line that was made from these very words names what they take back.
        if word and entry.text not in word.quote:
            day, quote = when(word.said_at, env.now), one_line(word.quote, 100)
            why = tr(f"你在 {day} 说过「{quote}」", f"on {day} you said “{quote}”")
            yield Finding.on(entry, "outdated", why, "remove")


def _holds_everywhere(item: Item) -> bool:
    if item.sort == Sort.RULE and item.basis != Basis.GUESS:
        return item.scope == "user"
    return item.reason == "asked" or (not item.has("project") and (item.has("standing") or item.kind == "remember"))


def _reverses(item: Item) -> bool:
    return item.has("reversal") and not any(map(item.has, NOT_LASTING))

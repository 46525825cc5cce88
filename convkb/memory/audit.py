"""Reading all of an assistant's memory, and saying what in it is wrong, stale or wasted."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from convkb.config.environment import Environment
from convkb.edits import documents
from convkb.errors import ConvkbError
from convkb.judge.comparing import Index, meaning_of, says
from convkb.judge.criteria import Criteria
from convkb.judge.rule_lines import line_in
from convkb.kinds import RULES
from convkb.language import tr
from convkb.memory import line_checks, places
from convkb.memory.candidates import lasting_statements
from convkb.memory.entries import Entry, Memory
from convkb.memory.findings import KINDS, Finding
from convkb.memory.places import Assistant
from convkb.store import insights, promotions, sessions, state
from convkb.store.connection import Store
from convkb.text.display import one_line, when
from convkb.text.fold import fold
from convkb.text.similarity import coverage
from convkb.text.times import days_between, stamp

_REVIEWED = "memory reviewed"
_QUARTER_DAYS = 90
_WORKSPACES = 100
_DECISIONS = 1000


class Audit(NamedTuple):
    memories: list[Memory]
    findings: list[Finding]
    unreadable: list[str]
    """Why some files were left out."""


def audit(store: Store, env: Environment) -> Audit:
    result = Audit([], [], [])
    seen = set()
    for assistant, loaded in _files(store, env).items():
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
    """Days since the last review, once a quarter has passed."""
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


def _files(store: Store, env: Environment) -> dict[Assistant, list[places.Place]]:
    assistants = places.installed(env)
    files = {assistant: assistant.user_files for assistant in assistants}
    for source, cwd in promotions.working_folders(store, _WORKSPACES):
        assistant = places.assistant_for(assistants, source, cwd)
        if assistant:
            files.setdefault(assistant, assistant.user_files).extend(filter(None, [assistant.workspace(env, cwd)]))
    return files


def _between_lines(memories: list[Memory]) -> Iterator[Finding]:
    entries = [e for memory in memories for e in memory.entries if e.place.job != "identity" and _is_statement(e)]
    unread = {entry for memory in memories for entry in memory.unread()}
    # Of two that say the same, the one to keep comes first: read, general, and the fuller.
    entries.sort(key=lambda e: (e in unread, e.place.scope != "user", -len(meaning_of(e.text).words)))
    rank = {entry: place for place, entry in enumerate(entries)}
    index = Index((entry.text, entry) for entry in entries)
    repeated: set[Entry] = set()
    for entry in entries:
        same = [other for other in index.saying(entry.text) if rank[other] < rank[entry] and other not in repeated]
        if same:
            kept = min(same, key=lambda other: not _are_read_together(other, entry))
            repeated.add(entry)
            why = tr("{}已经说过：{}", "{} already says: {}").format(_where(kept, entry), one_line(kept.text, 60))
            yield Finding.on(entry, "duplicate", why, "remove" if _adds_nothing(entry, kept) else None)
            continue
        for other in index.contradicted_by(entry.text):
            if rank[other] < rank[entry] and _are_read_together(other, entry):
                why = tr("{}却说：{}", "but {} says: {}").format(_where(other, entry), one_line(other.text, 60))
                yield Finding.on(entry, "contradiction", why, None)
                break


def _is_statement(entry: Entry) -> bool:
    """Not a label such as 注意： that leads into a list."""
    return not fold(entry.text).rstrip("* ").endswith(":") and bool(meaning_of(entry.text).words)


def _are_read_together(one: Entry, other: Entry) -> bool:
    return one.place == other.place or "user" in (one.place.scope, other.place.scope)


def _adds_nothing(entry: Entry, kept: Entry) -> bool:
    """Under another heading the same words may be about something else, and a step belongs to its procedure."""
    is_elsewhere = entry.place == kept.place and entry.heading != kept.heading and len(meaning_of(entry.text).words) < 3
    is_covered = coverage(meaning_of(entry.text).words, meaning_of(kept.text).words) >= 0.8
    return is_covered and _are_read_together(kept, entry) and not entry.is_numbered and not is_elsewhere


def _where(entry: Entry, seen_from: Entry) -> str:
    line = tr(f"第 {entry.line} 行", f"line {entry.line}")
    if entry.place == seen_from.place:
        return line
    are_neighbours = entry.place.path.parent == seen_from.place.path.parent
    return f"{entry.place.path.name if are_neighbours else entry.place.path} {line}"


def _outdated(store: Store, env: Environment, memories: list[Memory]) -> Iterator[Finding]:
    """A line is outdated if the person's last word on its subject contradicts it."""
    index = Index((e.text, e) for memory in memories for e in memory.entries if e.place.job != "identity")
    said = lasting_statements(insights.within(store, None, RULES, latest=_DECISIONS)) if memories else []
    said = [i for i in said if i.kind == "remember" or i.has("standing") or i.has("reversal")]
    held_in = sessions.by_id(store, {insight.session_id for insight in said if insight.session_id})
    cues = Criteria.of(env).cues
    last_word: dict[Entry, insights.Insight | None] = {}
    for insight in said:
        session = held_in.get(insight.session_id or 0)
        line = line_in(insight.quote, cues)
        # Only the whole quote names what it takes back; only the line is free of chatter.
        for entry in {*index.contradicted_by(insight.quote), *index.contradicted_by(line or "")}:
            folder = entry.place.workspace_folder
            is_general = not insight.has("project") and (insight.has("standing") or insight.kind == "remember")
            if (session and folder == Path(session.cwd or "")) if folder else is_general:
                last_word[entry] = insight
        for entry in [entry for entry, word in last_word.items() if word and word.message != insight.message]:
            if says(line or insight.quote, entry.text):
                last_word[entry] = None
    for entry, word in last_word.items():
        # The line that was made from these very words names what they take back.
        if word and entry.text not in word.quote:
            why = tr("你在 {} 说过「{}」", "on {} you said “{}”").format(
                when(word.said_at, env.now), one_line(word.quote, 100)
            )
            yield Finding.on(entry, "outdated", why, "remove")

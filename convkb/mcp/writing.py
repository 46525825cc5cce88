"""Tools that write. Only `apply_proposals` reaches beyond convkb's own store and pages."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from convkb.config.environment import Environment
from convkb.errors import BadInput
from convkb.knowledge import marking
from convkb.knowledge.note_input import CRITIQUE_KINDS, note_from
from convkb.knowledge.noting import add_notes, is_known
from convkb.language import tr
from convkb.mcp.reading import Offset, Reach, Result, When, brief_result
from convkb.mcp.replies import page, parts_of
from convkb.memory import promotion, routines
from convkb.pages import reporting
from convkb.pages.critique import write_critique
from convkb.pages.remaking import refresh_judged
from convkb.pages.skill_drafts import draft_skills, write_draft
from convkb.store.connection import Store
from convkb.text.keys import short
from convkb.text.periods import parse_when

_PATIENCE_SECONDS = 2


class Note(BaseModel):
    model_config = ConfigDict(extra="forbid")

    kind: str = Field(
        description="An insight, which needs a quote: pain, blocked, resolved, need, decision, preference, todo, "
        "lesson, idea, reflection, question, thread, money… Or trait; title or summary (of session); next_step, "
        "counter_evidence, void_condition; and only when asked to critique (用认知放大器挖一下) blind_spot, "
        "better_way, mistake."
    )
    text: str = Field("", description="The point, in a sentence.")
    quote: str | None = Field(None, description="Words copied exactly from the cited message or session.")
    message: str | None = None
    session: str | None = None
    about: str | None = Field(None, description="The id of the conclusion that a doubt is about.")
    day: str | None = Field(None, description="YYYY-MM-DD, if it is not about today.")
    details: dict[str, Any] | None = Field(
        None, description='Such as {"due": "2026-08-01"}, or {"receipt": true} on money, which then needs no quote.'
    )


def report(
    store: Store, env: Environment, when: When = "today", offset: Offset = 0, brief: bool = False, project: str = ""
) -> Result:
    """Write the diary of a day, week or range (生成对话纪要). Returns its sessions by score, then its text. With
    brief, returns instead a short work report to send (周报, 日报), of one project if named; review first if it is a
    draft."""
    if brief:
        return brief_result(store, env, parse_when([when], env.now), project, offset)
    if project:
        raise BadInput(tr("project 要和 brief 一起用。", "project goes with brief."))
    made = reporting.report(store, env, parse_when([when], env.now), patience=_PATIENCE_SECONDS)
    sessions = made.facts["sessions"]
    assert isinstance(sessions, list)
    entries = sorted(sessions, key=lambda session: -session["score"])
    entries += ({"text": part} for part in parts_of(made.text))
    about = {"range": made.period.as_json(), "path": made.path and str(made.path), "warnings": made.warnings[:5]}
    return about | {"unreviewed": made.facts["unreviewed"]} | page(entries, offset)


def note(store: Store, env: Environment, notes: Annotated[list[Note], Field(min_length=1, max_length=50)]) -> Result:
    """Record what convkb's rules missed. All are kept or none. An insight is refused unless its quote really stands
    in the cited message or session."""
    added = add_notes(store, env, [note_from(entry.model_dump(), "assistant") for entry in notes])
    result: Result = {"notes": [{"id": each.key, "kind": each.kind, "already_known": is_known(each)} for each in added]}
    if any(each.kind in CRITIQUE_KINDS for each in added):
        written = write_critique(store, env)
        result |= {"page": str(written.path), "notice": written.notice}
    return result


def mark(
    store: Store,
    env: Environment,
    id: str,
    verdict: Literal["accept", "dismiss", "done", "reopen", "kind", "same", "split", "rename", "undo"],
    value: Annotated[
        str, Field(description="The new kind for kind; the other id for same; the new words for rename.")
    ] = "",
) -> Result:
    """Correct an insight, recurring item, proposal or strategy; undo takes that back. Use done for a todo that a
    conversation shows finished. Accept or dismiss a proposal or strategy only when the person says so."""
    decided = marking.mark(store, env, id, verdict, value)
    result: Result = {"id": decided.target, "verdict": decided.verdict, "value": decided.value}
    return result | ({"warnings": notices} if (notices := refresh_judged(store, env)) else {})


def draft_skill(store: Store, env: Environment, what: str = "", offset: Offset = 0) -> Result:
    """Gather the evidence for a skill (把这个做成技能): requests, corrections, files, commands and failures. what is
    the id or name of a routine or conversation; without it, each request that keeps coming back is drafted. Write the
    SKILL.md yourself from this, then run convkb skill install NAME --file SKILL.md. Nothing is installed here."""
    drafts = [write_draft(store, env, routines.named(store, env, what))] if what else draft_skills(store, env)
    texts = ((draft, draft.path.read_text("utf-8-sig", "replace")) for draft in drafts)
    return page([{"name": draft.name, "text": part} for draft, text in texts for part in parts_of(text)], offset)


def apply_proposals(store: Store, env: Environment, ids: list[str], token: str, scope: Reach = None) -> Result:
    """Write proposals to the assistant's memory files. First preview the same ids and scope with proposals, show
    the person the diff and get a yes. Refused if anything changed since that preview."""
    change = promotion.apply(store, env, ids, token, scope)
    return {"files": [file.path for file in change.files], "undo": f"convkb undo {short(change.key)}"}

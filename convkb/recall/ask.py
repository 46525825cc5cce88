"""Answering a question about one's past."""

import re

from convkb.config.environment import Environment
from convkb.language import tr
from convkb.recall.answer import Answer, Finding
from convkb.recall.coverage import stored_dates
from convkb.recall.question import Question, understand
from convkb.recall.subject import terms_in
from convkb.store import entities, sessions
from convkb.store.connection import Store
from convkb.store.search_index import Scope
from convkb.text import keys
from convkb.text.fold import fold

_LONGEST_LIST = 200
_ASKS_WHO = "是谁|是啥|是什么|相关的?事?|有关的?|的事[情儿]?|关于|都?[说提聊]过.{0,3}|^(?:who is|about) |[我跟和?]"


def ask(store: Store, env: Environment, text: str, project: str | None = None) -> Answer:
    question = understand(text, env.now)
    if project is None and question.want != "fact" and question.has_subject:
        question, project = _without_project(store, question)
    related: list[Finding] = []
    if question.has_subject or (question.want == "fact" and question.terms and not question.period):
        conclusion, items = _about_an_entity(store, env, question) if not project else ("", [])
        if not items:
            from convkb.recall.looking_up import looked_up

            conclusion, items, related = looked_up(store, env, question, Scope(project=project))
        if items and question.period:
            conclusion = f"{question.period.label}{tr('：', ': ')}{conclusion}"
    elif question.want != "fact" or question.period:
        from convkb.recall.listing import listed

        conclusion, items = listed(store, env, question, project)
    else:
        items = []
    if not items:
        conclusion = _nothing_found(store, env, question)
    return Answer(text, question.period, conclusion, items[:_LONGEST_LIST], related, max(0, len(items) - _LONGEST_LIST))


def _without_project(store: Store, question: Question) -> tuple[Question, str | None]:
    """经营周报项目里定了什么 asks for a list, narrowed to a project."""
    for name in sorted(sessions.projects(store), key=len, reverse=True):
        named = re.escape(fold(name))
        if fold(name) in question.rest and re.search(
            f"{named} ?(?:那个|这个)?(?:项目|里|project)|project {named}", question.rest
        ):
            own = {term.text for term in terms_in(f"{fold(name)} project")} | {"里"}
            terms = [term for term in question.terms if term.text not in own and term.text not in f"{fold(name)}里"]
            return question._replace(terms=terms), name
    return question, None


def _about_an_entity(store: Store, env: Environment, question: Question) -> tuple[str, list[Finding]]:
    name = re.sub(_ASKS_WHO, "", question.rest).strip() if len(question.rest) < 40 else ""
    for entity in entities.by_keys(store, [keys.entity_key(name)]) if name else ():
        from convkb.recall.timeline import timeline

        found = timeline(store, entity, env.now.date(), question.period)
        count, beside = len(found.findings), tr("、", ", ").join(other.name for other in found.neighbours)
        conclusion = tr(f"有 {count} 段对话提到{entity.name}", f"{count} conversations name {entity.name}")
        conclusion += f" ({keys.short(entity.key)})" + (
            tr(f"，一起出现的有 {beside}", f", along with {beside}") if beside else ""
        )
        return conclusion + tr("。", "."), found.findings
    return "", []


def _nothing_found(store: Store, env: Environment, question: Question) -> str:
    when = tr(f"（{question.period.label}）", f" ({question.period.label})") if question.period else ""
    return tr(f"没找到{when}。", f"Nothing found{when}. ") + stored_dates(store, env.zone)

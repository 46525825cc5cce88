"""Answering a question about one's past."""

import re
from datetime import datetime

from convkb.config.environment import Environment
from convkb.knowledge.findings import Answer, Finding
from convkb.language import tr
from convkb.recall.coverage import stored_dates
from convkb.recall.question import Question, as_a_word, file_asked_for, understand
from convkb.recall.subject import terms_in
from convkb.store import entities, exchanges, search_index, sessions
from convkb.store.connection import Store
from convkb.store.messages import bounds
from convkb.store.search_index import Scope
from convkb.text import keys
from convkb.text.fold import fold

_LONGEST_LIST = 200
_PICKING_UP = ("progress", "in_hand", "close", "automations")
_RUNNING = r"(?:跑|运行|执行|正常|成功)(?:[了过着]?[吗没么]|得[怎咋])|(?:几点|上次)(?:跑|运行|执行)|\brun(?:ning)?$"
_A_TASK = {
    "user": "定时|自动化|自动任务|automat|schedul|cron",
    "assistant": "(?:已|建好|设好)[^,。]{0,12}(?:定时|自动化)|任务已|(?:created|scheduled) ",
}
_ASKS_WHO = "是谁|是啥|是什么|相关的?事?|有关的?|的事[情儿]?|关于|都?[说提聊]过.{0,3}|^(?:who is|about) |[我跟和?]"


def ask(store: Store, env: Environment, text: str, project: str | None = None) -> Answer:
    question = understand(text, env.now)
    has_subject = _has_subject(store, question)
    if project is None and question.want != "fact" and has_subject:
        question, project = _without_project(store, question, env.now)
        has_subject = project is None or _has_subject(store, question)
    # 十月涨了多少粉 has no distinctive word, and yet does not ask what happened in October.
    is_pointed = not question.period or re.search("多少|几[个多]|谁|how m", question.rest)
    conclusion, items = _picking_up(store, env, question, project, has_subject)
    if items:
        answer = Answer(question.text, question.period, conclusion, items, [])
    elif has_subject or (question.want == "fact" and question.terms and is_pointed):
        answer = _about_a_subject(store, env, question, project)
    else:
        answer = _without_a_subject(store, env, question, project)
    if not answer.items and (word := as_a_word(question)):
        answer = _about_a_subject(store, env, word, project)
    if not answer.items and question.want == "automations":
        # A task may have been set up in a conversation, and have left no runs among the transcripts.
        answer = _about_a_subject(store, env, question._replace(terms=terms_in(question.rest)), project)
        # A reply may use the word for anything, so it counts only if it says that a task was set up.
        own = [i for i in answer.items if any(re.search(_A_TASK[q.role], fold(q.text)) for q in i.quotes)]
        answer = answer._replace(conclusion=_no_runs() + tr("你提到过这些。", "You spoke of these."), items=own)
    if not answer.items:
        answer = answer._replace(conclusion=_nothing_found(store, env, question, answer.conclusion))
    left_out, unreviewed = max(0, len(answer.items) - _LONGEST_LIST), exchanges.unreviewed(store, question.period)
    return answer._replace(items=answer.items[:_LONGEST_LIST], left_out=left_out, unreviewed=unreviewed)


def _picking_up(
    store: Store, env: Environment, question: Question, project: str | None, has_subject: bool
) -> tuple[str, list[Finding]]:
    """Return the answer from cards, files or scheduled tasks, if the question is about those and there are any."""
    file, may_name_a_task = file_asked_for(question), re.search(_RUNNING, question.rest)
    if question.want not in (*_PICKING_UP, "status") and not file and not may_name_a_task:
        return "", []
    from convkb.recall import overview, resuming

    scope = Scope(*bounds(None if question.is_period_vague else question.period), project)
    if file:
        return resuming.files_on(store, env, scope, *file)
    if question.want == "close":
        return overview.close_of_day(store, question.period, env.now)
    if question.want == "in_hand" and not has_subject:
        return overview.in_hand(store, project, env.now)
    if question.want in ("progress", "in_hand"):
        return resuming.progress(store, question.terms if has_subject else [], scope, env.now)
    if question.want == "status" and not may_name_a_task:
        is_work = not question.period and resuming.names_work(store, question.terms)
        return resuming.progress(store, question.terms, scope, env.now) if is_work else ("", [])
    return overview.scheduled(store, question, env.now)


def _about_a_subject(store: Store, env: Environment, question: Question, project: str | None) -> Answer:
    """Look the subject up. If nothing is found, the conclusion says which words are missing."""
    conclusion, items = _about_an_entity(store, env, question) if not project else ("", [])
    related = []
    if not items:
        from convkb.recall import looking_up
        from convkb.recall.retrieval import Retrieval

        found = Retrieval(store, env, question, Scope(project=project))
        conclusion, items = looking_up.looked_up(found, env.now)
        related = looking_up.leads(found, items)
        conclusion = conclusion if items else looking_up.why_not(found)
    if items and question.period:
        conclusion = f"{question.period.label}{tr('：', ': ')}{conclusion}"
    return Answer(question.text, question.period, conclusion, items, related)


def _without_a_subject(store: Store, env: Environment, question: Question, project: str | None) -> Answer:
    conclusion, items = "", list[Finding]()
    if question.want not in _PICKING_UP and (question.want != "fact" or question.period):
        from convkb.recall.listing import listed

        conclusion, items = listed(store, env, question, project)
    days = next((term.text for term in question.terms if term.names_a_time), "")
    if days and not question.period and question.want in ("did", "stuck"):
        unread = tr("不知道“{}”是哪几天，可以写出日期再问。", "It is not known which days “{}” means; give the dates. ")
        conclusion = unread.format(days) + conclusion
    return Answer(question.text, question.period, conclusion if items else "", items, [])


def _has_subject(store: Store, question: Question) -> bool:
    """Two characters that the dictionary lacks, such as 年会, are a subject if the person has used them together."""
    guessed = (term for term in question.terms if term.is_guessed)
    return question.has_subject or any(search_index.latest(store, term.query, Scope(), 1) for term in guessed)


def _without_project(store: Store, question: Question, now: datetime) -> tuple[Question, str | None]:
    """Return the question and the project that narrows it, as 律所 does in 律所项目有啥问题."""
    called = re.search(r"(\w{2,20}?) ?(?:那个|这个)?(?:项目|project)", question.rest)
    for name in sorted(sessions.projects(store), key=len, reverse=True):
        folded = fold(name)
        said = folded if folded in question.rest else called[1] if called and called[1] in folded else ""
        if len(said) < 2:
            continue
        without = re.sub(
            f"(?:project )?{re.escape(said)} ?(?:那个|这个)?(?:项目|project)?里?面?", " ", fold(question.text)
        )
        narrowed = understand(without, now)._replace(text=question.text)
        # A project called 周报 is not meant by every question about 周报.
        is_all = (len(said) > 3 or question.want == "progress") and not _has_subject(store, narrowed)
        if called or is_all or f"{said}里" in question.rest:
            return narrowed, name
    return question, None


def _about_an_entity(store: Store, env: Environment, question: Question) -> tuple[str, list[Finding]]:
    name = re.sub(_ASKS_WHO, "", question.rest).strip() if len(question.rest) < 40 else ""
    for entity in entities.by_keys(store, [keys.entity_key(name)]) if name else ():
        from convkb.recall.timeline import timeline

        found = timeline(store, entity, env.now, question.period)
        count, beside = len(found.findings), tr("、", ", ").join(other.name for other in found.neighbours)
        conclusion = tr(f"有 {count} 段对话提到{entity.name}", f"{count} conversations name {entity.name}")
        conclusion += f" ({keys.short(entity.key)})" + (
            tr(f"，一起出现的有 {beside}", f", along with {beside}") if beside else ""
        )
        return conclusion + tr("。", "."), found.findings
    return "", []


def _no_runs() -> str:
    return tr("最近三个月没看到定时任务的运行记录。", "No run of a scheduled task was seen in three months. ")


def _nothing_found(store: Store, env: Environment, question: Question, reason: str) -> str:
    when = tr(f"（{question.period.label}）", f" ({question.period.label})") if question.period else ""
    if question.want == "automations":
        reason = _no_runs()
    if question.want in ("todos", "in_hand") and not question.has_subject:
        return tr(f"没找到还没办的事{when}。", f"Found nothing left to do{when}. ") + stored_dates(store, env.zone)
    return tr(f"没找到{when}。", f"Nothing found{when}. ") + reason + stored_dates(store, env.zone)

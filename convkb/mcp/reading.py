"""Tools that only read. Their docstrings and signatures are what the model sees."""

from collections.abc import Iterator, Mapping
from typing import Annotated, Literal

from pydantic import Field

from convkb.assistant.context_pack import context_pack, reminder
from convkb.config.environment import Environment
from convkb.errors import BadInput
from convkb.knowledge.recurring import DEFAULT_DAYS
from convkb.knowledge.troubles import returning
from convkb.language import tr
from convkb.mcp.replies import PAGE_CHARACTERS, page, parts_of
from convkb.memory import promotion
from convkb.memory import proposals as proposing
from convkb.pages.brief import brief
from convkb.recall import ask as asking
from convkb.recall import search as searching
from convkb.recall import show as showing
from convkb.recall.question import period_of_brief
from convkb.recall.show import Shown
from convkb.store import exchanges
from convkb.store.connection import Store
from convkb.store.search_index import Scope
from convkb.text.display import one_line
from convkb.text.periods import parse_when
from convkb.text.times import Period

Offset = Annotated[int, Field(ge=0, le=100_000, description="The next_offset of the page before.")]
When = Annotated[str, Field(description="today, yesterday, week, 2026-07-10, two dates, or a phrase such as 上周.")]
Reach = Annotated[
    Literal["user", "workspace"] | None, Field(description="Only to override: all projects, or just its workspace.")
]
Result = dict[str, object]
_HITS_A_PAGE = 15


def ask(store: Store, env: Environment, question: str, project: str = "", offset: Offset = 0) -> Result:
    """Answer a question about the person's past conversations with their own words: 上周卡在哪, 还有啥待办, how was
    X fixed, X 做到哪了, 我手上有哪些事, 方案最新版在哪, 自动化正常吗, 准备结束工作. Pass it as they put it, time phrase
    included. Empty items means nothing was found."""
    if period := period_of_brief(question, env.now):
        return brief_result(store, env, period, project, offset)
    answer = asking.ask(store, env, question, project or None).without_vague()
    result: Result = {"conclusion": answer.conclusion, "range": answer.period and answer.period.as_json()}
    result["unreviewed"] = answer.unreviewed
    if not answer.items and answer.related:
        result["leads_not_answers"] = page([lead.quotes[0]._asdict() for lead in answer.related], 0)["items"]
    return result | page([item.as_json() for item in answer.items], offset) | {"left_out": answer.left_out}


def search(
    store: Store,
    env: Environment,
    words: str,
    when: When = "",
    project: str = "",
    role: Literal["user", "assistant", "tool"] | None = None,
    offset: Offset = 0,
) -> Result:
    """Find messages that contain all of these space-separated words, literally. For a question use ask."""
    start, end = parse_when([when], env.now).stamps if when else Scope()[:2]
    found = searching.search(store, words, Scope(start, end, project or None, None, role), _HITS_A_PAGE, offset)
    return page([hit._replace(marks=[])._asdict() for hit in found.items], offset, found.has_more, first=offset)


def show(
    store: Store,
    env: Environment,
    id: str,
    context: Annotated[int, Field(ge=0, le=50, description="Messages on either side.")] = 3,
    when: When = "",
    offset: Offset = 0,
) -> Result:
    """Read a whole session, or a message, insight or recurring item in its context. id is any id that another tool
    gave, or the name of a person, project or tool. when narrows a long session to a period. A long message comes
    in several parts."""
    shown = showing.show(store, env, id, context, parse_when([when], env.now) if when else None)
    about = {"type": shown.type, "id": shown.id, "title": one_line(shown.title, 1000), "focus": shown.focus}
    return about | {"session": shown.session and shown.session.session} | page(list(_entries(shown)), offset)


def recurring(store: Store, env: Environment, when: When = "", offset: Offset = 0) -> Result:
    """Pains, needs and topics that came up on several occasions, most pressing first (检测重复痛点). The last 30
    days by default. show gives an item's quotes."""
    period = parse_when([when], env.now) if when else Period.last_days(DEFAULT_DAYS, env.now)
    found = returning(store, period, env.now)
    about = {"range": period.as_json(), "unreviewed": exchanges.unreviewed(store, period)}
    return about | page([entry.as_json() for entry in found], offset)


def context(
    store: Store, env: Environment, depth: Literal["quick", "standard", "deep"] = "standard", about: str = ""
) -> Result:
    """Background for the start of a conversation: the person's rules, strategies, habits, open problems and todos.
    With about, their words: for 继续做 X where that work stands, and for a problem what fixed it before."""
    if about:
        text, found = reminder(store, env, about)
        return page([found.as_json()] if found else [{"card": text}] if text else [], 0)
    pack = context_pack(store, env, depth)
    return {"sections": {section.heading: section.lines for section in pack.sections}, "left_out": pack.left_out}


def proposals(
    store: Store, env: Environment, ids: list[str] | None = None, scope: Reach = None, offset: Offset = 0
) -> Result:
    """List lines worth adding to the assistant's memory (晋升高价值洞察到记忆). With ids, preview those: the result
    has the diff to show the person, and the token that apply_proposals needs. Nothing is written."""
    if not ids:
        return page([proposal.as_json() for proposal in proposing.proposals(store, env, scope)], offset)
    preview = promotion.preview(store, env, ids, scope)
    if len(preview.diff) > PAGE_CHARACTERS:  # a token must never stand for more than was shown
        raise BadInput(tr("改动太长，一次显示不完。请少选几条。", "The diff is too long to show. Choose fewer."))
    chosen = [proposal.id for proposal in preview.proposals]
    return {"ids": chosen, "diff": preview.diff, "warnings": preview.warnings, "token": preview.token}


def brief_result(store: Store, env: Environment, period: Period, project: str, offset: int) -> Result:
    made = brief(store, env, period, project or None)
    about = {"conclusion": made.text, "range": period.as_json(), "draft": made.is_draft, "unreviewed": made.unreviewed}
    return about | page([line.as_json() for line in made.lines], offset) | {"left_out": len(made.left_out)}


def _entries(shown: Shown) -> Iterator[Mapping[str, object]]:
    for message in shown.messages:
        parts = parts_of(message.text)
        for number, part in enumerate(parts, 1):
            place = f"{number}/{len(parts)}" if len(parts) > 1 else None
            origin = None if message.origin == "typed" else message.origin
            yield {**message.as_json(), "session": None, "origin": origin, "text": part, "part": place}
    yield from ({"insight": insight.as_json()} for insight in shown.insights)
    yield from ({"finding": finding.as_json()} for finding in shown.findings)
    yield from ({"named_along": entity.name} for entity in shown.neighbours)

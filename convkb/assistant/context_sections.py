"""What could go into the context pack: each section's lines, best first."""

import re
from collections.abc import Iterable, Iterator
from datetime import date
from typing import NamedTuple

from convkb.config.environment import Environment
from convkb.judge.criteria import Criteria
from convkb.judge.instructions import looks_ahead
from convkb.judge.rule_lines import line_in, without_opener
from convkb.kinds import RULES
from convkb.knowledge import problems, statements, strategies
from convkb.language import tr
from convkb.mining import sayings
from convkb.plans import progress
from convkb.profile.portrait import CONFIDENT, profile
from convkb.profile.traits import Trait
from convkb.store import insights, notes, promotions
from convkb.store.connection import Store
from convkb.store.insights import Insight
from convkb.text.display import one_line
from convkb.text.keys import short
from convkb.text.secrets import MASK
from convkb.text.times import Period, local

_PAIN_DAYS, _TODO_DAYS, _THREAD_DAYS, _NEXT_STEP_DAYS, _DECISION_DAYS = 14, 60, 30, 3, 30
_INSIGHTS_READ = 300
_INWARD = ("lesson", "reflection", "emotion", "growth")
_TALLY = re.compile(r" ?[（(][^（(]*\d[^（(]*[）)]$")
# Half a rule can mean the opposite of the whole, so a long one is rather left out.
_NEVER_CUT, _WHOLE = ("rules", "strategies", "plans"), 400


class Line(NamedTuple):
    id: str | None
    text: str
    remark: str = ""


class Section(NamedTuple):
    name: str
    heading: str
    lines: list[str]


def inert(text: str, limit: int) -> str:
    """One line that can neither close the wrapper nor open a tag of the host's."""
    return one_line(text, limit).replace("<", "‹").replace(">", "›")


def day_label(env: Environment, stamped: str) -> str:
    day = local(stamped, env.zone).date()
    if day.year != env.now.year:
        return day.isoformat()
    return tr(f"{day.month}月{day.day}日", f"{day.day} {day:%B}")


def sections(store: Store, env: Environment, length: int) -> list[Section]:
    every_strategy = {change.strategy.id: change.strategy for change in strategies.history(store)}.values()
    active = [strategy for strategy in strategies.current(store) if strategy.status == "active"]
    # What waits for approval, or was turned down, must not slip in under another heading.
    told = {insight.key for s in every_strategy if s.status != "retired" for insight in s.evidence}
    rules = list(_rules(store, env, told))
    traits = [t for t in profile(store, env) if t.confidence >= CONFIDENT and t.id not in told]
    traits.sort(key=lambda trait: trait.aspect not in ("observed", "preference", "speaking"))
    offered = (
        ("rules", tr("定下的规矩", "Rules"), rules),
        ("strategies", tr("反复纠正过的做法", "Strategies"), [Line(None, s.text) for s in active]),
        ("pains", tr("没解决的问题", "Open problems"), list(_pains(store, env))),
        ("todos", tr("待办", "Todos"), list(_todos(store, env))),
        ("threads", tr("想接着聊的", "Threads to pick up"), list(_threads(store, env))),
        ("decisions", tr("最近的决定", "Recent decisions"), list(_decisions(store, env, told))),
        ("plans", tr("进行中的计划", "Plans"), [Line(None, line) for line in progress.context_lines(store, env)]),
        ("profile", tr("关于用户", "About the user"), [Line(None, _about(trait)) for trait in traits]),
    )
    return [
        Section(
            name, heading, list(dict.fromkeys(_shown(line, _WHOLE if name in _NEVER_CUT else length) for line in lines))
        )
        for name, heading, lines in offered
    ]


def _about(trait: Trait) -> str:
    if trait.aspect == "interest":
        return tr("常聊：", "Often: ") + trait.text
    # How a habit was counted is for its owner to check; an assistant has no use for it.
    return without_opener(trait.text) if trait.id else _TALLY.sub("", trait.text)


def _shown(line: Line, length: int) -> str:
    remark = tr("（{}）", " ({})").format(inert(line.remark, 60)) if line.remark else ""
    return inert(line.text, length) + remark + (f" [{short(line.id)}]" if line.id else "")


def _rules(store: Store, env: Environment, told: set[str]) -> Iterator[Line]:
    """What the person put into memory, then what they said should hold. Adds their keys to `told`."""
    for promotion in reversed(promotions.within(store, None)):
        source = insights.by_key(store, promotion.insight_key or "")
        if source and (source.status == "dismissed" or sayings.reversed_at(store, source)):
            continue
        told.update(insight.key for insight in (insights.occurrences(store, source) if source else ()))
        project = source.project if source and promotion.scope == "workspace" else None
        yield Line(None, promotion.text, tr(f"只限 {project}", f"only in {project}") if project else "")
    wishes = insights.within(store, None, RULES, latest=_INSIGHTS_READ * 2)
    beside = insights.of_messages(store, (wish.message_id for wish in wishes if wish.message_id))
    # 帮我记一下 with an errand or an amount lays down no rule.
    passing = {insight.message for insight in beside if insight.kind in ("todo", "money")}
    standing = (
        i
        for i in wishes
        if (i.has("standing") and (i.kind != "decision" or looks_ahead(i.quote)))
        or (i.kind != "decision" and i.origin == "person")
        or (i.kind == "remember" and i.message not in passing)
    )
    cues = Criteria.of(env).cues
    for latest in _untold(store, standing, told):
        line = None if latest.origin == "person" else line_in(latest.quote, cues)
        where = tr(f"只限 {latest.project}", f"only in {latest.project}")
        yield Line(None, line or _words_of(latest), where if latest.project and latest.has("project") else "")


def _decisions(store: Store, env: Environment, told: set[str]) -> Iterator[Line]:
    found = insights.within(store, Period.last_days(_DECISION_DAYS, env.now), ["decision"], latest=_INSIGHTS_READ)
    beside = insights.of_messages(store, (decision.message_id for decision in found if decision.message_id))
    inward = {
        (i.message, i.quote): i.confidence for i in sorted(beside, key=lambda i: i.confidence) if i.kind in _INWARD
    }
    # 不是孩子笨，是我太急 is worded like a choice, but is a thought about oneself.
    found = [i for i in found if i.confidence > inward.get((i.message, i.quote), 0)]
    for latest in _untold(store, found, told):
        remark = tr("，", ", ").join(filter(None, (latest.project, day_label(env, latest.said_at))))
        yield Line(None, _words_of(latest), remark)


def _untold(store: Store, found: Iterable[Insight], told: set[str]) -> Iterator[Insight]:
    """The latest saying of each thing that still stands, those said most often first."""
    groups = sayings.standing_groups(store, (i for i in found if sayings.is_lasting(i) and MASK not in i.quote))
    for group in sorted(groups, key=lambda group: (sayings.occasions(group), group[-1].said_at), reverse=True):
        keys = {insight.key for insight in group}
        if told.isdisjoint(keys) and group[-1].status == "open":
            yield group[-1]
        told.update(keys)


def _pains(store: Store, env: Environment) -> Iterator[Line]:
    for problem in problems.in_period(store, Period.last_days(_PAIN_DAYS, env.now), env.zone):
        if problem.status == "open":
            latest = problem.quotes[-1]
            said = without_opener(latest.text)
            text = said if problem.title in latest.text else f"{problem.title}{tr('：', ': ')}{said}"
            yield Line(problem.id, text, problem.remark or day_label(env, latest.sent_at))


def _todos(store: Store, env: Environment) -> Iterator[Line]:
    for note in notes.within(store, Period.last_days(_NEXT_STEP_DAYS, env.now), ["next_step"])[-1:]:
        yield Line(None, tr("下一步：", "Next step: ") + note.text, day_label(env, note.about_at))
    today, since = env.now.date(), Period.last_days(_TODO_DAYS, env.now).stamps[0]
    found = insights.within(store, None, ["todo"], statuses=["open"], latest=_INSIGHTS_READ)
    live = (i for i in found if _is_fit(i) and (i.said_at >= since or (i.due or "") >= since[:10]))

    def nearness(group: list[Insight]) -> int:
        """One with no date ranks like one that is a week away."""
        return abs((date.fromisoformat(group[-1].due) - today).days) if group[-1].due else 7

    for group in sorted(statements.merged(live), key=nearness):
        remark = tr("，", ", ").join(statements.remarks(group, today)) or day_label(env, group[-1].said_at)
        yield Line(group[-1].key, _words_of(group[-1]), remark)


def _threads(store: Store, env: Environment) -> Iterator[Line]:
    found = insights.within(store, Period.last_days(_THREAD_DAYS, env.now), ["thread"], statuses=["open"])
    for group in statements.merged(filter(_is_fit, found)):
        yield Line(group[-1].key, _words_of(group[-1]), day_label(env, group[-1].said_at))


def _is_fit(insight: Insight) -> bool:
    return not any(map(insight.has, ("pasted", "group", "unrecorded")))


def _words_of(insight: Insight) -> str:
    subject = tr("（说的是：{}）", " (about: {})").format(insight.subject) if insight.subject else ""
    return without_opener(insight.quote) + subject

"""What could go into the context pack: each section's lines, best first."""

import re
from collections.abc import Iterator
from datetime import date
from typing import NamedTuple

from convkb.config.environment import Environment
from convkb.judge.lasting import is_lasting
from convkb.judge.rule_lines import without_opener
from convkb.kinds import Basis, Status, status_label
from convkb.knowledge import rules, statements, strategies, troubles
from convkb.language import tr
from convkb.plans import progress
from convkb.profile.portrait import CONFIDENT, profile
from convkb.profile.traits import Trait
from convkb.store import insights, notes, promotions
from convkb.store.connection import Store
from convkb.store.insights import Insight
from convkb.text.display import day_label, in_quotes, one_line
from convkb.text.keys import short
from convkb.text.secrets import MASK
from convkb.text.times import Period, local

_PAIN_DAYS, _TODO_DAYS, _THREAD_DAYS, _NEXT_STEP_DAYS, _DECISION_DAYS = 14, 60, 30, 3, 30
_INSIGHTS_READ = 300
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


def day_of(env: Environment, stamped: str) -> str:
    return day_label(local(stamped, env.zone).date(), env.now.date())


def sections(store: Store, env: Environment, length: int) -> list[Section]:
    every_strategy = {change.strategy.id: change.strategy for change in strategies.history(store)}.values()
    active = [strategy for strategy in strategies.current(store) if strategy.status == "active"]
    # What waits for approval, or was turned down, must not slip in under another heading.
    told = {insight.rule for s in every_strategy if s.status != "retired" for insight in s.evidence}
    # Preferences are rules, and come under that heading once they are checked.
    traits = [t for t in profile(store, env) if t.confidence >= CONFIDENT and t.aspect != "preference"]
    traits.sort(key=lambda trait: trait.aspect not in ("observed", "speaking"))
    offered = (
        ("rules", tr("定下的规矩", "Rules"), list(_rules(store, env, told))),
        ("strategies", tr("反复纠正过的做法", "Strategies"), [Line(None, s.text) for s in active]),
        ("pains", tr("没解决的问题", "Open problems"), list(_pains(store, env))),
        ("todos", tr("待办", "Todos"), list(_todos(store, env))),
        ("threads", tr("想接着聊的", "Threads to pick up"), list(_threads(store, env))),
        ("decisions", tr("最近的决定", "Recent decisions"), list(_decisions(store, env))),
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


def _rules(store: Store, env: Environment, told: set[str | None]) -> Iterator[Line]:
    """What the person put into memory, then the checked rules: in turn the most repeated and the newest."""
    for promotion in reversed(promotions.within(store, None)):
        source = insights.by_key(store, promotion.insight_key or "")
        if not source or source.status not in ("dismissed", "superseded"):
            told.update([promotion.proposal, *filter(None, [source and source.rule])])
            yield Line(
                None, promotion.text, _only_in(source.project if source and promotion.scope == "workspace" else None)
            )
    newest = rules.checked(store)
    repeated = sorted(newest, key=lambda rule: -len(rules.occasions(rule, env.zone)))
    for rule in {rule.key: rule for pair in zip(repeated, newest, strict=True) for rule in pair}.values():
        if rule.key not in told and MASK not in rule.line:
            yield Line(None, rule.line, _only_in(rule.project))


def _only_in(project: str | None) -> str:
    return tr(f"只限 {project}", f"only in {project}") if project else ""


def _decisions(store: Store, env: Environment) -> Iterator[Line]:
    found = insights.within(store, Period.last_days(_DECISION_DAYS, env.now), ["decision"], latest=_INSIGHTS_READ)
    checked = (i for i in found if i.basis != Basis.GUESS and is_lasting(i) and not i.rule and MASK not in i.quote)
    for *_, latest in statements.merged(checked):
        if latest.status == "open":
            remark = tr("，", ", ").join(filter(None, (latest.project, day_of(env, latest.said_at))))
            yield Line(None, _words_of(latest), remark)


def _remark(env: Environment, said_at: str, basis: str, *remarks: str) -> str:
    """A guess is only a dated quote, and says so."""
    parts = [*filter(None, remarks)]
    if basis == Basis.GUESS:
        parts = [day_of(env, said_at), *parts, tr("未核对", "unchecked")]
    return tr("，", ", ").join(parts) or day_of(env, said_at)


def _pains(store: Store, env: Environment) -> Iterator[Line]:
    for problem in troubles.in_period(store, Period.last_days(_PAIN_DAYS, env.now), env.now):
        if problem.is_open:
            latest = problem.quotes[-1]
            text = _quoted(problem.title) if problem.basis == Basis.GUESS else problem.title
            ending = status_label("pain", problem.status) if problem.status == Status.UNKNOWN else ""
            yield Line(problem.id, text, _remark(env, latest.sent_at, problem.basis, problem.remark, ending))


def _todos(store: Store, env: Environment) -> Iterator[Line]:
    for note in notes.within(store, Period.last_days(_NEXT_STEP_DAYS, env.now), ["next_step"])[-1:]:
        yield Line(None, tr("下一步：", "Next step: ") + note.text, day_of(env, note.about_at))
    today, since = env.now.date(), Period.last_days(_TODO_DAYS, env.now).stamps[0]
    found = insights.within(store, None, ["todo"], statuses=["open"], latest=_INSIGHTS_READ)
    live = (i for i in found if _is_own(i) and (i.said_at >= since or (i.due or "") >= since[:10]))

    def nearness(group: list[Insight]) -> int:
        """One with no date ranks like one that is a week away."""
        return abs((date.fromisoformat(group[-1].due) - today).days) if group[-1].due else 7

    for group in sorted(statements.merged(live), key=nearness):
        remark = _remark(env, group[-1].said_at, group[-1].basis, *statements.remarks(group, today))
        yield Line(group[-1].key, _words_of(group[-1]), remark)


def _threads(store: Store, env: Environment) -> Iterator[Line]:
    found = insights.within(store, Period.last_days(_THREAD_DAYS, env.now), ["thread"], statuses=["open"])
    for group in statements.merged(filter(_is_own, found)):
        yield Line(group[-1].key, _words_of(group[-1]), _remark(env, group[-1].said_at, group[-1].basis))


def _is_own(insight: Insight) -> bool:
    return not any(map(insight.has, ("pasted", "group", "unrecorded")))


def _quoted(words: str) -> str:
    return in_quotes(without_opener(words))


def _words_of(insight: Insight) -> str:
    if insight.origin == "review":
        return insight.subject or insight.quote
    subject = tr("（说的是：{}）", " (about: {})").format(insight.subject) if insight.subject else ""
    return (_quoted if insight.basis == Basis.GUESS else without_opener)(insight.quote) + subject

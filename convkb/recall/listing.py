"""Answers to questions with no subject, such as 上周卡在哪: the whole list of what is wanted."""

import re
from collections import Counter

from convkb.config.environment import Environment
from convkb.kinds import RULES, Status, status_label
from convkb.knowledge import rules, statements, troubles
from convkb.knowledge.findings import Finding
from convkb.language import tr
from convkb.recall.question import Question
from convkb.store import insights, matters, sessions
from convkb.store.connection import Store
from convkb.store.insights import Insight
from convkb.text.display import one_line
from convkb.text.times import Period

KINDS_WANTED = {
    "decided": RULES,
    "reversed": RULES,
    "todos": ("todo",),
    "status": ("todo",),
    "likes": ("preference",),
    "learned": ("lesson", "reflection", "growth"),
    "disagreed": ("disagreement",),
    "remembered": ("remember",),
    "ideas": ("idea", "spark"),
    "threads": ("thread",),
    "questions": ("question",),
    "stalled": ("decision", "intent"),
}
RECENT_DAYS = 30
_LATEST_READ = 500


def listed(store: Store, env: Environment, question: Question, project: str | None) -> tuple[str, list[Finding]]:
    """The conclusion and the findings."""
    want, period = question.want, question.period
    allowed = sessions.in_project(store, project) if project else None

    def narrowed(found: list[Finding]) -> list[Finding]:
        return found if allowed is None else [finding for finding in found if not allowed.isdisjoint(finding.sessions)]

    recent = period or Period.last_days(RECENT_DAYS, env.now)
    when = _opening(period) or tr(f"最近 {RECENT_DAYS} 天", f"Last {RECENT_DAYS} days")
    if want in ("did", "fact", "status") or (want == "often" and re.search("[聊问]|talk|chat", question.rest)):
        from convkb.recall.activity import done_in

        found = narrowed(done_in(store, period or Period.last_days(7, env.now)))
        when, count = _opening(period) or tr("最近 7 天", "Last 7 days"), len({s for f in found for s in f.sessions})
        return tr(f"{when}有 {count} 段对话。", f"{when}: {count} conversations."), found
    if want == "repeated":
        found = narrowed(rules.repeated(store, period, env.now))
        return _counted(want, len(found), period), found
    if want == "rules":
        found = narrowed([rules.finding(store, rule, env.now) for rule in rules.in_force(store, period)])
        return _counted(want, len(found), period), found
    if want in KINDS_WANTED:
        only_due = bool(re.search("到期|截止|deadline|ddl|due", question.rest))
        found = narrowed(_statements(store, env, want, period, only_due))
        return _counted(want, len(found), period), found
    found = narrowed(_problems(store, env, want, recent))
    if want == "open" and not re.search("问题|毛病|problem|issue", question.rest):
        found += narrowed(_statements(store, env, "todos", period))
        return tr(f"{when}还有 {len(found)} 件事没了结。", f"{when}: {len(found)} things are still open."), found
    counts = Counter(problem.status for problem in found)
    states = tr("，", ", ").join(f"{counts[s]} {tr('个', '')}{status_label('pain', s)}" for s in Status if counts[s])
    conclusion = tr(f"{when}遇到 {len(found)} 个问题：{states}。", f"{when}: {len(found)} problems; {states}.")
    if found and found[0].frequency > 1:
        title = one_line(found[0].title, 30)
        conclusion += tr(f"最磨人的是“{title}”。", f" The one that kept coming back: “{title}”.")
    return conclusion, found


def _opening(period: Period | None) -> str:
    return tr(f"{period.label} ", period.label) if period else ""


def _problems(store: Store, env: Environment, want: str, period: Period) -> list[Finding]:
    found = troubles.in_period(store, period, env.now)
    if want in ("recurring", "often"):
        return [problem for problem in found if problem.frequency > 1]
    return [problem for problem in found if want not in ("open", "fixed") or problem.is_open == (want == "open")]


def _statements(
    store: Store, env: Environment, want: str, period: Period | None, only_due: bool = False
) -> list[Finding]:
    if want == "todos":
        groups = _todos(store, period, only_due)
    else:
        found = insights.within(store, period, KINDS_WANTED[want], latest=_LATEST_READ)
        groups = statements.merged(i for i in found if _belongs(i, want, period))
    if want == "stalled":
        groups = _stalled(store, groups)
    findings = [statements.finding(store, group, env.now.date()) for group in groups]
    return [finding for finding in findings if finding.replaced] if want == "reversed" else findings


def _belongs(insight: Insight, want: str, period: Period | None) -> bool:
    if insight.status == "superseded" and not period:
        return False  # shown under what replaced it
    if want == "reversed":
        return insight.has("reversal") or insight.kind == "decision"
    if want == "decided" and insight.kind == "remember":
        return bool(insight.rule) and (insight.has("standing") or insight.has("project"))
    return not (want == "likes" and insight.has("one-off"))


def _todos(store: Store, period: Period | None, only_due: bool) -> list[list[Insight]]:
    """The open ones, soonest due first; for a period, those said or due in it."""
    groups = statements.merged(insights.within(store, None, ("todo",), latest=_LATEST_READ))
    groups = [group for group in groups if group[-1].status == "open"]
    if period:
        first, last = str(period.first_day), str(period.last_day)
        groups = [
            g for g in groups if first <= (g[-1].due or "") <= last or (period.holds(g[-1].said_at) and not only_due)
        ]
    return sorted(groups, key=lambda group: group[-1].due or "~")


def _stalled(store: Store, groups: list[list[Insight]]) -> list[list[Insight]]:
    """Still open, and said again in another session, in the same words or on the same subject."""
    groups = [group for group in groups if group[-1].status == "open"]
    by_subject: dict[object, list[Insight]] = {}
    for group in reversed(groups):
        unsettled = (item.key for item in matters.holding(store, [group[-1].message_id or 0]) if item.is_open)
        by_subject.setdefault(next(unsettled, group[0].key), []).extend(group)
    returning = [group for group in by_subject.values() if len({insight.session for insight in group}) > 1]
    return sorted(returning, key=len, reverse=True)


def _counted(want: str, count: int, period: Period | None) -> str:
    things = {
        "decided": tr("个决定和规矩", "decisions and rules"),
        "reversed": tr("个决定是后来改的", "decisions that replaced an earlier one"),
        "todos": tr("件事还没办", "todos still open"),
        "likes": tr("条偏好", "preferences"),
        "learned": tr("条经验和心得", "lessons"),
        "disagreed": tr("处不同意见", "disagreements"),
        "remembered": tr("件让助手记住的事", "things you asked to have remembered"),
        "ideas": tr("个想法", "ideas"),
        "threads": tr("个想深聊的话题", "subjects to come back to"),
        "questions": tr("个疑问", "questions"),
        "rules": tr("条规矩", "rules"),
        "repeated": tr("条规矩你说了不止一遍", "rules that you had to repeat"),
        "stalled": tr("件事反复提起却没见落实", "things that keep returning and were never closed"),
    }[want]
    when = f"{period.label} " if period else ""
    return tr(f"{when}有 {count} {things}。", f"{when}{count} {things}.")

"""Answers to questions with no subject, such as 上周卡在哪: the whole list of what is wanted."""

import re
from collections import Counter
from collections.abc import Callable

from convkb.config.environment import Environment
from convkb.kinds import RULES, STATEMENTS, Basis, Sort, State, status_label
from convkb.knowledge import rules, statements, troubles, work
from convkb.knowledge.findings import Finding, vague_remark
from convkb.knowledge.guesses import stands_alone
from convkb.language import tr
from convkb.recall.question import Question
from convkb.store import insights, items, sessions
from convkb.store.connection import Store
from convkb.store.items import Item
from convkb.text.display import one_line
from convkb.text.times import Period

KINDS_WANTED = {
    "decided": RULES,
    "reversed": RULES,
    "todos": ("todo", "work"),
    "status": ("todo", "work"),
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
_LATEST_READ, _TITLE_LENGTH = 500, 30


def listed(store: Store, env: Environment, question: Question, project: str | None) -> tuple[str, list[Finding]]:
    """Return the conclusion and the findings. The vague ones come last, and the conclusion counts them apart."""
    want, period = question.want, question.period
    allowed = sessions.in_project(store, project) if project else None

    def narrowed(found: list[Finding]) -> list[Finding]:
        return found if allowed is None else [finding for finding in found if not allowed.isdisjoint(finding.sessions)]

    recent = period or Period.last_days(RECENT_DAYS, env.now)
    when = _opening(period) or tr(f"最近 {RECENT_DAYS} 天", f"Last {RECENT_DAYS} days")
    if want in ("did", "fact", "status") or (want == "often" and re.search("[聊问]|talk|chat", question.rest)):
        from convkb.recall.activity import done_in

        found = narrowed(done_in(store, period or Period.last_days(7, env.now), env.now))
        when, count = _opening(period) or tr("最近 7 天", "Last 7 days"), len({s for f in found for s in f.sessions})
        return tr(f"{when}有 {count} 段对话。", f"{when}: {count} conversations."), found
    if want == "repeated":
        found = narrowed(rules.repeated(store, period, env.now))
        return _counted(want, len(found), period), found
    if want == "rules":
        found = narrowed(_findings(store, env, rules.in_force(store, period)))
        return _concluded(found, lambda shown: _counted(want, len(shown), period))
    if want in KINDS_WANTED:
        only_due = bool(re.search("到期|截止|deadline|ddl|due", question.rest))
        found = narrowed(_statements(store, env, want, period, only_due))
        return _concluded(found, lambda shown: _counted(want, len(shown), period))
    found = narrowed(_troubles(store, env, want, recent))
    if want == "open" and not re.search("问题|毛病|problem|issue", question.rest):
        found += narrowed(_statements(store, env, "todos", period))
        still_open = tr("{}还有 {} 件事没了结。", "{}: {} things are still open.")
        return _concluded(found, lambda shown: still_open.format(when, len(shown)))
    return _concluded(found, lambda shown: _about_troubles(when, shown))


def _concluded(found: list[Finding], tell: Callable[[list[Finding]], str]) -> tuple[str, list[Finding]]:
    """Return a conclusion that tells of what stands alone and only counts the rest, and the findings in that order."""
    shown, vague = [each for each in found if not each.vague], [each for each in found if each.vague]
    told = tell(shown) if shown else tr("没找到说得清楚的。", "Nothing was put clearly.")
    return told + vague_remark(vague), shown + vague


def _about_troubles(when: str, found: list[Finding]) -> str:
    counts = Counter(trouble.status for trouble in found)
    states = tr("，", ", ").join(
        f"{counts[s]} {tr('个', '')}{status_label('pain', s)}" for s in ("open", "unknown", "resolved") if counts[s]
    )
    conclusion = tr(f"{when}遇到 {len(found)} 个问题：{states}。", f"{when}: {len(found)} problems; {states}.")
    if found[0].frequency > 1 and found[0].basis != Basis.GUESS:
        title = one_line(found[0].title, _TITLE_LENGTH)
        conclusion += tr(f"最磨人的是“{title}”。", f" The one that kept coming back: “{title}”.")
    return conclusion


def _opening(period: Period | None) -> str:
    return tr(f"{period.label} ", period.label) if period else ""


def _troubles(store: Store, env: Environment, want: str, period: Period) -> list[Finding]:
    found = troubles.in_period(store, period, env.now, vague_too=True)
    if want in ("recurring", "often"):
        return [trouble for trouble in found if trouble.frequency > 1]
    return [trouble for trouble in found if want not in ("open", "fixed") or trouble.is_open == (want == "open")]


def _statements(
    store: Store, env: Environment, want: str, period: Period | None, only_due: bool = False
) -> list[Finding]:
    if want == "todos":
        found = [
            item for item in work.unfinished(store, vague_too=True) if not period or _falls_in(item, period, only_due)
        ]
    else:
        said = items.of_sorts(store, STATEMENTS, period, limit=_LATEST_READ, kinds=KINDS_WANTED[want])
        said = _remembered(store, said, period) if want == "remembered" else said
        found = [item for item in said if _belongs(item, want, period)]
    if want == "stalled":
        return [statements.finding(store, item, env.now) for item in _stalled(store, found)]
    findings = _findings(store, env, found)
    return [finding for finding in findings if finding.replaced] if want == "reversed" else findings


def _remembered(store: Store, said: list[Item], period: Period | None) -> list[Item]:
    """Return the rules from turns that ask for remembering, then the other such requests."""
    asked = insights.within(store, period, ["remember"], latest=_LATEST_READ)
    in_rules = items.holding(store, (insight.message_id or 0 for insight in asked), [Sort.RULE])
    in_rules.sort(key=lambda item: item.last_seen, reverse=True)
    return list({item.key: item for item in (*in_rules, *said) if item.state != State.DISMISSED}.values())


def _findings(store: Store, env: Environment, found: list[Item]) -> list[Finding]:
    def is_vague(item: Item) -> bool:
        # That a guess was replaced is a second guess, and the two are seldom both right.
        return not stands_alone(item) or (item.basis == Basis.GUESS and item.state == State.SUPERSEDED)

    return [statements.finding(store, item, env.now)._replace(vague=is_vague(item)) for item in found]


def _belongs(item: Item, want: str, period: Period | None) -> bool:
    if item.state == State.SUPERSEDED and not period:
        return False  # it is shown under what replaced it
    if item.state == State.DOUBTED and item.doubts:
        return False  # a reviewer's words are never shown as the person's
    if want == "decided" and item.kind == "remember":
        return item.sort == Sort.RULE and (item.has("standing") or item.has("project"))
    return not (want == "likes" and item.has("one-off"))


def _falls_in(item: Item, period: Period, only_due: bool) -> bool:
    is_due = str(period.first_day) <= (item.due or "") <= str(period.last_day)
    return is_due or (not only_due and period.holds(item.said[-1].said_at))


def _stalled(store: Store, found: list[Item]) -> list[Item]:
    """Return what is still open and was said again in another session, in the same words or on the same subject."""
    by_subject: dict[str, Item] = {}
    for item in (item for item in found if item.is_open):
        holders = items.holding(store, [item.said[-1].id], (Sort.TROUBLE, Sort.ROUTINE))
        latest = by_subject.setdefault(subject := next((each.key for each in holders if each.is_open), item.key), item)
        if latest is not item:
            by_subject[subject] = latest._replace(said=[*item.said, *latest.said])
    return sorted((item for item in by_subject.values() if len(item.sessions) > 1), key=lambda item: -len(item.said))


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

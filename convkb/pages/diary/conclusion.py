"""The one step that a report closes with, what speaks against it, and what would void it."""

from collections.abc import Iterator
from datetime import timedelta
from typing import NamedTuple

from convkb.knowledge import statements
from convkb.knowledge.findings import Finding, Quote
from convkb.language import tr
from convkb.pages.diary import entries
from convkb.pages.diary.material import Material
from convkb.store import insights
from convkb.store.insights import Insight
from convkb.store.notes import Note
from convkb.text.display import one_line, when
from convkb.text.keys import short

_DOUBTS = ("counter_evidence", "void_condition")
_TODOS_READ = 200
# A todo that is overdue for longer has been passed over already; it stays on the task board.
_PRESSING_DAYS = 3


class Conclusion(NamedTuple):
    step: str
    evidence: Quote | None
    keys: tuple[str | None, ...]
    """The ids by which a note can say that it is about this conclusion."""
    counter_evidence: str = ""
    void_condition: str = ""

    @property
    def is_uncertain(self) -> bool:
        return not (self.counter_evidence and self.void_condition)

    def as_json(self) -> dict[str, object]:
        return {
            "id": self.keys[0],
            "text": self.step,
            "evidence": self.evidence._asdict() if self.evidence else None,
            "counter_evidence": self.counter_evidence or None,
            "void_condition": self.void_condition or None,
            "uncertain": self.is_uncertain,
        }


def conclusion(material: Material) -> Conclusion | None:
    """What was noted goes before what the history shows."""
    found = next(_candidates(material), None)
    if found is None:
        return None
    for note in material.noted(*_DOUBTS):
        if _is_about(note, found):
            text = note.text + (_quoted(note.quote) if note.quote and note.quote != note.text else "")
            is_counter = note.kind == "counter_evidence"
            found = found._replace(counter_evidence=text) if is_counter else found._replace(void_condition=text)
    return found


def other_doubts(material: Material, closing: Conclusion | None) -> list[Note]:
    """Those noted in the period about something else than its conclusion."""
    noted = material.noted(*_DOUBTS)
    return [note for note in noted if not closing or not _is_about(note, closing)]


def _is_about(note: Note, found: Conclusion) -> bool:
    about = note.details().get("about")
    return not about or about in found.keys


def _candidates(material: Material) -> Iterator[Conclusion]:
    """Most pressing first."""
    for note in reversed(material.noted("next_step")):
        yield Conclusion(note.text, None, (note.key, note.message_key, note.session))
    for todo in _falling_due(material):
        yield _of_todo(material, todo)
    unsolved = [problem for problem in material.problems if problem.is_open]
    for problem in unsolved:
        if problem.frequency > 1:
            yield _of_problem(material, problem)
    for todo in sorted(material.of_kind("todo"), key=lambda todo: todo.due or "~"):
        if todo.status == "open":
            yield _of_todo(material, todo)
    for problem in unsolved:
        yield _of_problem(material, problem)
    for entry in entries.skills_to_draft(material):
        count, title = entry.frequency, _quoted(entry.item.title)
        step = tr(
            f"{title}已经交代过 {count} 次，运行 convkb skill draft 把它写成技能。",
            f"You have asked for {title} {count} times; run convkb skill draft to make it a skill.",
        )
        yield Conclusion(step, entry.openings[-1], (entry.item.key,))
    steps = {
        "decision": tr("为这个决定做第一件事：{}", "Take the first step on this decision: {}"),
        "thread": tr("留十分钟，接着聊：{}", "Set ten minutes aside to go on with {}"),
        "idea": tr("花十分钟，试试这个想法的最小一步：{}", "Spend ten minutes on the smallest trial of {}"),
        "need": tr("请助手先做一个最简单的版本：{}", "Ask the assistant for the simplest version of {}"),
    }
    latest_first = material.of_kind(*steps)[::-1]
    for insight in sorted(latest_first, key=lambda i: (i.status != "open", list(steps).index(i.kind))):
        if insight.status != "done":
            yield _resting_on(material, insight, steps[insight.kind].format(_quoted(insight.quote)))


def _falling_due(material: Material) -> list[Insight]:
    day, end = material.last_day, material.period.stamps[1]
    first = str(day - timedelta(days=_PRESSING_DAYS))
    todos = insights.within(material.store, None, ("todo",), statuses=("open",), latest=_TODOS_READ)
    known = (todo for todo in todos if todo.said_at < end and material.covers(todo.session))
    due = (todo for todo in known if first <= (todo.due or "") <= str(day))
    return sorted(due, key=lambda todo: todo.due or "", reverse=True)


def _of_todo(material: Material, todo: Insight) -> Conclusion:
    due = tr(f"（{todo.due} 到期）", f" (due {todo.due})") if todo.due else ""
    found = _resting_on(
        material, todo, tr("把这件事办掉{}：{}", "Get this done{}: {}").format(due, _quoted(todo.quote))
    )
    return found._replace(void_condition=found.void_condition or _done_unsaid(todo.key))


def _done_unsaid(key: str) -> str:
    return tr(
        f"其实已经了结，只是没在对话里说。那就运行 convkb mark {short(key)} done",
        f"It is settled already, and you did not say so. Then run convkb mark {short(key)} done",
    )


def _of_problem(material: Material, problem: Finding) -> Conclusion:
    title, said, key = _quoted(problem.title), problem.quotes[0], short(problem.id)
    step = tr(
        f"{title}已经出现 {problem.frequency} 次。运行 convkb show {key}，把试过的办法一次告诉助手，请它找根本原因。",
        f"{title} has come up {problem.frequency} times. Run convkb show {key}, "
        "tell the assistant all that was tried, and ask for the cause.",
    )
    if problem.frequency == 1:
        step = tr(
            f"再试一次{title}，不行就把看到的现象原样告诉助手。",
            f"Try {title} once more, and tell the assistant just what you see.",
        )
    found = Conclusion(step, said, (problem.id, said.message, said.session))
    if not problem.fix:
        return found._replace(void_condition=_done_unsaid(problem.id))
    fixed = _cited(material, problem.fix[-1])
    return found._replace(
        counter_evidence=tr(
            f"它修好过一次，也许不必从头查：{fixed}",
            f"It was fixed once, so there may be no need to start over: {fixed}",
        ),
        void_condition=tr("上次的办法这次仍然管用。", "Last time's fix works again."),
    )


def _resting_on(material: Material, insight: Insight, step: str) -> Conclusion:
    return Conclusion(step, Quote.of_insight(insight), _keys(insight), *_doubts(material, insight))


def _doubts(material: Material, insight: Insight) -> tuple[str, str]:
    """The strongest that the history shows: a later reversal, a qualifier, a single source."""
    if (successor := statements.in_force(material.store, insight)).key != insight.key:
        later = _cited(material, Quote.of_insight(successor))
        return (
            tr(f"你后来改了主意：{later}", f"You changed your mind later: {later}"),
            tr("只要后来的说法仍然算数，这一步就不必做。", "As long as the later statement stands, this step is void."),
        )
    if insight.has("one-off"):
        return (
            tr("你当时说的只是这一次。", "You meant it for that once only."),
            tr("那一次已经过去。", "That occasion has passed."),
        )
    if insight.has("project") and insight.project:
        return (
            tr(f"你当时说的只限 {insight.project}。", f"You meant it for {insight.project} only."),
            tr("那个项目已经结束。", "That project has ended."),
        )
    if insight.has("pasted") or insight.has("group"):
        return tr(
            "这句话来自粘贴的内容或群聊，未必是你的意思。",
            "The words were pasted or from a group, and may not be yours.",
        ), ""
    if len({said.session for said in insights.occurrences(material.store, insight)}) <= 1:
        return tr("只在一段对话里说过，没有别的佐证。", "It was said in one conversation only."), ""
    return "", ""


def _keys(insight: Insight) -> tuple[str | None, ...]:
    return insight.key, insight.message, insight.session


def _quoted(text: str) -> str:
    return tr("「{}」", "“{}”").format(one_line(text, 100))


def _cited(material: Material, quote: Quote) -> str:
    return f"{when(quote.sent_at, material.env.now)} {_quoted(quote.text)}"

"""The kinds and states of what convkb knows, and what they are called."""

from enum import StrEnum

from convkb.language import tr

_LABELS = {
    "pain": ("痛点", "Pain"),
    "blocked": ("放弃/受阻", "Blocked"),
    "resolved": ("已解决", "Resolved"),
    "decision": ("重要决策", "Decision"),
    "preference": ("偏好", "Preference"),
    "remember": ("记住", "To remember"),
    "todo": ("待办", "Todo"),
    "lesson": ("经验教训", "Lesson"),
    "need": ("未满足需求", "Unmet need"),
    "intent": ("意图", "Intent"),
    "idea": ("有趣想法", "Idea"),
    "reflection": ("哲学洞察", "Reflection"),
    "question": ("疑问", "Question"),
    "spark": ("来电", "Spark"),
    "disagreement": ("反驳", "Disagreement"),
    "thread": ("想深聊", "To discuss"),
    "pace": ("节奏", "Pace"),
    "emotion": ("情绪", "Emotion"),
    "relationship": ("关系", "Relationship"),
    "growth": ("成长", "Growth"),
    "money": ("记账", "Money"),
    "system": ("系统", "System"),
}
KINDS = tuple(_LABELS)
"""In the order in which they are shown."""
HURTING = ("pain", "blocked")
RULES = ("decision", "preference", "remember")
"""What a later statement on the same subject can replace."""


KNOWLEDGE = 0.6
"""From this confidence on, an insight is shown and used without being asked for."""


class Basis(StrEnum):
    """Whose judgement something rests on. Each outranks the one before."""

    GUESS = "guess"
    REVIEWED = "reviewed"
    CONFIRMED = "confirmed"


class Sort(StrEnum):
    """What an item of the ledger is."""

    TROUBLE = "trouble"
    ROUTINE = "routine"
    """A need, intent or topic that keeps coming back."""
    RULE = "rule"
    WORK = "work"
    """A todo is work that has not begun."""
    DECISION = "decision"
    REMARK = "remark"
    """Any other insight, such as a lesson or a question."""


class State(StrEnum):
    OPEN = "open"
    """Unsolved, in force or not begun, as suits the sort."""
    UNKNOWN = "unknown"
    """No ending was said. The JSON and `v_recurring` call it open."""
    DOING = "doing"
    DONE = "done"
    SUPERSEDED = "superseded"
    DROPPED = "dropped"
    DOUBTED = "doubted"
    """A rule that may not be meant to last, or may not be the person's own."""
    DISMISSED = "dismissed"


STILL_OPEN = (State.OPEN, State.UNKNOWN, State.DOING)
SHOWN = tuple(state for state in State if state != State.DISMISSED)
STATEMENTS = (Sort.RULE, Sort.WORK, Sort.DECISION, Sort.REMARK)
"""The sorts that are something said, where a trouble or routine is something that happens."""


class Sign(StrEnum):
    """What an exchange does in its conversation."""

    BARE = "bare"
    """It names nothing, as ？？ and 再试试."""
    SHIFT = "shift"
    STILL = "still"
    AGAIN = "again"
    RELIEF = "relief"
    RETRACTS = "retracts"
    BRIEF = "brief"
    """Its episode is short enough to be about one thing only."""


def basis_label(basis: str) -> str:
    """Return the label of a basis, or nothing where there is nothing to warn of."""
    return tr("推测", "guess") if basis == Basis.GUESS else ""


def kind_label(kind: str) -> str:
    """Return a kind's label. One that the person added is shown by its own name."""
    return tr(*(_LABELS | {"topic": ("话题", "Topic"), "work": ("工作", "Work")}).get(kind, (kind, kind)))


def kind_named(name: str) -> str | None:
    """Return the kind with this name, this Chinese label, or a word of that label such as 决定."""
    word = name.replace("决定", "决策")
    return next(
        (kind for kind, (label, _) in _LABELS.items() if name == kind or (len(word) > 1 and word in label)), None
    )


def kind_order(kind: str) -> int:
    return KINDS.index(kind) if kind in KINDS else len(KINDS)


def status_label(kind: str, status: str) -> str:
    """Return a state's label, or nothing where being open is nothing to remark on, as for a liking."""
    if status == "dismissed":
        return tr("已忽略", "dismissed")
    if status == "superseded":
        return tr("已被取代", "superseded")
    if status == State.UNKNOWN:
        return tr("没再提", "no ending said")
    if status == State.DROPPED:
        return tr("搁置", "dropped")
    if kind == "work":
        return {"done": tr("完成", "done"), "doing": tr("进行中", "under way")}.get(status, tr("下一步", "next"))
    is_open = status == "open"
    if kind in HURTING:
        return tr("未解决", "open") if is_open else tr("已解决", "resolved")
    if kind == "todo":
        return tr("未完成", "open") if is_open else tr("已完成", "done")
    if kind in ("question", "spark", "disagreement", "thread", "pace"):
        return tr("待回应", "unanswered") if is_open else tr("已回应", "answered")
    return "" if is_open else tr("已落实", "done")

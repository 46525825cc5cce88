"""The kinds of insight."""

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


def kind_label(kind: str) -> str:
    """A kind that the person added is shown by its own name."""
    return tr("话题", "Topic") if kind == "topic" else tr(*_LABELS.get(kind, (kind, kind)))


def kind_named(name: str) -> str | None:
    """By its name, its Chinese label, or a word of that, as 决定 or 教训."""
    word = name.replace("决定", "决策")
    return next(
        (kind for kind, (label, _) in _LABELS.items() if name == kind or (len(word) > 1 and word in label)), None
    )


def kind_order(kind: str) -> int:
    return KINDS.index(kind) if kind in KINDS else len(KINDS)


def status_label(kind: str, status: str) -> str:
    """Empty where being open is nothing to remark on, as for a liking."""
    if status == "dismissed":
        return tr("已忽略", "dismissed")
    if status == "superseded":
        return tr("已被取代", "superseded")
    is_open = status == "open"
    if kind in HURTING:
        return tr("未解决", "open") if is_open else tr("已解决", "resolved")
    if kind == "todo":
        return tr("未完成", "open") if is_open else tr("已完成", "done")
    if kind in ("question", "spark", "disagreement", "thread", "pace"):
        return tr("待回应", "unanswered") if is_open else tr("已回应", "answered")
    return "" if is_open else tr("已落实", "done")

"""What an answer is made of."""

from typing import Any, NamedTuple

from convkb.kinds import Basis, State
from convkb.language import tr
from convkb.store.exchanges import Exchange
from convkb.store.insights import Insight
from convkb.store.messages import Message
from convkb.text.times import Period

_LONGEST_QUOTE = 300


class Quote(NamedTuple):
    message: str
    """The key of the message, or of a note that cites none."""
    session: str | None
    sent_at: str
    role: str
    text: str

    @classmethod
    def of_insight(cls, insight: Insight) -> "Quote":
        role = "user" if insight.message or insight.origin == "person" else "assistant"
        return cls(insight.message or insight.key, insight.session, insight.said_at, role, insight.quote)

    @classmethod
    def of_exchange(cls, exchange: Exchange) -> "Quote":
        return cls(exchange.key, exchange.session or None, exchange.said_at, "user", exchange.quote)

    @classmethod
    def of_message(cls, message: Message, around: int = 0) -> "Quote":
        """Return a quote of the message. A long one is quoted from a little before `around`."""
        start = 0 if len(message.text) <= _LONGEST_QUOTE else max(0, around - _LONGEST_QUOTE // 6)
        text = message.text[start : start + _LONGEST_QUOTE]
        return cls(message.key, message.session, message.sent_at, message.role, text)


class Finding(NamedTuple):
    id: str
    kind: str
    """A kind of insight, `topic`, `session` or `entity`."""
    title: str
    status: str | None
    sessions: list[str]
    """Best first."""
    quotes: list[Quote]
    remark: str = ""
    """How often, when it is due, and the like."""
    fix: tuple[Quote, ...] = ()
    """What settled it: the advice that worked, and the words that said so."""
    replaced: tuple[Quote, ...] = ()
    basis: str = Basis.GUESS
    messages: tuple[str, ...] = ()
    """The person's message in each of its exchanges."""
    frequency: int = 1
    vague: bool = False
    """Set in a list, for a guess that a reader could not understand by itself and that is therefore only counted."""

    @property
    def is_open(self) -> bool:
        return self.status in (State.OPEN, State.UNKNOWN)

    def as_json(self) -> dict[str, Any]:
        quoted = {name: [quote._asdict() for quote in getattr(self, name)] for name in ("quotes", "fix", "replaced")}
        return self._asdict() | quoted | status_json(self.status)


class Answer(NamedTuple):
    question: str
    period: Period | None
    conclusion: str
    items: list[Finding]
    """Empty for 没找到."""
    related: list[Finding]
    left_out: int = 0
    """Items left out of a very long list."""
    unreviewed: int = 0

    def without_vague(self) -> "Answer":
        """Return it without the items that its conclusion only counts."""
        items = [item for item in self.items if not item.vague]
        return self._replace(items=items, left_out=self.left_out if len(items) == len(self.items) else 0)

    def as_json(self) -> dict[str, Any]:
        return {
            "question": self.question,
            "range": self.period.as_json() if self.period else None,
            "conclusion": self.conclusion,
            "items": [item.as_json() for item in self.items],
            "related": [item.as_json() for item in self.related],
            "left_out": self.left_out,
            "unreviewed": self.unreviewed,
        }


def vague_remark(vague: list[Finding]) -> str:
    """Return the sentence that stands in for findings that are too vague to list; empty if there are none."""
    if not vague:
        return ""
    if all(each.kind == "pain" for each in vague):
        return tr(f"另有 {len(vague)} 处像是不顺。", f" {len(vague)} more moments look like trouble.")
    return tr(f"另有 {len(vague)} 处拿不准。", f" {len(vague)} more are unclear.")


def status_json(status: str | None) -> dict[str, object]:
    """Return the status as JSON, where a trouble of which no ending was said counts as open."""
    return {"status": State.OPEN if status == State.UNKNOWN else status, "ending_unknown": status == State.UNKNOWN}

"""Whether a promoted rule worked: did the person have to say it again?"""

from pathlib import Path
from typing import NamedTuple

from convkb.config.environment import Environment
from convkb.errors import ConvkbError
from convkb.hosts.assistants import Place
from convkb.hosts.descriptions import HOSTS
from convkb.judge.comparing import Index, contradicts, meaning_of, says
from convkb.judge.lasting import KINDS
from convkb.knowledge.findings import Quote
from convkb.language import tr
from convkb.memory.audit import loaded_files
from convkb.memory.entries import Memory
from convkb.store import insights, promotions, sessions
from convkb.store.connection import Store
from convkb.store.insights import Insight
from convkb.store.promotions import Promotion
from convkb.text.similarity import coverage
from convkb.text.times import Period, local

_RULES_FOLLOWED = 30
_STATEMENTS_READ = 1500


class Outcome(NamedTuple):
    promotion: Promotion
    state: str
    """missing, unread, repeated, held or untested."""
    sessions_since: int
    said_again: list[Insight]

    @property
    def label(self) -> str:
        again, since = len(self.said_again), self.sessions_since
        return {
            "missing": tr("已经不在记忆文件里了", "no longer in the memory file"),
            "unread": tr("现在处在助手读不到的地方", "now lies where the assistant does not read"),
            "repeated": tr(f"没起作用：写入后你又说了 {again} 次", f"did not work: you said it {again} more times"),
            "held": tr(f"之后的 {since} 段对话里，你没再重复过", f"not repeated in the {since} sessions since"),
            "untested": tr("写入后还没有新的对话", "no session since it was written"),
        }[self.state]

    def as_json(self) -> dict[str, object]:
        again = [Quote.of_insight(said)._asdict() for said in self.said_again]
        since = {"state": self.state, "sessions_since": self.sessions_since, "said_again": again}
        return self.promotion.as_json() | since


def outcomes(store: Store, env: Environment) -> list[Outcome]:
    """How each of the latest promotions worked out, newest first."""
    promoted = promotions.within(store, None)[-_RULES_FOLLOWED:]
    if not promoted:
        return []
    since = Period(local(promoted[0].promoted_at, env.zone), Period.last_days(1, env.now).end)
    found = insights.within(store, since, (*KINDS, "pain"), latest=_STATEMENTS_READ)
    later = list({i.message or i.key: i for i in found if not i.has("pasted") and not i.has("one-off")}.values())
    loaded = list(loaded_files(store, env).values())
    return [_outcome(store, promotion, later, loaded) for promotion in reversed(promoted)]


def _outcome(store: Store, promotion: Promotion, later: list[Insight], loaded: list[list[Place]]) -> Outcome:
    home_session = promotion.session if promotion.scope == "workspace" else None
    session = sessions.named(store, home_session) if home_session else None
    in_reach = (i for i in later if i.said_at > promotion.promoted_at and (not session or i.project == session.project))
    again = [insight for insight in in_reach if _restates(insight, promotion.text)]
    count = promotions.sessions_since(store, promotion.promoted_at, home_session)
    state = _why_not_read(promotion, loaded) or ("repeated" if again else "held" if count else "untested")
    return Outcome(promotion, state, count, again)


def _restates(insight: Insight, line: str) -> bool:
    """A complaint (你怎么又加表情) names the rule's subject, but the other way round."""
    if coverage(meaning_of(line).words, meaning_of(insight.quote).words) >= 0.6:
        return insight.kind == "pain" or not contradicts(line, insight.quote)
    return says(line, insight.quote)


def _why_not_read(promotion: Promotion, loaded: list[list[Place]]) -> str | None:
    """`missing` or `unread`; None while the assistant reads the line, even if it was moved or reworded."""
    target = Path(promotion.target)
    files = next((files for files in loaded if any(place.path == target for place in files)), None)
    rivals = (file.rather for host in HOSTS for file in host.user_files if file.rather and file.name == target.name)
    if files is None and any(target.with_name(name).is_file() for name in rivals):
        return "unread"
    try:
        nearby = [place for place in files or [Place(target, "")] if place.path.parent == target.parent]
        memories = [Memory.read(place) for place in nearby]
    except ConvkbError:
        return "unread"
    holding = Index((e.text, e) for memory in memories for e in memory.entries).saying(promotion.text)
    if not holding:
        return None if any(promotion.text in memory.document.text for memory in memories) else "missing"
    return "unread" if set(holding) <= {entry for memory in memories for entry in memory.unread()} else None

"""Whether a promoted rule worked: did the person have to say it again?"""

from pathlib import Path
from typing import NamedTuple

from convkb.config.environment import Environment
from convkb.errors import ConvkbError
from convkb.hosts.assistants import Place
from convkb.hosts.descriptions import HOSTS
from convkb.judge.comparing import Index
from convkb.knowledge.findings import Quote
from convkb.language import tr
from convkb.memory.audit import loaded_files
from convkb.memory.entries import Memory
from convkb.store import items, promotions
from convkb.store.connection import Store
from convkb.store.exchanges import Exchange
from convkb.store.promotions import Promotion

_RULES_FOLLOWED = 30


class Outcome(NamedTuple):
    promotion: Promotion
    state: str
    """missing, unread, repeated, held or untested."""
    sessions_since: int
    said_again: list[Exchange]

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
        again = [Quote.of_exchange(said)._asdict() for said in self.said_again]
        since = {"state": self.state, "sessions_since": self.sessions_since, "said_again": again}
        return self.promotion.as_json() | since


def outcomes(store: Store, env: Environment) -> list[Outcome]:
    """Return how each of the latest promotions worked out, newest first. A line counts as last written."""
    latest = {(each.proposal, each.target): each for each in promotions.within(store, None)}
    promoted = sorted(latest.values(), key=lambda each: each.promoted_at)[-_RULES_FOLLOWED:]
    if not promoted:
        return []
    loaded = list(loaded_files(store, env).values())
    return [_outcome(store, promotion, loaded) for promotion in reversed(promoted)]


def _outcome(store: Store, promotion: Promotion, loaded: list[list[Place]]) -> Outcome:
    home_session = promotion.session if promotion.scope == "workspace" else None
    rule = items.by_key(store, [promotion.proposal])
    again = [said for item in rule for said in item.said if said.said_at > promotion.promoted_at]
    count = promotions.sessions_since(store, promotion.promoted_at, home_session)
    state = _why_not_read(promotion, loaded) or ("repeated" if again else "held" if count else "untested")
    return Outcome(promotion, state, count, again)


def _why_not_read(promotion: Promotion, loaded: list[list[Place]]) -> str | None:
    """Return `missing` or `unread`; None while the assistant reads the line, even if it was moved or reworded."""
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

"""Handing out the oldest unreviewed exchanges, numbered, with the instructions for judging them."""

import json
from bisect import bisect_left
from collections.abc import Collection, Iterator
from datetime import tzinfo
from pathlib import Path
from typing import Any, NamedTuple

from convkb.config.environment import Environment
from convkb.knowledge.findings import status_json
from convkb.language import tr
from convkb.review.excerpts import Excerpt, excerpt_of
from convkb.review.known import Known, known_before, likeliest
from convkb.store import exchanges, reviews
from convkb.store.connection import Store
from convkb.store.exchanges import Exchange
from convkb.store.reviews import Issued
from convkb.text import keys
from convkb.text.display import one_line
from convkb.text.times import Period, local

DEFAULT_DAYS = 7
CHARACTERS = 12_000
CHARACTERS_AN_EXCHANGE = 300
"""About what a review reads, instructions included (docs/review.md)."""
MOST_EXCHANGES = 120
_FRAME = 300
"""Room for the headings, and for how to submit."""
_LEAST_FOR_EXCHANGES = 1300
_KNOWN_SHARE, _MOST_KNOWN_SHARE = 0.25, 0.33
"""How much of a batch is kept for the known items, and how much they may take if the exchanges leave it."""
_GENEROUS, _USUAL, _TIGHT = (400, 300), (240, 140), (100, 70)
"""Characters of the person's words and of the reply. Tight ones are for a batch that is too small for one exchange."""


class Batch(NamedTuple):
    token: str
    excerpts: list[Excerpt]
    known: dict[str, list[Known]]
    remaining: int
    """How many await review after these."""
    limits: tuple[int, int]
    zone: tzinfo | None

    @property
    def instructions(self) -> str:
        return _instructions().replace("{token}", self.token)

    @property
    def data(self) -> str:
        names = {
            "troubles": "问题",
            "rules": "规矩",
            "work": "工作",
            "todos": "待办",
            "decisions": "决定",
            "subjects": "话题和常做的事",
        }
        lines = []
        for name, listed in self.known.items():
            lines += [tr(f"## 已知的{names[name]}", f"## Known {name}")] if listed else []
            lines += (known.line for known in listed)
        return "\n".join([*lines, *_lines(self.excerpts, self.limits, self.zone)])

    def text(self, how_to_submit: str) -> str:
        count, left = len(self.excerpts), self.remaining
        heading = tr(f"这一批 {count} 轮，之后还有 {left} 轮。", f"{count} exchanges, and {left} more after them.")
        return f"[convkb] {heading}\n{self.instructions}{how_to_submit}\n\n{self.data}"

    def as_json(self) -> dict[str, Any]:
        known = self.known
        return {
            "batch": self.token,
            "remaining": self.remaining,
            "instructions": self.instructions,
            "exchanges": [self._exchange_json(number, each) for number, each in enumerate(self.excerpts, 1)],
            "troubles": [{"id": each.id, "title": each.text, **status_json(each.status)} for each in known["troubles"]],
            "work": [{"id": each.id, "text": each.text, "state": each.status} for each in known["work"]],
            **{
                name: [{"id": each.id, "text": each.text} for each in known[name]]
                for name in ("rules", "todos", "decisions", "subjects")
            },
        }

    def _exchange_json(self, number: int, excerpt: Excerpt) -> dict[str, object]:
        exchange = excerpt.exchange
        return {
            "n": number,
            "message": exchange.key,
            "session": exchange.session,
            "sent_at": exchange.said_at,
            "said": excerpt.said(self.limits[0]),
            "reply": excerpt.reply(self.limits[1]),
            "project": exchange.project,
            "agent": exchange.agent,
            "failed": excerpt.failed,
            "wrote": excerpt.wrote,
        }


NO_BATCH: dict[str, object] = {"batch": None, "remaining": 0, "instructions": ""} | dict.fromkeys(
    ("exchanges", "troubles", "rules", "work", "todos", "decisions", "subjects"), ()
)


def next_batch(
    store: Store, env: Environment, period: Period, apps: Collection[str] = (), size: int = CHARACTERS
) -> Batch | None:
    """Return the oldest exchanges that await review, and the same until they are submitted. No `apps` means all."""
    scope = json.dumps([period.stamps, sorted(apps), size])
    with store.transaction():
        waiting = exchanges.awaiting(store, period, apps, MOST_EXCHANGES)
        if not waiting:
            return None
        issued = reviews.issued(store, scope=scope)
        again = exchanges.by_key(store, issued.replies) if issued else []
        again = again if issued and token_of(store, {x.key: x.replies for x in again}) == issued.token else []
        known = known_before(store, again or waiting, apps)
        listed = sum(len(each.line) + 1 for found in known.values() for each in found)
        for_known = min(listed, int(size * _KNOWN_SHARE))
        room = size - len(_instructions()) - _FRAME - for_known
        excerpts, limits = _fitted(store, again or waiting, room, env.zone)
        replies = {excerpt.exchange.key: excerpt.exchange.replies for excerpt in excerpts}
        token = token_of(store, replies)
        reviews.issue(store, Issued(token, scope, replies))
        held = [excerpt.exchange for excerpt in excerpts]
        said = "\n".join(_lines(excerpts, limits, env.zone))
        room = min(size - len(_instructions()) - _FRAME - len(said), int(size * _MOST_KNOWN_SHARE))
        remaining = exchanges.unreviewed(store, period, apps) - len(excerpts)
        return Batch(token, excerpts, likeliest(known, held, said, room), remaining, limits, env.zone)


def token_of(store: Store, replies: dict[str, int]) -> str:
    """Return a batch's token. It changes once any exchange is reviewed, which is how a stale batch is known."""
    return keys.make_key("b", sorted(replies.items()), reviews.history_of(store, replies))[:13]


def smallest_batch() -> int:
    """Return the fewest characters that leave room for some exchanges beside the instructions."""
    return len(_instructions()) + _FRAME + _LEAST_FOR_EXCHANGES


def _instructions() -> str:
    return Path(__file__).with_name(tr("instructions-zh.txt", "instructions-en.txt")).read_text("utf-8")


def _fitted(
    store: Store, waiting: list[Exchange], room: int, zone: tzinfo | None
) -> tuple[list[Excerpt], tuple[int, int]]:
    excerpts = [excerpt_of(store, exchange) for exchange in waiting]

    def fits(count: int, limits: tuple[int, int]) -> bool:
        return sum(len(line) + 1 for line in _lines(excerpts[:count], limits, zone)) <= room

    if fits(len(excerpts), _GENEROUS):
        return excerpts, _GENEROUS
    count = bisect_left(range(1, len(excerpts) + 1), True, key=lambda count: not fits(count, _USUAL))
    return excerpts[: max(1, count)], _USUAL if count else _TIGHT


def _lines(excerpts: list[Excerpt], limits: tuple[int, int], zone: tzinfo | None) -> Iterator[str]:
    """Yield the exchanges in order of time. Each side has one line, so that it cannot pose as a heading or a turn."""
    conversations, heading = list(dict.fromkeys(each.exchange.session for each in excerpts)), ""
    for number, excerpt in enumerate(excerpts, 1):
        exchange, moment = excerpt.exchange, local(excerpt.exchange.said_at, zone)
        place = one_line(exchange.agent or exchange.project or "", 24).replace("<", "‹")
        about = f"## {moment:%Y-%m-%d} {tr('对话', 'conversation ')}{conversations.index(exchange.session) + 1} {place}"
        if about != heading:
            yield (heading := about).rstrip()
        yield f"#{number} {moment:%H:%M} {tr('用户：', 'Person: ')}{excerpt.said(limits[0])}"
        reply = excerpt.reply(limits[1]) or tr("（没有回复）", "(no reply)")
        wrote = tr("〔写了 {}〕", " [wrote {}]").format(excerpt.wrote) if excerpt.wrote else ""
        failed = tr("〔工具失败 {}〕", " [failed: {}]").format(excerpt.failed) if excerpt.failed else ""
        yield f" {tr('助手：', 'Assistant: ')}{reply}{wrote}{failed}"

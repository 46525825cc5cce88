"""Corrections and lessons that keep recurring, as one-line rules. The person has the last word on each."""

from collections import defaultdict
from typing import Any, NamedTuple

from convkb.config.environment import Environment
from convkb.errors import BadInput, ConvkbError
from convkb.ids import bare
from convkb.judge import instructions
from convkb.language import tr
from convkb.mining import sayings
from convkb.store import insights, strategy_changes, verdicts
from convkb.store.connection import Store
from convkb.store.insights import Insight
from convkb.store.strategy_changes import StrategyChange
from convkb.store.verdicts import Verdict
from convkb.text.display import one_line
from convkb.text.times import Period, stamp

LETTER = "s"
_TEACHING, _COMPLAINING = ("lesson", "preference", "remember"), ("pain", "disagreement")
_DAYS, _INSIGHTS_READ, _EVIDENCE_KEPT = 365, 2000, 10
_STATUS_AFTER = {
    "proposed": "pending",
    "adopted": "active",
    "retired": "retired",
    "accept": "active",
    "reopen": "active",
    "dismiss": "dismissed",
}


class Strategy(NamedTuple):
    id: str
    when: str
    do: str
    status: str
    """active, pending (it waits for `mark`), retired or dismissed."""
    evidence: list[Insight]
    """Oldest first."""

    @property
    def text(self) -> str:
        return f"{self.when}{tr('：', ': ')}{self.do}"

    def as_json(self) -> dict[str, Any]:
        named = {"id": self.id, "text": self.text, "when": self.when, "do": self.do, "status": self.status}
        return named | {"evidence": [insight.as_json() for insight in self.evidence]}


class Change(NamedTuple):
    strategy: Strategy
    change: str
    """proposed, adopted or retired by convkb; accept, dismiss or reopen by the person."""
    changed_at: str

    @property
    def undone_by(self) -> str:
        """The verdict that takes it back."""
        return "reopen" if self.change in ("retired", "dismiss") else "dismiss"

    def as_json(self) -> dict[str, Any]:
        return {"id": self.strategy.id, "text": self.strategy.text, "change": self.change, "at": self.changed_at}


def occasions_needed(evolution_rate: float) -> int:
    """Five at 0, three at the default of 0.5, and never fewer than two."""
    return int(5 - 3 * evolution_rate)


def evolve(store: Store, env: Environment) -> list[Change]:
    """Returns what changed in this run. What the cap holds back waits for the next."""
    rate, now = env.settings["evolution.evolution_rate"], stamp(env.now)
    arrival = "proposed" if rate > env.settings["evolution.require_human_approval_above"] else "adopted"
    with store.transaction():
        said = _said(store, env)
        recorded = strategy_changes.everything(store)
        retired = {change.strategy for change in recorded if change.change == "retired"}
        # A strategy is retired once: if the person brings it back, it stays.
        changes = [
            StrategyChange(strategy.id, "retired", now, [insight.key for insight in strategy.evidence])
            for strategy in _all(store)
            if strategy.status in ("active", "pending")
            and strategy.id not in retired
            and _is_taken_back(store, strategy, said)
        ]
        used = {key for change in recorded for key in change.evidence}
        groups = [
            group
            for group in sayings.standing_groups(store, said)
            if sayings.occasions(group) >= occasions_needed(rate)
            and used.isdisjoint(i.key for i in group)
            and not instructions.is_for_now(instructions.telling(group).quote)
        ]
        for group in sorted(groups, key=lambda group: (sayings.occasions(group), group[-1].said_at), reverse=True):
            evidence = [insight.key for insight in group[-_EVIDENCE_KEPT:]]
            changes.append(StrategyChange(LETTER + group[0].key[1:], arrival, now, evidence))
        changes = changes[: env.settings["evolution.max_strategy_drift_per_cycle"]]
        for change in changes:
            strategy_changes.add(store, change)
    made = {(change.strategy, change.change) for change in changes}
    return [change for change in history(store) if (change.strategy.id, change.change) in made]


def current(store: Store) -> list[Strategy]:
    """Active ones and those that wait for approval, newest first."""
    kept = {verdict.target for verdict in verdicts.on_keys_of(store, LETTER) if verdict.verdict == "reopen"}
    # One that was just taken back must not reach an assistant while it waits to be retired.
    return [
        strategy
        for strategy in reversed(_all(store))
        if strategy.status in ("active", "pending") and (strategy.id in kept or not _is_taken_back(store, strategy, []))
    ]


def history(store: Store) -> list[Change]:
    """Oldest first. A strategy whose words were forgotten leaves no trace."""
    recorded = strategy_changes.everything(store)
    events = [(change.changed_at, change.strategy, change.change) for change in recorded]
    events += ((v.decided_at, v.target, v.verdict) for v in verdicts.on_keys_of(store, LETTER))
    events = sorted((event for event in events if event[2] in _STATUS_AFTER), key=lambda event: event[0])
    status = {key: _STATUS_AFTER[change] for _, key, change in events}
    evidence: defaultdict[str, list[str]] = defaultdict(list)
    for change in recorded:
        evidence[change.strategy] = evidence[change.strategy] or change.evidence
    known = {key: _strategy(store, key, status[key], cited) for key, cited in evidence.items()}
    return [Change(strategy, change, at) for at, key, change in events if (strategy := known.get(key))]


def named(store: Store, written: str) -> Strategy:
    beginning = bare(written).lower()
    found = [strategy for strategy in _all(store) if len(beginning) >= 5 and strategy.id.startswith(beginning)]
    if len(found) != 1:
        shown = one_line(written, 40)
        raise ConvkbError(
            tr(
                f"没有编号为 {shown} 的做法。请从 convkb profile 的结果里复制编号。",
                f"No strategy has the id {shown}. Copy one from convkb profile.",
            )
        )
    return found[0]


def judge(store: Store, env: Environment, written: str, verdict: str) -> Verdict:
    strategy = named(store, written)
    if verdict not in ("accept", "dismiss", "reopen"):
        raise BadInput(
            tr(
                "一条做法只能 accept（采纳）、dismiss（撤销）或 reopen（恢复）。",
                "A strategy takes accept, dismiss or reopen.",
            )
        )
    decided = Verdict(strategy.id, verdict, "", stamp(env.now))
    with store.transaction():
        verdicts.add(store, decided)
    return decided


def change_label(change: str) -> str:
    return {
        "proposed": tr("提出，等你确认", "proposed, awaiting you"),
        "adopted": tr("自动采纳", "adopted"),
        "retired": tr("停用（你后来改了说法）", "retired, as you took it back"),
        "accept": tr("你采纳了", "accepted by you"),
        "dismiss": tr("你撤销了", "dismissed by you"),
        "reopen": tr("你恢复了", "restored by you"),
    }[change]


def _all(store: Store) -> list[Strategy]:
    return list({change.strategy.id: change.strategy for change in history(store)}.values())


def _said(store: Store, env: Environment) -> list[Insight]:
    period = Period.last_days(_DAYS, env.now)
    complaints = insights.within(store, period, _COMPLAINING, latest=_INSIGHTS_READ)
    found = insights.within(store, period, _TEACHING, latest=_INSIGHTS_READ)
    # A fact to remember is no way of working, however often it is said.
    taught = [i for i in found if i.kind != "remember" or i.has("standing") or instructions.instructs(i)]
    taught = [i for i in taught if i.kind != "lesson" or instructions.teaches(i)]
    return list(filter(sayings.is_lasting, [*taught, *filter(instructions.instructs, complaints)]))


def _is_taken_back(store: Store, strategy: Strategy, said: list[Insight]) -> bool:
    last = strategy.evidence[-1]
    if all(insight.status == "dismissed" for insight in strategy.evidence):
        return True
    if any(sayings.reversed_at(store, insight) > last.said_at for insight in strategy.evidence):
        return True
    return any(later.said_at > last.said_at and sayings.contradicts(last, later) for later in said)


def _strategy(store: Store, key: str, status: str, cited: list[str]) -> Strategy | None:
    evidence = [insight for name in cited if (insight := insights.by_key(store, name))]
    if not evidence:
        return None
    telling = instructions.telling([i for i in evidence if i.status != "dismissed"] or evidence)
    return Strategy(key, *instructions.when_and_do(telling), status, evidence)

"""Rules that keep having to be said, as "when X, do Y". The person has the last word on each."""

import re
from collections import defaultdict
from typing import Any, NamedTuple

from convkb.config.environment import Environment
from convkb.errors import BadInput, ConvkbError
from convkb.ids import bare
from convkb.judge import instructions
from convkb.kinds import Basis, RuleState
from convkb.knowledge.rules import in_force, occasions
from convkb.language import tr
from convkb.store import insights, rules, sessions, strategy_changes, verdicts
from convkb.store.connection import Store
from convkb.store.insights import Insight
from convkb.store.rules import Rule
from convkb.store.strategy_changes import StrategyChange
from convkb.store.verdicts import Verdict
from convkb.text.display import one_line
from convkb.text.times import stamp

LETTER = "s"
_EVIDENCE_KEPT = 10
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
    is_checked: bool
    """Whether its rule is more than a guess."""
    is_taken_back: bool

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
    may_adopt = rate <= env.settings["evolution.require_human_approval_above"]
    with store.transaction():
        recorded = strategy_changes.everything(store)
        done = {(change.strategy, change.change) for change in recorded}
        judged = {verdict.target for verdict in verdicts.on_keys_of(store, LETTER)}
        changes, used = [], set[str | None]()
        for strategy in _all(store):
            cited = [insight.key for insight in strategy.evidence]
            used.update(insight.rule for insight in strategy.evidence)
            # A strategy is retired once: if the person brings it back, it stays.
            if strategy.status in ("active", "pending") and strategy.is_taken_back:
                changes.append(StrategyChange(strategy.id, "retired", now, cited))
            elif strategy.status == "pending" and may_adopt and strategy.is_checked and strategy.id not in judged:
                changes.append(StrategyChange(strategy.id, "adopted", now, cited))
        changes = [change for change in changes if change[:2] not in done]
        times = {rule.key: len(occasions(rule, env.zone)) for rule in in_force(store)}
        for rule in sorted(in_force(store), key=lambda rule: -times[rule.key]):
            if times[rule.key] >= occasions_needed(rate) and rule.key not in used and _is_a_way_of_working(rule):
                arrival = "adopted" if may_adopt and rule.basis != Basis.GUESS else "proposed"
                cited = [insight.key for insight in rule.said[-_EVIDENCE_KEPT:]]
                changes.append(StrategyChange(LETTER + rule.said[0].key[1:], arrival, now, cited))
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
        if strategy.status in ("active", "pending") and (strategy.id in kept or not strategy.is_taken_back)
    ]


def is_named(store: Store, written: str) -> bool:
    """Whether an id is a strategy's, which `identify` does not know."""
    return bool(re.fullmatch(f"{LETTER}[0-9a-f]{{4,}}", bare(written).lower())) and not sessions.named(store, written)


def history(store: Store) -> list[Change]:
    """Oldest first. A strategy whose words were forgotten leaves no trace."""
    recorded = strategy_changes.everything(store)
    events = [(change.changed_at, change.strategy, change.change) for change in recorded]
    events += ((v.decided_at, v.target, v.verdict) for v in verdicts.on_keys_of(store, LETTER))
    events = sorted((event for event in events if event[2] in _STATUS_AFTER), key=lambda event: event[0])
    last = {key: change for _, key, change in events}
    evidence: defaultdict[str, list[str]] = defaultdict(list)
    for change in recorded:
        evidence[change.strategy] = evidence[change.strategy] or change.evidence
    known = {key: _strategy(store, key, last[key], cited) for key, cited in evidence.items()}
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


def _is_a_way_of_working(rule: Rule) -> bool:
    """A fact to remember is none, however often it is said."""
    last = rule.said[-1]
    is_a_fact = last.kind == "remember" and not (last.has("standing") or instructions.instructs(last))
    return not is_a_fact and not instructions.is_for_now(rule.line if last.item else last.quote)


def _strategy(store: Store, key: str, last_change: str, cited: list[str]) -> Strategy | None:
    evidence = [insight for name in cited if (insight := insights.by_key(store, name))]
    if not evidence:
        return None
    rule = next(iter(rules.by_key(store, (insight.rule for insight in evidence))), None)
    is_checked = rule is not None and rule.basis != Basis.GUESS
    telling = instructions.telling([i for i in evidence if i.status != "dismissed"] or evidence)
    telling = rule.said[-1]._replace(quote=rule.line) if rule and is_checked else telling
    # A guess never instructs an assistant, even if an earlier version adopted it.
    status = "pending" if last_change == "adopted" and not is_checked else _STATUS_AFTER[last_change]
    is_accepted = last_change in ("accept", "reopen")
    is_over = evidence[-1].status in ("superseded", "dismissed")
    is_over |= rule.state != RuleState.IN_FORCE and not is_accepted if rule else not is_accepted
    return Strategy(key, *instructions.when_and_do(telling), status, evidence, is_checked, is_over)

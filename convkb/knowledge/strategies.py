"""Strategies: the rules that keep having to be said, as "when X, do Y". They are a view, and keep no state."""

from typing import Any, NamedTuple

from convkb.config.environment import Environment
from convkb.judge import instructions
from convkb.kinds import Basis, Sort, State
from convkb.knowledge.findings import Quote
from convkb.language import tr
from convkb.ledger.fold import occasions_of
from convkb.store import insights, items
from convkb.store.connection import Store
from convkb.store.items import Item

_EVIDENCE_SHOWN = 10


class Strategy(NamedTuple):
    rule: Item
    when: str
    do: str
    status: str
    """active, pending (it waits for `mark`), retired or dismissed."""
    changed_at: str
    """When it came to have that status."""

    @property
    def id(self) -> str:
        return self.rule.key

    @property
    def text(self) -> str:
        return f"{self.when}{tr('：', ': ')}{self.do}"

    @property
    def evidence(self) -> list[Quote]:
        """Return the latest times that it was said, oldest first."""
        return [Quote.of_exchange(said) for said in self.rule.said[-_EVIDENCE_SHOWN:]]

    @property
    def change(self) -> str:
        """Return the name of the last thing that happened to it."""
        by_person = "accept" if self.rule.basis == Basis.CONFIRMED else "adopted"
        return {"pending": "proposed", "active": by_person, "dismissed": "dismiss"}.get(self.status, self.status)

    @property
    def change_label(self) -> str:
        return {
            "proposed": tr("提出，等你确认", "proposed, awaiting you"),
            "adopted": tr("自动采纳", "adopted"),
            "retired": tr("停用（你后来改了说法）", "retired, as you took it back"),
            "accept": tr("你采纳了", "accepted by you"),
            "dismiss": tr("你撤销了", "dismissed by you"),
        }[self.change]

    @property
    def undone_by(self) -> str:
        """Return the verdict that takes that change back."""
        return "dismiss" if self.status in ("active", "pending") else "reopen"

    def as_json(self, store: Store) -> dict[str, Any]:
        named = {"id": self.id, "text": self.text, "when": self.when, "do": self.do, "status": self.status}
        return named | {"evidence": [each.as_json() for each in insights.of_item(store, self.rule)[-_EVIDENCE_SHOWN:]]}


def everything(store: Store, env: Environment) -> list[Strategy]:
    """Return them in any status, the latest change first."""
    rate = env.settings["evolution.evolution_rate"]
    # Five occasions are needed at a rate of 0, three at the default of 0.5, and never fewer than two.
    needed, may_adopt = int(5 - 3 * rate), rate <= env.settings["evolution.require_human_approval_above"]
    found = []
    for rule in items.of_sorts(store, [Sort.RULE], None, (State.OPEN, State.SUPERSEDED, State.DISMISSED)):
        if rule.occasions >= needed and _is_a_way_of_working(rule):
            is_adopted = rule.basis == Basis.CONFIRMED or (rule.basis == Basis.REVIEWED and may_adopt)
            status = {State.SUPERSEDED: "retired", State.DISMISSED: "dismissed"}.get(State(rule.state))
            since = rule.changed_at if status else occasions_of(rule.said, env.zone)[needed - 1][0].said_at
            when, do = instructions.when_and_do(rule.wording, rule.only_in if rule.has("project") else None)
            found.append(Strategy(rule, when, do, status or ("active" if is_adopted else "pending"), since))
    return sorted(found, key=lambda strategy: strategy.changed_at, reverse=True)


def current(store: Store, env: Environment) -> list[Strategy]:
    """Return the active ones and those that wait for approval, newest first."""
    return [strategy for strategy in everything(store, env) if strategy.status in ("active", "pending")]


def _is_a_way_of_working(rule: Item) -> bool:
    """Return False for a fact to remember, however often it is said, and for an errand."""
    is_a_fact = rule.kind == "remember" and not (rule.has("standing") or instructions.instructs(rule.wording))
    return not is_a_fact and not instructions.is_for_now(rule.wording if rule.reviewed_at else rule.said[-1].quote)

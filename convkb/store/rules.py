"""Rules, and the insights in which each was said."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from convkb.store import insights, state
from convkb.store.connection import IN, Store, listed
from convkb.store.insights import Insight


class Rule(NamedTuple):
    key: str
    line: str
    scope: str
    state: str
    basis: str
    reason: str
    first_said: str
    last_said: str
    withdrawn_by: int | None
    said: list[Insight]
    """One for each message, oldest first."""

    @property
    def sessions(self) -> list[str]:
        return list(dict.fromkeys(insight.session for insight in self.said if insight.session))

    @property
    def project(self) -> str | None:
        """The one that it is limited to."""
        return self.said[-1].project if self.scope == "workspace" else None


def in_states(store: Store, states: Collection[str], since: str = "") -> list[Rule]:
    """Those last said from `since` on, the latest first."""
    return _where(store, f"state {IN} AND last_said >= ?", listed(states), since)


def by_key(store: Store, keys: Iterable[str | None]) -> list[Rule]:
    return _where(store, f"key {IN}", listed(keys))


def starting_with(store: Store, key_prefix: str) -> list[Rule]:
    """Also by the key that a guess had before it was reviewed or joined with an earlier one."""
    return _where(store, "key >= ?1 AND key < ?1 || '~'", key_prefix) or _where(
        store,
        """key IN (SELECT rule FROM messages m JOIN insights i ON i.message_id = m.id
            JOIN sayings ON insight_key = i.key WHERE m.key >= ?1 AND m.key < ?1 || '~')""",
        f"m{key_prefix[1:]}",
    )


def owe(store: Store) -> None:
    state.put(store, state.RULES_OWED, "1")


def replace(store: Store, rules: list[Rule], twins: dict[str, str]) -> list[str]:
    """`twins` names the rule of further insights on the same words. Returns the insights that are affected."""
    standing = "SELECT insight_key, rule, state, basis FROM sayings JOIN rules ON key = rule"
    before = set(store.tuples(standing))
    store.run("DELETE FROM sayings")
    store.run("DELETE FROM rules")
    store.run_many("INSERT INTO rules VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", (rule[:-1] for rule in rules))
    said = [(insight.key, rule.key, 1) for rule in rules for insight in rule.said]
    store.run_many("INSERT OR IGNORE INTO sayings VALUES (?, ?, ?)", said + [(*twin, 0) for twin in twins.items()])
    state.clear(store, state.RULES_OWED)
    return [row[0] for row in before.symmetric_difference(store.tuples(standing))]


def _where(store: Store, condition: str, *parameters: object) -> list[Rule]:
    rows = store.tuples(f"SELECT * FROM rules WHERE {condition} ORDER BY last_said DESC, key", parameters)
    found = {row[0]: Rule._make((*row, [])) for row in rows}
    for insight in insights.of_rules(store, found):
        found[insight.rule].said.append(insight)
    return [rule for rule in found.values() if rule.said]

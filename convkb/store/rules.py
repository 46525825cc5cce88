"""Rules, and the insights in which each was said."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from convkb.kinds import RuleState
from convkb.store import insights, state
from convkb.store.connection import IN, Store, listed
from convkb.store.insights import Insight

ONLY_VERDICTS = "~"
"""Later than any moment: nothing that was said has changed."""


class Saying(NamedTuple):
    insight_key: str
    rule: str
    line: str | None = None
    """None for a further insight on the same words."""
    reason: str | None = None


class Rule(NamedTuple):
    key: str
    line: str
    scope: str
    state: str
    basis: str
    reason: str
    first_said: str
    last_said: str
    ended_at: str
    ended_by: int | None
    said: list[Insight]
    """One for each message, oldest first."""

    @property
    def withdrawn_by(self) -> int | None:
        return self.ended_by if self.state == RuleState.WITHDRAWN else None

    @property
    def sessions(self) -> list[str]:
        return list(dict.fromkeys(insight.session for insight in self.said if insight.session))

    @property
    def project(self) -> str | None:
        """The one that it is limited to."""
        return self.said[-1].project if self.scope == "workspace" else None


_SELECT = f"SELECT {', '.join(Rule._fields[:-1])} FROM rules"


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


def owe(store: Store, since: str = "") -> None:
    """What was said from `since` on has to be gone through again."""
    sql = "INSERT INTO state VALUES (?1, ?2) ON CONFLICT (name) DO UPDATE SET value = min(value, ?2)"
    store.run(sql, (state.RULES_OWED, since))


def may_have_revived(store: Store, moment: str) -> bool:
    """Whether a review said an older rule again from then on. That wipes out an ending which it may have had."""
    sql = """SELECT 1 FROM insights i JOIN sayings ON insight_key = i.key JOIN rules r ON r.key = rule
        WHERE i.kind = 'preference' AND i.said_at >= ?1 AND i.item NOT NULL
        AND r.first_said < ?1 AND r.basis != 'guess'"""
    return bool(store.value(sql, (moment,)))


def sayings(store: Store) -> list[Saying]:
    return store.rows(Saying, "SELECT insight_key, rule, line, reason FROM sayings")


def endings(store: Store, before: str) -> list[tuple[str, str, int | None]]:
    """Key, moment and message."""
    return store.tuples("SELECT key, ended_at, ended_by FROM rules WHERE ended_at != '' AND ended_at < ?", (before,))


def replace(store: Store, rules: list[Rule], said: list[Saying]) -> list[str]:
    """Returns the insights that are affected."""
    standing = "SELECT insight_key, rule, state, basis FROM sayings JOIN rules ON key = rule"
    before = set(store.tuples(standing))
    store.run("DELETE FROM sayings")
    store.run("DELETE FROM rules")
    store.run_many("INSERT INTO rules VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", (rule[:-1] for rule in rules))
    store.run_many("INSERT OR IGNORE INTO sayings VALUES (?, ?, ?, ?)", said)
    state.clear(store, state.RULES_OWED)
    return [row[0] for row in before.symmetric_difference(store.tuples(standing))]


def _where(store: Store, condition: str, *parameters: object) -> list[Rule]:
    rows = store.tuples(f"{_SELECT} WHERE {condition} ORDER BY last_said DESC, key", parameters)
    found = {row[0]: Rule._make((*row, [])) for row in rows}
    for insight in insights.of_rules(store, found):
        found[insight.rule].said.append(insight)
    return [rule for rule in found.values() if rule.said]

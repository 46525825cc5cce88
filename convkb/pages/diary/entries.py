"""A period's insights as a reader wants them: each sentence once."""

from collections import defaultdict
from typing import NamedTuple

from convkb.kinds import HURTING, kind_order, status_label
from convkb.knowledge import rules, statements
from convkb.knowledge.recurring import Life
from convkb.pages.diary.material import Material
from convkb.store.insights import Insight
from convkb.store.rules import Rule


class Entry(NamedTuple):
    insight: Insight
    remarks: list[str]


def by_kind(material: Material) -> dict[str, list[Entry]]:
    """Without complaints, which are told as troubles."""
    found: defaultdict[str, list[Entry]] = defaultdict(list)
    for group in reversed(statements.merged(i for i in _distinct(material.insights) if i.kind != "pain")):
        latest = group[-1]
        status = "" if latest.kind in HURTING else status_label(latest.kind, latest.status)
        remarks = [status, *statements.remarks(group, material.last_day)]
        found[latest.kind].append(Entry(latest, list(filter(None, remarks))))
    return {kind: found[kind] for kind in sorted(found, key=kind_order)}


def worth_remembering(material: Material) -> list[Rule]:
    found = rules.in_force(material.store, material.period)
    return [rule for rule in reversed(found) if any(material.covers(said.session) for said in rule.said)]


def skills_to_draft(material: Material) -> list[Life]:
    enough = material.env.settings["memory.skill_min_sessions"]
    return [entry for entry in material.recurring if entry.suggested_use == "skill" and entry.frequency >= enough]


def _distinct(found: list[Insight]) -> list[Insight]:
    """A sentence of several kinds stands under the surest, but a fix is no complaint and 记住 says the least."""
    best: dict[tuple[str | None, str], Insight] = {}
    for insight in sorted(
        found, key=lambda i: (i.kind != "resolved", i.kind == "remember", -i.confidence, kind_order(i.kind))
    ):
        best.setdefault((insight.message, insight.quote), insight)
    kept = {insight.key for insight in best.values()}
    return [insight for insight in found if insight.key in kept]

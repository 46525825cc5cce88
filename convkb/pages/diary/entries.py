"""A period's insights as a reader wants them: each sentence once."""

from typing import NamedTuple

from convkb.judge.quoting import is_bare_choice
from convkb.kinds import HURTING, Basis, basis_label, kind_order, status_label
from convkb.knowledge import rules, statements
from convkb.knowledge.recurring import Life
from convkb.pages.diary.material import Material
from convkb.store.insights import Insight
from convkb.store.items import Item
from convkb.text.fold import fold


class Notable(NamedTuple):
    insight: Insight
    remarks: list[str]

    @property
    def line(self) -> str:
        """What a reviewer made of it, if one did."""
        return self.insight.gist


def notable(material: Material, told: list[Item]) -> list[Notable]:
    """Guesses last. Complaints are told as troubles, and a rule that is `told` is not told twice."""
    said = {rule.key for rule in told}
    kept = (i for i in _distinct(material.insights) if not _is_passing(i) and i.item not in said)
    found = []
    for group in statements.merged(filter(stands_alone, kept)):
        latest = group[-1]
        status = "" if latest.kind in HURTING else status_label(latest.kind, latest.status)
        remarks = [status, *statements.remarks_on(material.store, latest, material.last_day), basis_label(latest.basis)]
        found.append(Notable(latest, list(filter(None, remarks))))
    return sorted(found, key=lambda e: (e.insight.basis == Basis.GUESS, -e.insight.confidence, e.insight.said_at))


def stands_alone(insight: Insight) -> bool:
    """「C」 answers a question of the moment and is nothing to reread."""
    return insight.basis != Basis.GUESS or not is_bare_choice(fold(insight.quote))


def worth_remembering(material: Material) -> list[Item]:
    found = rules.in_force(material.store, material.period)
    covered = (rule for rule in found if any(material.covers(said.session) for said in rule.said))
    return sorted(covered, key=lambda rule: (rule.basis == Basis.GUESS, -len(rule.said)))


def skills_to_draft(material: Material) -> list[Life]:
    enough = material.env.settings["memory.skill_min_sessions"]
    return [entry for entry in material.recurring if entry.suggested_use == "skill" and entry.frequency >= enough]


def _is_passing(insight: Insight) -> bool:
    """A complaint, or a guess at what is only the back and forth of getting something done."""
    return insight.kind == "pain" or (
        insight.basis == Basis.GUESS and insight.kind in ("intent", "question", "resolved")
    )


def _distinct(found: list[Insight]) -> list[Insight]:
    """A sentence of several kinds stands under the surest, but a fix is no complaint and 记住 says the least."""
    best: dict[tuple[str | None, str], Insight] = {}
    for insight in sorted(
        found, key=lambda i: (i.kind != "resolved", i.kind == "remember", -i.confidence, kind_order(i.kind))
    ):
        best.setdefault((insight.message, insight.quote), insight)
    kept = {insight.key for insight in best.values()}
    return [insight for insight in found if insight.key in kept]

"""A period's insights as a reader wants them: each sentence once, and each problem once."""

from collections import defaultdict
from typing import NamedTuple

from convkb.kinds import HURTING, kind_order, status_label
from convkb.knowledge import statements
from convkb.knowledge.findings import Quote
from convkb.knowledge.recurring import Recurring, priority_label
from convkb.language import tr
from convkb.pages.diary.material import Material
from convkb.store.insights import Insight
from convkb.text.secrets import MASK


class Entry(NamedTuple):
    insight: Insight
    remarks: list[str]


class Problem(NamedTuple):
    insight: Insight
    """The period's first complaint about it."""
    title: str
    is_open: bool
    recurring: Recurring | None


def problems(material: Material) -> list[Problem]:
    """Open ones first, then the most pressing."""
    items = {entry.item.id: entry for entry in material.recurring if entry.item.kind == "pain"}
    groups: defaultdict[object, list[Insight]] = defaultdict(list)
    for insight in _distinct(material.insights):
        if insight.kind in HURTING:
            episode = material.episodes.get(insight.episode_id)
            is_recurring = episode and episode.counted and episode.item_id in items
            groups[episode.item_id if episode and is_recurring else episode or insight.key].append(insight)
    found = []
    for subject, group in groups.items():
        recurring = items[subject] if isinstance(subject, int) else None
        episode = material.episodes.get(group[0].episode_id)
        title = recurring.item.title if recurring else episode.title if episode else group[0].quote
        is_open = (recurring.item.status if recurring else group[-1].status) == "open"
        found.append(Problem(group[0], title, is_open, recurring))
    ranks = {id_: rank for rank, id_ in enumerate(items)}
    return sorted(found, key=lambda p: (not p.is_open, ranks[p.recurring.item.id] if p.recurring else len(ranks)))


def by_kind(material: Material) -> dict[str, list[Entry]]:
    found: defaultdict[str, list[Entry]] = defaultdict(list)
    shown = {problem.insight.key: problem for problem in problems(material)}
    for problem in shown.values():
        found["pain"].append(Entry(problem.insight, _standing(problem)))
    others = (i for i in _distinct(material.insights) if i.kind != "pain" and i.key not in shown)
    for group in reversed(statements.merged(others)):
        latest = group[-1]
        status = "" if latest.kind in HURTING else status_label(latest.kind, latest.status)
        remarks = [status, *statements.remarks(group, material.last_day)]
        found[latest.kind].append(Entry(latest, list(filter(None, remarks))))
    return {kind: found[kind] for kind in sorted(found, key=kind_order)}


def worth_remembering(material: Material) -> list[Insight]:
    """What the person said should hold from now on."""
    lasting = (
        insight
        for insight in material.of_kind("remember", "preference", "lesson")
        if insight.status == "open"
        and MASK not in insight.quote
        and not any(map(insight.has, ("one-off", "pasted", "group")))
        and (insight.kind == "remember" or insight.has("standing") or insight.repeats)
    )
    errands = {(i.message, i.quote) for i in material.of_kind("todo", "money")}
    return [
        group[-1] for group in reversed(statements.merged(i for i in lasting if (i.message, i.quote) not in errands))
    ]


def skills_to_draft(material: Material) -> list[Recurring]:
    enough = material.env.settings["memory.skill_min_sessions"]
    return [entry for entry in material.recurring if entry.suggested_use == "skill" and len(entry.sessions) >= enough]


def openings(material: Material, entry: Recurring) -> list[Quote]:
    """The words with which each occurrence began, oldest first."""
    return [Quote.of_episode(episode) for episode in entry.episodes if material.covers(episode.session)]


def _distinct(found: list[Insight]) -> list[Insight]:
    """A sentence of several kinds stands under the surest, but a fix is no complaint and 记住 says the least."""
    best: dict[tuple[str | None, str], Insight] = {}
    for insight in sorted(
        found, key=lambda i: (i.kind != "resolved", i.kind == "remember", -i.confidence, kind_order(i.kind))
    ):
        best.setdefault((insight.message, insight.quote), insight)
    kept = {insight.key for insight in best.values()}
    return [insight for insight in found if insight.key in kept]


def _standing(problem: Problem) -> list[str]:
    recurring = problem.recurring
    count = recurring.in_seven_days if recurring else 1
    return [
        status_label("pain", "open" if problem.is_open else "done"),
        tr(f"7 天内 {count} 次", f"{count} in 7 days"),
        tr("优先级{}", "{} priority").format(priority_label(recurring.priority if recurring else "low")),
    ]

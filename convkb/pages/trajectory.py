"""How the person's questions, views and decisions on each subject moved over a long period."""

from collections import defaultdict
from typing import NamedTuple

from convkb.config.environment import Environment
from convkb.knowledge import statements
from convkb.pages.writing import render
from convkb.store import episodes, insights, items
from convkb.store.connection import Store
from convkb.store.insights import Insight
from convkb.text.times import Period, local

PAGE = "思考轨迹.md"
_KINDS = ("question", "idea", "disagreement", "preference", "lesson", "reflection", "growth", "decision")
_SUBJECTS, _STEPS = 40, 20


class Course(NamedTuple):
    title: str
    steps: list[Insight]
    """The first and the latest, oldest first."""
    left_out: int


def trajectory(store: Store, env: Environment, period: Period) -> str:
    thoughts = [step for group in statements.merged(insights.within(store, period, _KINDS)) for step in group]
    known = {episode.key: episode for episode in episodes.by_key(store, {i.episode for i in thoughts})}
    subject_of: dict[str | None, object] = {}
    subjects: defaultdict[object, list[Insight]] = defaultdict(list)
    for thought in sorted(thoughts, key=lambda thought: (thought.said_at, thought.key)):
        episode = known.get(thought.episode or "")
        # What repeats or reverses an earlier thought continues its course, whatever the conversation was about.
        ended = (old.key for old in items.ended_by(store, [thought.source]))
        earlier = (subject_of[key] for key in (thought.item, *ended) if key in subject_of)
        subject = next(earlier, None) or (episode.subject or episode.key if episode else thought.key)
        subject_of[thought.item or thought.key] = subject
        subjects[subject].append(thought)
    moving = [steps for steps in subjects.values() if len({local(i.said_at, env.zone).date() for i in steps}) > 1]
    courses = [
        Course(
            (known[steps[0].episode].title if steps[0].episode in known else "") or steps[0].quote,
            steps[:1] + steps[1:][1 - _STEPS :],
            max(0, len(steps) - _STEPS),
        )
        for steps in sorted(moving, key=len, reverse=True)[:_SUBJECTS]
    ]
    return render(env, "trajectory.md.j2", period=period, courses=courses, more=len(moving) - len(courses))

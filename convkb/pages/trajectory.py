"""How the person's questions, views and decisions on each topic moved over a long period."""

from collections import defaultdict

from convkb.config.environment import Environment
from convkb.knowledge.topics import topics_in
from convkb.pages.diary.entries import statements_in
from convkb.pages.writing import render
from convkb.store import items
from convkb.store.connection import Store
from convkb.store.items import Item
from convkb.text.times import Period, local

PAGE = "思考轨迹.md"
_KINDS = ("question", "idea", "disagreement", "preference", "lesson", "reflection", "growth", "decision")


def trajectory(store: Store, env: Environment, period: Period) -> str:
    """Return the page: a course of statements for each topic that was thought about on several days."""
    topics = topics_in(store, period)[::-1]
    titles = {episode.key: topic.label for topic in topics for episode in topic.episodes}
    titles |= {said.key: topic.label for topic in topics for said in topic.item.said}
    courses: defaultdict[str, list[Item]] = defaultdict(list)
    for step in sorted(statements_in(store, period), key=lambda item: item.said[0].said_at):
        if step.kind in _KINDS:
            first = step.said[0]
            # What replaces an earlier statement continues its course, whatever the conversation was about.
            names = (*(old.key for old in items.ended_by(store, [first.key])), first.key, first.episode)
            titles[step.key] = next((titles[name] for name in names if name in titles), step.project or step.wording)
            courses[titles[step.key]].append(step)
    moving = [
        (title, steps)
        for title, steps in sorted(courses.items(), key=lambda course: -len(course[1]))
        if len({local(said.said_at, env.zone).date() for step in steps for said in step.said}) > 1
    ]
    return render(env, "trajectory.md.j2", period=period, courses=moving)

from convkb.cli.base import Help, caught_up, define, json_option, period_of, when_argument
from convkb.cli.output import say, say_json
from convkb.kinds import basis_label
from convkb.knowledge.topics import topics_in
from convkb.language import tr
from convkb.recall.coverage import nothing_in
from convkb.text.display import one_line
from convkb.text.keys import short


@define(
    "topics",
    Help("这段时间聊了哪些主题，默认最近 7 天。", "What a period was about; 7 days by default."),
    "convkb topics 上周",
)
@when_argument
@json_option
def command(when: tuple[str, ...], as_json: bool) -> None:
    period = period_of(when, 7)
    with caught_up() as (store, _, stale):
        found = topics_in(store, period)
        if as_json:
            say_json({"range": period.as_json(), "items": [topic.as_json() for topic in found]}, stale)
            return
        heading = tr(f"{period.label} 有 {len(found)} 个主题。", f"{period.label}: {len(found)} topics.")
        say(heading if found else nothing_in(store, period), bold=bool(found))
    for topic in found:
        count = tr("{} 段对话", "{} conversation(s)").format(len(topic.sessions))
        say(
            " · ".join(
                filter(None, (one_line(topic.label), count, basis_label(topic.item.basis), short(topic.item.id)))
            )
        )

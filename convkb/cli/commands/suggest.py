from convkb.cli.base import Help, caught_up, define, json_option
from convkb.cli.output import say, say_json
from convkb.language import tr
from convkb.profile.suggestions import suggestions
from convkb.text.display import one_line, when
from convkb.text.keys import short


@define(
    "suggest",
    Help(
        "哪些事值得交给助手定时做，或者专门解决一次。",
        "Tasks worth automating, and problems worth settling for good.",
    ),
    "convkb suggest",
)
@json_option
def command(as_json: bool) -> None:
    with caught_up() as (store, env, stale):
        found = suggestions(store, env)
    if as_json:
        say_json({"suggestions": [suggestion.as_json() for suggestion in found]}, stale)
        return
    for number, entry in enumerate(found, 1):
        latest = entry.evidence[0]
        say(f"{number}. {one_line(entry.text)}{tr('：', ': ')}{entry.advice}", bold=True)
        say("   " + when(latest.sent_at, env.now) + tr("「{}」", " “{}”").format(one_line(latest.text, 70)))
        figures = tr("{} 次 · 把握 {:.0%} · 规律性 {:.0%}", "{} times · {:.0%} sure · {:.0%} regular")
        say(f"   {figures.format(entry.frequency, entry.confidence, entry.regularity)} · {short(entry.id)}", dim=True)
    if found:
        say(tr("\n不想再看到某一条：convkb mark 编号 dismiss", "\nTo silence one: convkb mark ID dismiss"), dim=True)
    else:
        say(tr("暂时没有足够有把握的建议。", "Nothing is sure enough to suggest yet."))

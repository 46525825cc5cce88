from itertools import groupby

import click

from convkb.cli.base import Help, caught_up, define, json_option
from convkb.cli.output import say, say_json, styled, warn_of_edits
from convkb.knowledge import strategies
from convkb.language import tr
from convkb.pages.profile_pages import user_model, write_user_model
from convkb.profile.portrait import profile
from convkb.profile.traits import aspect_label
from convkb.text.display import one_line, when
from convkb.text.keys import short


@define(
    "profile",
    Help(
        "从对话里看到的你：偏好、常聊的事、说话和做决定的方式、活跃时段，以及反复纠正过的做法。",
        "You, as your conversations show you: preferences, interests, ways of speaking and deciding, active hours, "
        "and strategies.",
    ),
    "convkb profile",
)
@json_option
def command(as_json: bool) -> None:
    with caught_up() as (store, env, stale):
        traits, ways = profile(store, env), strategies.current(store, env)
        described = [strategy.as_json(store) for strategy in ways]
        pages = [] if stale else write_user_model(store, env, traits)
    warn_of_edits(pages)
    if as_json:
        say_json(user_model(traits) | {"strategies": described}, stale)
        return
    if not traits and not ways:
        say(tr("对话还太少，暂时看不出什么。多聊几天再来看。", "Too few conversations to tell yet."))
        return
    for aspect, group in groupby(traits, lambda trait: trait.aspect):
        say(aspect_label(aspect), bold=True)
        for trait in group:
            latest = trait.evidence[0]
            sure = tr(
                f"把握 {trait.confidence:.0%}，见于 {trait.days} 天",
                f"{trait.confidence:.0%} sure, on {trait.days} day(s)",
            )
            key = short(trait.id or latest.message)
            details = (sure, when(latest.sent_at, env.now), _awaiting(key) if trait.doubted else key)
            click.echo(f"  {styled(one_line(trait.text, 80))}  {styled(' · '.join(details), dim=True)}")
    if ways:
        say(tr("反复纠正过的做法", "Strategies"), bold=True)
    for strategy in ways:
        key = short(strategy.id)
        remark = _awaiting(key) if strategy.status == "pending" else key
        click.echo(f"  {styled(strategy.text)}  {styled(remark, dim=True)}")
    if pages:
        say(tr(f"\n每一条的依据见 {pages[0].path}", f"\nThe evidence for each is in {pages[0].path}"), dim=True)


def _awaiting(key: str) -> str:
    return tr(f"等你确认：convkb mark {key} accept", f"awaits you: convkb mark {key} accept")

import click

from convkb.cli.base import Help, confirm, define, environment, json_option, yes_option
from convkb.cli.output import say, say_json, warn
from convkb.errors import BadInput
from convkb.language import tr
from convkb.upkeep.schedule import NATIVE, SCHEDULERS
from convkb.upkeep.schedule.scheduler import SystemScheduler


@define(
    "schedule",
    Help(
        "让电脑每天 23:00 和周日 21:00 自动整理。\n不加 --install 时只显示会装什么，不做改动。",
        "Have cycle run daily at 23:00 and on Sundays at 21:00.\nWithout --install it only prints what it would add.",
    ),
    "convkb schedule",
    "convkb schedule --install",
    "convkb schedule --for workbuddy",
)
@click.option(
    "--for",
    "name",
    type=click.Choice(list(SCHEDULERS)),
    default=NATIVE,
    help=Help("由谁来定时，默认用这台电脑自带的。", "Which scheduler; this system's own by default."),
)
@click.option("--install", is_flag=True, help=Help("确认后装上。", "Install it, after confirmation."))
@click.option("--remove", is_flag=True, help=Help("确认后取消自动整理。", "Remove it, after confirmation."))
@yes_option
@json_option
def command(name: str, install: bool, remove: bool, yes: bool, as_json: bool) -> None:
    if install and remove:
        raise BadInput(tr("--install 和 --remove 只能选一个。", "Choose one of --install and --remove."))
    scheduler = SCHEDULERS[name](environment())
    place, definition, changed = scheduler.place(), scheduler.definition(), False
    if not isinstance(scheduler, SystemScheduler):
        if install or remove:
            raise BadInput(
                tr(
                    "WorkBuddy 的自动化只能在 WorkBuddy 里建立或删除。"
                    "运行 convkb schedule --for workbuddy，把那段话发给它。",
                    "Only WorkBuddy can change its automations. Send it what convkb schedule --for workbuddy prints.",
                )
            )
        outcome = tr("把上面这段话发给 WorkBuddy，它会建好自动化。", "Send that to WorkBuddy, and it will set them up.")
    elif remove:
        confirm(tr(f"从{place}里取消自动整理？", f"Remove the nightly run from {place}?"), yes)
        changed = scheduler.remove()
        outcome = tr("已取消自动整理。", "Removed.") if changed else tr("本来就没有装。", "It was not installed.")
    elif install:
        if not yes:
            warn(definition)
        confirm(tr(f"把上面的内容加到{place}？", f"Add this to {place}?"), yes)
        scheduler.install()
        changed = True
        outcome = tr(
            "已装好：每天 23:00 和周日 21:00 自动整理；那时没开机，开机后会补上。取消：convkb schedule --remove",
            "Installed: daily at 23:00 and Sundays at 21:00, or at the next chance. To stop: convkb schedule --remove",
        )
    else:
        again = "convkb schedule --install" + ("" if name == NATIVE else f" --for {name}")
        outcome = tr(f"还没有做任何改动。要加到{place}：{again}", f"Nothing changed. To add it to {place}: {again}")
    if as_json:
        say_json({"scheduler": name, "place": place, "definition": definition, "changed": changed})
    elif install or remove:
        say(outcome)
    else:
        say(definition.rstrip())
        warn(f"\n{outcome}")

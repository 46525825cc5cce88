import click

from convkb.cli.base import Help, define, environment, json_option
from convkb.cli.output import say, say_json, styled
from convkb.cli.progress import TerminalProgress
from convkb.errors import ConvkbError
from convkb.language import tr
from convkb.upkeep.doctor.check import FAULT, OK, REPAIRED, WARNING, Check
from convkb.upkeep.doctor.examination import examine

_DETAILS_SHOWN = 12


@define(
    "doctor",
    Help(
        "检查哪里有问题：能修的直接修，其余的告诉你怎么办。",
        "Check for faults, repair what can be rebuilt, and say how to mend the rest.",
    ),
    "convkb doctor",
)
@click.option("--all", "show_all", is_flag=True, help=Help("列出每一处跳过的行。", "List every skipped line."))
@json_option
def command(show_all: bool, as_json: bool) -> None:
    try:
        checks = examine(environment(), TerminalProgress())
    except ConvkbError as error:
        checks = [Check("settings", FAULT, tr("设置读不了。", "The settings cannot be read."), str(error))]
    is_healthy = all(check.status != FAULT for check in checks)
    if as_json:
        say_json({"healthy": is_healthy, "checks": [check._asdict() for check in checks]})
    else:
        for check in checks:
            _print(check, None if show_all else _DETAILS_SHOWN)
    if not is_healthy:
        raise click.exceptions.Exit(1)


def _print(check: Check, limit: int | None) -> None:
    # Words, since a GBK console has no tick marks.
    label, colour = {
        OK: (tr("正常", "ok"), "green"),
        REPAIRED: (tr("已修", "repaired"), "cyan"),
        WARNING: (tr("注意", "warning"), "yellow"),
        FAULT: (tr("故障", "fault"), "red"),
    }[check.status]
    click.echo(f"{styled(f'[{label}]', colour=colour)} {styled(check.summary)}")
    lines = list(check.details[:limit])
    if more := len(check.details) - len(lines):
        lines.append(tr(f"还有 {more} 处，加 --all 看全部。", f"{more} more; --all lists them."))
    for line in (*lines, *(f"→ {line}" for line in check.remedy.splitlines())):
        say(f"       {line}")

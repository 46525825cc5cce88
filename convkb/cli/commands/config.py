import json
import os

import click

from convkb.cli.base import Help, define, environment, json_option
from convkb.cli.output import say, say_json, warn
from convkb.config import settings
from convkb.config.editing import parsed, set_value
from convkb.config.environment import Environment, convkb_home
from convkb.judge.criteria import known_kind
from convkb.language import tr


@define(
    "config",
    Help("查看设置；写上 KEY 和 VALUE 就是修改一项。", "Show the settings; with KEY and VALUE, change one."),
    "convkb config",
    "convkb config report.max_days 365",
)
@click.argument("key", required=False)
@click.argument("value", required=False)
@json_option
def command(key: str | None, value: str | None, as_json: bool) -> None:
    path, defaults = convkb_home(os.environ) / "config.toml", settings.defaults()
    if key is None:
        shown = environment().settings
    elif value is None:
        shown = {key: environment().settings[settings.known_key(key, defaults)]}
    else:
        if key == "mining.disabled_kinds":
            own_cues = settings.read_own(path.with_name("cues.toml"))
            value = json.dumps([known_kind(name, own_cues) for name in parsed(value, [])])
        env = click.get_current_context().obj  # an error, if the settings are broken
        before = env.settings.get(key) if isinstance(env, Environment) else None
        shown = {key: set_value(path, key, value)}
        if isinstance(before, list) and (dropped := ", ".join(name for name in before if name not in shown[key])):
            warn(
                tr(
                    f"原来的 {dropped} 不在里面了。要保留的话，请一起写上，用逗号隔开。",
                    f"It no longer has {dropped}. To keep them, write them all, with commas between.",
                )
            )
    if as_json:
        say_json({"path": str(path), "settings": shown})
        return
    if key is None:
        say(f"# {path}", dim=True)
    for name, current in shown.items():
        changed = tr("  # 改过", "  # changed") if key is None and current != defaults[name] else ""
        say(f"{name} = {json.dumps(current, ensure_ascii=False)}{changed}")

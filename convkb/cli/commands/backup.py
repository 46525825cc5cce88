from pathlib import Path

import click

from convkb.cli.base import GivenPath, Help, caught_up, define, json_option
from convkb.cli.output import say, say_json
from convkb.language import tr
from convkb.upkeep.backup import back_up


@define(
    "backup",
    Help(
        "把整个库备份成一个文件，并校验它。\n不写位置时放在 backups 文件夹；也可以写一个文件夹或新文件名。",
        "Write a verified snapshot of the store to one file.\nIt goes into backups/, or the folder or file given.",
    ),
    "convkb backup",
    "convkb backup my-backups",
)
@click.argument("target", required=False, type=GivenPath())
@json_option
def command(target: Path | None, as_json: bool) -> None:
    with caught_up(salvages=True) as (store, env, stale):
        path = back_up(store, env, target)
    size = path.stat().st_size
    if as_json:
        say_json({"path": str(path), "bytes": size}, stale)
        return
    say(tr(f"已备份并校验：{path}（{size / 1e6:.1f} MB）", f"Backed up and verified: {path} ({size / 1e6:.1f} MB)"))
    say(tr(f'需要恢复时：convkb merge "{path}"', f'To restore it: convkb merge "{path}"'), dim=True)

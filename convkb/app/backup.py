"""Snapshots of the store. One gets its name only after it has been verified."""

import json
import os
import re
from pathlib import Path

from convkb.config.environment import Environment
from convkb.errors import ConvkbError
from convkb.files import retry_while_held, write_atomically
from convkb.language import tr
from convkb.store import copies, state
from convkb.store.connection import Store

_ELSEWHERE = "backups elsewhere"
_DATED = re.compile(r"(convkb|snapshot)-(\d{8}-\d{6})(?:-(\d+))?\.db")


def back_up(store: Store, env: Environment, target: Path | None = None) -> Path:
    """Into backups/, into the folder `target`, or to `target` itself if it has an extension. Never over a file."""
    target = (target or env.backups).absolute()
    if target.is_dir() or not (target.suffix or target.exists()):
        target = _unused_name(target, "convkb", env)
    elif target.exists():
        raise ConvkbError(
            tr(
                f"{target} 已经存在，没有覆盖它。请换一个文件名，或只写文件夹。",
                f"{target} exists and is left untouched. Give another name, or just a folder.",
            )
        )
    if not target.is_relative_to(env.backups):
        # Noted first, so that there is no copy that forget does not know of.
        with store.transaction():
            state.put(store, _ELSEWHERE, json.dumps(list(dict.fromkeys([*_elsewhere(store), str(target)]))))
    _write(store, target)
    return target


def rotate_snapshots(store: Store, env: Environment) -> Path:
    """A snapshot of the store and the settings. Older ones go; a backup that the person made never does."""
    target = _unused_name(env.backups, "snapshot", env)
    _write(store, target)
    settings = (env.home / "config.toml", env.own_cues, env.user_dictionary)
    for path in filter(Path.is_file, settings):
        write_atomically(target.with_suffix(f".{path.name}"), path.read_bytes())
    older = [path for path in _dated(env.backups, "snapshot") if path != target]
    for old in older[::-1][env.settings["cycle.keep_snapshots"] - 1 :]:
        for path in (*(old.with_suffix(f".{path.name}") for path in settings), old):
            path.unlink(missing_ok=True)
    return target


def known_backups(store: Store, env: Environment) -> list[Path]:
    """Every file in backups/, and the snapshots written elsewhere that are still within reach."""
    paths = {*env.backups.rglob("*"), *map(Path, _elsewhere(store))}
    return sorted(filter(os.path.isfile, paths))


def latest_backup_in(folder: Path) -> Path | None:
    return next(reversed(_dated(folder, "convkb", "snapshot")), None)


def _elsewhere(store: Store) -> list[str]:
    paths: list[str] = json.loads(state.get(store, _ELSEWHERE) or "[]")
    return paths


def _dated(folder: Path, *purposes: str) -> list[Path]:
    """Oldest first."""
    names = filter(None, (_DATED.fullmatch(path.name) for path in folder.glob("*.db")))
    wanted = (name for name in names if name[1] in purposes)
    return [folder / name[0] for name in sorted(wanted, key=lambda name: (name[2], int(name[3] or 0)))]


def _unused_name(folder: Path, purpose: str, env: Environment) -> Path:
    stem = f"{purpose}-{env.now:%Y%m%d-%H%M%S}"
    names = filter(None, (re.fullmatch(rf"{stem}(?:-(\d+))?\.db", path.name) for path in folder.glob(f"{stem}*")))
    last = max((int(name[1] or 1) for name in names), default=0)
    return folder / (f"{stem}-{last + 1}.db" if last else f"{stem}.db")


def _write(store: Store, target: Path) -> None:
    target.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    draft = target.with_name(f".{target.name}.{os.urandom(4).hex()}.tmp")
    draft.touch(mode=0o600, exist_ok=False)
    try:
        if not copies.write(store, draft):
            raise ConvkbError(
                tr(
                    "备份没有通过校验，已丢弃。请运行 convkb doctor 检查数据库，或换一个磁盘再试。",
                    "The backup failed verification and was discarded. Run convkb doctor, or try another disk.",
                )
            )
        with draft.open("r+b") as file:
            os.fsync(file.fileno())  # VACUUM INTO does not
        retry_while_held(lambda: os.replace(draft, target))
    finally:
        draft.unlink(missing_ok=True)

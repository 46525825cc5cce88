"""Changing one setting, with the person's comments and layout kept."""

import tomllib
from pathlib import Path
from typing import Any

import tomlkit

from convkb.config import settings
from convkb.files import write_atomically


def set_value(path: Path, key: str, typed: str) -> Any:
    known = settings.defaults()
    value = settings.checked(key, parsed(typed, known[settings.known_key(key, known)]), known)
    try:
        document = tomlkit.parse(settings.read_own(path))
    except tomlkit.exceptions.TOMLKitError as error:
        raise settings.unusable(path, error) from error
    section, _, name = key.rpartition(".")
    if not isinstance(document.get(section, {}), dict):
        del document[section]  # such as `semantic = true`, which stops every other command
    (document.setdefault(section, tomlkit.table()) if section else document)[name] = value
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    write_atomically(path, tomlkit.dumps(document).encode())
    return value


def parsed(typed: str, default: Any) -> Any:
    if isinstance(default, str):
        return typed
    try:
        value = tomllib.loads(f"value = {typed.lower() if isinstance(default, bool) else typed}")["value"]
    except tomllib.TOMLDecodeError:
        value = typed
    if isinstance(default, list) and not isinstance(value, list):
        # Shells strip the quotes from ["a", "b"], and people type a, b.
        items = typed.removeprefix("[").removesuffix("]").replace("，", ",").replace("、", ",").split(",")
        return [item.strip(" \"'") for item in items if item.strip()]
    return value

"""The effective settings: defaults.toml, overlaid with the person's config.toml."""

import tomllib
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from convkb.errors import BadInput, ConvkbError
from convkb.language import tr
from convkb.text.decoding import decode

Settings = dict[str, Any]
"""Values by dotted key, such as `report.max_days`."""

DEFAULTS_FILE = Path(__file__).with_name("defaults.toml")
_CHOICES = {"language": ("zh", "en")}


def defaults() -> Settings:
    return _flatten(tomllib.loads(DEFAULTS_FILE.read_text("utf-8")))


def load(path: Path) -> Settings:
    known = defaults()
    try:
        own = _flatten(tomllib.loads(read_own(path)))
        return known | {key: checked(key, value, known) for key, value in own.items()}
    except (tomllib.TOMLDecodeError, BadInput) as error:
        raise unusable(path, error) from error


def unusable(path: Path, error: Exception) -> ConvkbError:
    return ConvkbError(
        tr(
            f"设置文件 {path} 有误：{error}\n请改正或删掉这一行。Windows 路径请放在单引号里，如 'D:\\笔记'。",
            f"The settings in {path} are wrong: {error}\nCorrect or delete that line. "
            "Put Windows paths in single quotes, as in 'D:\\notes'.",
        )
    )


def read_own(path: Path) -> str:
    """Return the text of a file that the person edits, however Notepad saved it, or nothing if it is missing."""
    try:
        return decode(path.read_bytes(), path).text
    except (FileNotFoundError, NotADirectoryError):
        return ""


def known_key(key: str, known: Settings) -> str:
    if key in known:
        return key
    same_ending = [name for name in known if name.endswith("." + key.rpartition(".")[2])]
    nearest = (same_ending or get_close_matches(key, known, n=1, cutoff=0))[0]
    raise BadInput(tr(f"没有 {key} 这项设置，最接近的是 {nearest}。", f"No setting {key}; the nearest is {nearest}."))


def checked(key: str, value: Any, known: Settings) -> Any:
    """Return the value if it has its default's type. A fraction must lie in 0..1, and a count be positive."""
    default = known[known_key(key, known)]
    if key in _CHOICES:
        fits, wanted = value in _CHOICES[key], " / ".join(_CHOICES[key])
    elif isinstance(default, bool):
        fits, wanted = isinstance(value, bool), "true / false"
    elif isinstance(default, float):
        fits, wanted = type(value) in (int, float) and 0 <= value <= 1, tr("0 到 1 之间的数", "a number from 0 to 1")
    elif isinstance(default, int):
        fits, wanted = type(value) is int and value > 0, tr("正整数", "a whole number above 0")
    elif isinstance(default, list):
        fits = isinstance(value, list) and all(isinstance(item, str) and item for item in value)
        wanted = tr('文字列表，如 ["甲", "乙"]', 'a list of texts, such as ["a", "b"]')
    else:
        fits, wanted = isinstance(value, str), tr("文字", "text")
    if not fits:
        raise BadInput(
            tr(f"{key} 不能是 {value!r}，应为：{wanted}。", f"{key} cannot be {value!r}; expected {wanted}.")
        )
    return value


def _flatten(table: dict[str, Any], prefix: str = "") -> Settings:
    flat: Settings = {}
    for name, value in table.items():
        flat |= _flatten(value, f"{prefix}{name}.") if isinstance(value, dict) else {prefix + name: value}
    return flat

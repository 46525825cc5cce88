"""Telling the person how to add an optional extra to this very installation."""

import sys
from importlib.util import find_spec

from convkb.language import tr

_PACKAGES = {
    "web": "flask waitress",
    "xlsx": "openpyxl xlrd",
    "semantic": 'huggingface-hub "tokenizers>=1,<2"',
}


def how_to_add(extra: str) -> str:
    """Ends with the command, so that no punctuation is copied with it."""
    # An environment that uv made has no pip.
    installer = '"{}" -m pip install' if find_spec("pip") else 'uv pip install --python "{}"'
    # PowerShell takes a line that starts with a quoted path for a string.
    remark = tr("（PowerShell 里请在开头加 &）", " (in PowerShell, start it with &)")
    remark = remark if sys.platform == "win32" and installer.startswith('"') else ""
    command = f"{installer.format(sys.executable)} {_PACKAGES[extra]}"
    return tr(
        f"可选组件 [{extra}] 还没装，或版本太旧。请运行{remark}：{command}",
        f"The extra [{extra}] is missing or too old. Run{remark}: {command}",
    )

"""Turning whatever went wrong into its likely cause and a remedy."""

import errno
import sqlite3
import sys
from collections.abc import Mapping
from importlib.util import find_spec

from convkb.errors import ConvkbError
from convkb.language import tr

_SQLITE_CANNOT_WRITE = (sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_PERM)
_PACKAGES = {
    "web": "flask waitress",
    "xlsx": "openpyxl xlrd",
    "semantic": 'huggingface-hub "tokenizers>=1,<2"',
}


def explain(error: BaseException) -> str:
    if isinstance(error, ConvkbError):
        return str(error)
    code = getattr(error, "sqlite_errorcode", 0) & 0xFF
    number = error.errno if isinstance(error, OSError) else None
    place = f" {error.filename}" if isinstance(error, OSError) and error.filename else ""
    if code == sqlite3.SQLITE_FULL or number in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
        cause = tr(
            "磁盘满了。请腾出空间后再试，已存的内容不受影响。",
            "The disk is full. Free some space and try again; nothing stored is lost.",
        )
    elif code in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED):
        cause = tr(
            "数据库被别的程序占着，多半是 SQLite 浏览器里有没保存的改动。请关掉它再试。",
            "Another program holds the store, probably a SQLite browser with unsaved changes. Close it and try again.",
        )
    elif code in _SQLITE_CANNOT_WRITE or number in (errno.EACCES, errno.EPERM, errno.EROFS):
        cause = tr(
            f"写不进{place or ' convkb 的文件夹'}：它是只读的，或正被别的程序占用。"
            "请检查权限、关掉占用它的程序，或换一个文件夹。",
            f"Cannot write to{place or ' the convkb folder'}: it is read-only or held by another program. "
            "Check its permissions, close that program, or choose another folder.",
        )
    elif number in (errno.ENOTDIR, errno.EEXIST, errno.EISDIR, errno.ENOENT):
        cause = tr(
            f"路径{place} 不能用：它不存在，或者文件和文件夹弄反了。请检查这个路径。",
            f"The path{place} cannot be used: it is missing, or a file stands where a folder should. Check the path.",
        )
    elif code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
        cause = tr(
            "数据库文件损坏了。请运行 convkb doctor，它会把内容救出来。",
            "The store is damaged. Run convkb doctor, which salvages what it holds.",
        )
    elif code == sqlite3.SQLITE_IOERR:
        cause = tr(
            "读写数据库时出错，可能是磁盘满了或断开了。请检查磁盘后再试。",
            "Reading or writing the store failed; the disk may be full or disconnected. Check it and try again.",
        )
    else:
        what = f"{type(error).__name__}: {error}"
        cause = tr(
            f"出了意外（{what}）。请运行 convkb doctor 检查。",
            f"Something unexpected happened ({what}). Run convkb doctor.",
        )
    return f"[ERROR-E99] {cause}"


def describe_losses(losses: Mapping[str, int | None]) -> str:
    """Say in words how many rows of a damaged store could not be read, given their count by table."""
    labels = {
        "sessions": tr("对话的标题和项目", "titles and projects of conversations"),
        "messages": tr("消息", "messages"),
        "tool_calls": tr("助手的操作记录", "tool calls"),
        "notes": tr("笔记", "notes"),
        "verdicts": tr("标记", "marks"),
        "plans": tr("计划", "plans"),
    }
    counts: dict[str, list[int | None]] = {}
    for table, count in losses.items():
        counts.setdefault(labels.get(table, tr("其他记录", "other records")), []).append(count)
    return tr("、", ", ").join(
        tr(f"{label}（数量不明）", f"an unknown number of {label}")
        if None in each
        else tr("{1} {0} 条", "{0} {1}").format(sum(filter(None, each)), label)
        for label, each in counts.items()
    )


def how_to_add(extra: str) -> str:
    """Return advice on installing an extra here. It ends with the command, so no punctuation is copied along."""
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

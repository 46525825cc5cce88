"""How another program starts this very convkb, with no help from PATH or from the person's shell profile."""

import os
import re
import shlex
import shutil
import sys
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from convkb.config.environment import Environment
from convkb.errors import ConvkbError
from convkb.hosts.descriptions import CALLS
from convkb.language import tr
from convkb.sources.registry import APPS

# -P: a file in the caller's folder must not shadow a module. -X utf8: on Windows a pipe would be GBK.
_PYTHON_OPTIONS = ("-P", "-X", "utf8", "-m")


def launch_command(env: Environment, *arguments: str, windowless: bool = False, with_path: bool = False) -> list[str]:
    python = Path(sys.executable)  # not resolved: a virtual environment is known by its link
    if windowless and python.with_name("pythonw.exe").exists():
        python = python.with_name("pythonw.exe")
    variables = _variables_to_carry(env) | (_path_to_reviewers(env) if with_path else {})
    carried = [f"{name}={value}" for name, value in variables.items()]
    command = [python.as_posix(), *_PYTHON_OPTIONS, "convkb.cli.launch" if carried else "convkb", *carried, *arguments]
    for word in command:
        if re.search(r"[\x00-\x1f]", word):
            raise ConvkbError(
                tr(
                    f"路径 {word!r} 里有换行之类的特殊字符，别的程序没法用它。请换一个文件夹。",
                    f"The path {word!r} has a control character, so other programs cannot use it. Pick another folder.",
                )
            )
    return command


def shell_line(command: Sequence[str]) -> str:
    if sys.platform == "win32":
        # Assistants there use Git Bash, cmd or PowerShell; double quotes and forward slashes suit all three.
        # PowerShell takes a line that opens with a quote for a string, so the program's folders are quoted singly.
        program = "/".join(part and _quoted(part) for part in command[0].split("/"))
        return " ".join([program, *map(_quoted, command[1:])])
    return shlex.join(command)


def _quoted(word: str) -> str:
    return word if re.fullmatch(r"[\w./:=-]+", word) else f'"{word}"'


def _path_to_reviewers(env: Environment) -> dict[str, str]:
    """Return a PATH with the assistants' programs and the Node.js that runs them, which cron and launchd lack."""
    names = [name for app in CALLS for name in env.settings[f"review.{app}_command"][:1]]
    find = partial(shutil.which, path=env.variables.get("PATH", ""))
    if not any(map(find, names)):
        return {}
    folders = [os.path.dirname(os.path.abspath(path)) for path in map(find, [*names, "node"]) if path]
    return {"PATH": os.pathsep.join(dict.fromkeys([*folders, "/usr/bin", "/bin", "/usr/sbin", "/sbin"]))}


def _variables_to_carry(env: Environment) -> dict[str, str]:
    carried = {app.variable: root.as_posix() for app in APPS if (root := app.moved_root(env))}
    if env.home != env.user_home / ".convkb":
        carried["CONVKB_HOME"] = env.home.as_posix()
    if env.variables.get("TZ"):
        carried["TZ"] = env.variables["TZ"]
    return carried

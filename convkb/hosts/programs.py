"""Running another program: no shell, no window, no waiting for ever."""

import locale
import os
import shutil
import signal
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryFile
from typing import NamedTuple

from convkb.config.environment import Environment
from convkb.errors import ConvkbError
from convkb.language import tr
from convkb.text.display import one_line
from convkb.text.secrets import mask

_NO_WINDOW = getattr(subprocess, "CREATE_NO_WINDOW", 0)
# More is masked than is shown, since the label of a secret may stand before the part that is shown.
_MASKED_TAIL, _REASON_LENGTH = 2000, 300


class Finished(NamedTuple):
    name: str
    status: int
    output: bytes
    errors: bytes

    def checked(self) -> "Finished":
        if self.status:
            said = (self.errors.strip() or self.output.strip()).decode(locale.getencoding(), "replace")
            reason = one_line(mask(said[-_MASKED_TAIL:])[-_REASON_LENGTH:], _REASON_LENGTH) or tr(
                "它没说原因", "it gave no reason"
            )
            raise ConvkbError(
                tr(
                    f"{self.name} 没有成功（返回 {self.status}）：{reason}。请按它的提示处理后再试。",
                    f"{self.name} failed with status {self.status}: {reason}. Put that right and try again.",
                )
            )
        return self


def find_program(env: Environment, name: str) -> str:
    found = shutil.which(name, path=env.variables.get("PATH", ""))
    if found is None:
        raise ConvkbError(
            tr(
                f"这台电脑上找不到 {name} 这个程序。请先安装它，或检查名字和路径。",
                f"The program {name} was not found. Install it, or check its name and path.",
            )
        )
    return found


def run_program(
    env: Environment, command: Sequence[str], given: bytes = b"", seconds: int = 60, apart_in: Path | None = None
) -> Finished:
    """Return how the program ended. With `apart_in`, it runs in that folder and is cut off from the terminal."""
    name = command[0]
    # Files, not pipes: on Windows the wait for a pipe lasts as long as any grandchild holds it.
    with TemporaryFile() as source, TemporaryFile() as output, TemporaryFile() as errors:
        source.write(given)
        source.seek(0)
        process = subprocess.Popen(
            [find_program(env, name), *command[1:]],
            stdin=source,
            stdout=output,
            stderr=errors,
            cwd=apart_in,
            env={**env.variables, "LANGUAGE": "C"},  # untranslated, so that its messages can be recognised
            creationflags=_NO_WINDOW,
            start_new_session=bool(apart_in),
        )
        try:
            # It waits a second at a time, since Windows notices Ctrl+C only between waits.
            for _ in range(seconds):
                with suppress(subprocess.TimeoutExpired):
                    status = process.wait(1)
                    output.seek(0)
                    errors.seek(0)
                    return Finished(name, status, output.read(), errors.read())
        finally:
            if process.poll() is None:
                _stop(process, with_children=bool(apart_in))
    raise ConvkbError(
        tr(
            f"{name} 过了 {seconds} 秒还没结束，已经停掉。请单独运行它，看看卡在哪里。",
            f"{name} was stopped after {seconds} seconds. Run it by itself to see what holds it up.",
        )
    )


def _stop(process: subprocess.Popen[bytes], with_children: bool) -> None:
    """Stop a program. One from npm is only a script, whose child does the work."""
    with suppress(OSError, subprocess.TimeoutExpired):
        if with_children and sys.platform == "win32":
            stopping = ["taskkill", "/F", "/T", "/PID", str(process.pid)]
            subprocess.run(stopping, capture_output=True, timeout=10, creationflags=_NO_WINDOW)
        elif with_children and sys.platform != "win32":
            os.killpg(process.pid, signal.SIGKILL)
    process.kill()
    process.wait()

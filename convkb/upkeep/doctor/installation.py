"""Whether what `setup` put into each assistant is up to date, and still starts."""

from collections.abc import Iterator
from functools import cache

from convkb.assistant.setup.installed import entered_commands, update_notices
from convkb.config.environment import Environment
from convkb.errors import ConvkbError
from convkb.hosts.assistants import installed
from convkb.hosts.descriptions import NAMES
from convkb.hosts.programs import run_program
from convkb.language import tr
from convkb.upkeep.doctor.check import FAULT, OK, WARNING, Check


def checks(env: Environment) -> Iterator[Check]:
    @cache
    def failure_of(command: tuple[str, ...]) -> str:
        """With no input, the server and the hook end as soon as they have started."""
        try:
            run_program(env, command).checked()
        except (ConvkbError, OSError) as error:
            return str(error)
        return ""

    for assistant in installed(env, NAMES):
        commands, label = entered_commands(assistant), assistant.label
        if failures := [f"{path}: {why}" for path, command in commands if (why := failure_of(tuple(command)))]:
            summary = tr(f"{label} 启动不了 convkb。", f"{label} cannot start convkb.")
            yield Check("assistant", FAULT, summary, tr("请运行 convkb setup。", "Run convkb setup."), failures)
        elif commands:
            yield Check("assistant", OK, tr(f"装在 {label} 里的 convkb 能启动。", f"convkb starts inside {label}."))
    for notice in update_notices(env):
        yield Check("assistant_update", WARNING, notice)

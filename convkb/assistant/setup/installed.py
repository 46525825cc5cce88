"""What an earlier `setup` left in the assistants."""

import re
import shlex
from contextlib import suppress
from pathlib import Path

from convkb.assistant.setup.planning import MARKER, plan_install
from convkb.assistant.setup.settings_files import hook_command, server_command
from convkb.config.environment import Environment
from convkb.edits import documents
from convkb.errors import ConvkbError
from convkb.hosts.assistants import Assistant, app_options, installed
from convkb.hosts.descriptions import NAMES
from convkb.language import tr

_SKILL_COMMAND = re.compile(r"^ {4}(\S.* -m convkb.*)$", re.MULTILINE)


def entered_commands(assistant: Assistant) -> list[tuple[Path, list[str]]]:
    """Return the commands that `setup` wrote, each with its file. One in another form is not ours to run."""
    found = []
    with suppress(ValueError, ConvkbError):
        text = documents.read(assistant.skill_file).text
        if MARKER in text and (line := _SKILL_COMMAND.search(text)):
            found.append((assistant.skill_file, [*shlex.split(line[1]), "--version"]))
    found += [(path, server_command(path)) for path in assistant.mcp_files]
    if path := assistant.hooks_file:
        found.append((path, hook_command(path)))
    return [(path, command) for path, command in found if command]


def update_notices(env: Environment) -> list[str]:
    """Return a line for each assistant in which `setup` would now change what it once wrote."""
    names = {assistant.name for assistant in installed(env, NAMES) if entered_commands(assistant)}
    labels = {"skill": tr("技能", "skill"), "mcp": tr("MCP 设置", "MCP entry"), "hooks": tr("钩子", "hooks")}
    notices = []
    for plan in plan_install(env, names, hooks=None):
        assistant = plan.assistant
        server = next(filter(None, map(server_command, assistant.mcp_files)), [])
        # Allow rules that are missing may have been declined, so they are no reason for a notice.
        is_there = {"skill": assistant.skill_file.is_file(), "mcp": bool(server), "hooks": True}
        outdated = dict.fromkeys(labels[step.part] for step in plan.steps if is_there.get(step.part))
        if not (parts := tr("、", ", ").join(outdated)):
            continue
        notice = tr(
            f"{assistant.label} 里的 convkb 需要更新（{parts}）。",
            f"convkb in {assistant.label} is outdated ({parts}). ",
        )
        if server and app_options(env, assistant.name) and "--app" not in server:
            notice += tr(
                "更新之前，它也能整理你和其他助手的对话。", "Until then it can review other assistants' conversations. "
            )
        notices.append(notice + tr("请运行 convkb setup。", "Run convkb setup."))
    return notices

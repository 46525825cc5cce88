"""What `setup` would change in each assistant, and handing that to the safe edit after a yes."""

import os
import sys
from collections.abc import Callable, Collection
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from convkb.assistant.launcher import launch_command, shell_line
from convkb.assistant.setup import settings_files
from convkb.assistant.setup.settings_files import Settings
from convkb.config.environment import Environment
from convkb.edits import documents, safe_edit
from convkb.edits.safe_edit import Edit, edit_for
from convkb.errors import ConvkbError
from convkb.hosts.assistants import Assistant, app_options, installed
from convkb.language import tr
from convkb.store.connection import Store

MARKER = "<!-- convkb:skill"


class Step(NamedTuple):
    part: str
    """skill, mcp, permissions or hooks."""
    edit: Edit
    summary: str
    adds: bool
    """False if it takes the part out."""


class Plan(NamedTuple):
    assistant: Assistant
    steps: list[Step]
    manual: list[str]
    """What the person has to do, because convkb is not sure enough to do it."""
    has_hooks: bool
    """Whether the assistant has hooks once the steps are taken."""

    @property
    def afterwards(self) -> list[str]:
        """Return what the person must do before the host will use the new entries."""
        host, label, parts = self.assistant.host, self.assistant.label, {s.part for s in self.steps if s.adds}
        lines = []
        if "mcp" in parts and host.mcp_needs_trust:
            lines.append(
                tr(
                    f"请到 {label} 的连接器页面信任 convkb，否则它不会启动这个 MCP 服务。",
                    f"Trust convkb on {label}'s connector page; until then it does not start the MCP server.",
                )
            )
        if "hooks" in parts and host.hooks_need_trust:
            lines.append(
                tr(
                    f"请在 {label} 里输入 /hooks，信任 convkb 的两个钩子，否则它们不会运行。",
                    f"Type /hooks in {label} and trust convkb's two hooks; until then they do not run.",
                )
            )
        if "hooks" in parts and host.hooks_need_git_bash and sys.platform == "win32":
            lines.append(tr(f"{label} 的钩子需要先装好 Git Bash。", f"{label}'s hooks need Git Bash to be installed."))
        return lines

    def as_json(self) -> dict[str, object]:
        changes = [{"part": s.part, "path": str(s.edit.path), "summary": s.summary} for s in self.steps]
        about = {"name": self.assistant.name, "root": str(self.assistant.root)}
        return about | {"changes": changes, "manual": self.manual + self.afterwards, "hooks": self.has_hooks}


def plan_install(env: Environment, names: Collection[str], hooks: bool | None, allow: bool = True) -> list[Plan]:
    """Return what installing would change. With `hooks` None, only an assistant that has hooks gets them."""
    return [_Planner(env, assistant).plan(True, hooks, allow) for assistant in installed(env, names)]


def plan_removal(env: Environment, names: Collection[str]) -> list[Plan]:
    return [_Planner(env, assistant).plan(False, hooks=False, allow=False) for assistant in installed(env, names)]


def carry_out(store: Store, env: Environment, plans: list[Plan], purpose: str) -> safe_edit.Change:
    # Assistants may share a skills folder through a link, and the last step on a file includes the earlier ones.
    edits = {step.edit.real_path: step.edit for plan in plans for step in plan.steps}
    change = safe_edit.apply(store, env, list(edits.values()), purpose)
    for plan in plans:
        with suppress(OSError):  # only the empty folder of a removed skill goes
            plan.assistant.skill_file.parent.rmdir()
    return change


class _Planner:
    def __init__(self, env: Environment, assistant: Assistant) -> None:
        self._env, self._assistant = env, assistant
        self._steps: list[Step] = []
        self._manual: list[str] = []
        self._planned: dict[Path, str] = {}

    def plan(self, installs: bool, hooks: bool | None, allow: bool) -> Plan:
        self._skill(installs)
        self._server(installs)
        self._allow_rules(allow)
        if hooks is None:
            hooks = bool((path := self._assistant.hooks_file) and settings_files.hook_command(path))
        has_hooks = self._hooks(hooks)
        steps = [step for step in self._steps if step.edit.changes_anything]
        return Plan(self._assistant, steps, list(dict.fromkeys(self._manual)), has_hooks)

    def _skill(self, wanted: bool) -> None:
        old = documents.read(self._assistant.skill_file)
        if old.data is not None and MARKER not in old.text:
            if wanted:
                self._manual.append(
                    tr(
                        f"{old.path} 不是 convkb 写的，没有动它。把它移走后再运行一次，才能装上技能。",
                        f"{old.path} was not written by convkb and is left alone. Move it away and run setup again.",
                    )
                )
            return
        if not wanted:
            summary = tr("删除技能", "delete the skill")
        elif old.data is None:
            summary = tr("新建技能，教助手怎么用 convkb", "add a skill that teaches the assistant to use convkb")
        else:
            summary = tr("更新技能（旧的会先备份）", "update the skill, after a backup")
        text = _skill_text(self._env, self._assistant.name) if wanted else None
        self._steps.append(Step("skill", edit_for(old, text), summary, wanted))

    def _server(self, wanted: bool) -> None:
        command = launch_command(self._env, "mcp", *app_options(self._env, self._assistant.name))
        line = shell_line(command)
        chosen, is_entered = _server_file(self._assistant) if wanted else None, False
        for path in self._assistant.mcp_files:
            put = partial(settings_files.put_server, path=path, defers_tools=self._assistant.host.defers_tools)
            if path == chosen:
                summary = tr(f"加入 MCP 服务 convkb：{line}", f"add the MCP server convkb: {line}")
                is_entered = self._merge("mcp", path, partial(put, command=command), summary, True)
            else:
                summary = tr("去掉 MCP 服务 convkb", "remove the MCP server convkb")
                self._merge("mcp", path, partial(put, command=None), summary, False)
        if wanted and not is_entered:
            self._manual.append(
                tr(
                    f"可选（有技能就能用）：在它的 MCP 设置里加一个名叫 convkb 的本地（stdio）服务，命令是 {line}",
                    f"Optional, as the skill is enough: in its MCP settings add a stdio server convkb that runs {line}",
                )
            )

    def _allow_rules(self, wanted: bool) -> None:
        if wanted:
            summary = tr(
                "查询和整理对话时不再每次问你；写记忆、改标记不在其中（不想要就加 --no-allow）",
                "let it look up and review with no question, but not write memory or marks (--no-allow declines)",
            )
        else:
            summary = tr("查询和整理对话前恢复询问", "let it ask again before it looks up and reviews")
        if path := self._assistant.permissions_file:
            self._merge("permissions", path, partial(settings_files.put_allow_rules, wanted=wanted), summary, wanted)
        for path in filter(settings_files.is_toml, self._assistant.mcp_files):
            put = partial(settings_files.put_codex_approvals, wanted=wanted)
            self._merge("permissions", path, put, summary, wanted)

    def _hooks(self, wanted: bool) -> bool:
        """Plan to add or remove the hooks, and return whether they will be there."""
        path, command = self._assistant.hooks_file, launch_command(self._env, "context", "--hook")
        line = shell_line(command)
        run: dict[str, Any] = {"command": line}
        # Elsewhere the shell is known, and a line also suits older versions of the host.
        if sys.platform == "win32" and self._assistant.host.hooks_take_args:
            run = {"command": command[0], "args": command[1:]}
        if wanted:
            summary = tr(
                f"对话开始时、你每次发言时运行：{line}", f"at the start of a conversation and of each turn run: {line}"
            )
        else:
            summary = tr("不再自动带上过去的要点", "stop loading the context pack")
        put = partial(settings_files.put_hooks, run=run if wanted else None)
        if path and self._merge("hooks", path, put, summary, wanted):
            return wanted
        if wanted:
            line = shell_line(launch_command(self._env, "context"))
            self._manual.append(
                tr(
                    f"要自动带上过去的要点，请在它的常驻说明（如 AGENTS.md）里加一句：对话开始时先运行 {line}",
                    f"To load the context pack, add to its standing instructions (such as AGENTS.md): First run {line}",
                )
            )
        return False

    def _merge(self, part: str, path: Path, change: Callable[[Settings], None], summary: str, adds: bool) -> bool:
        """Plan a change to a settings file, and return whether it was understood.

        The file may hold tokens, so neither a diff nor an error quotes it.
        """
        try:
            old = documents.read(path)
            text = self._planned.get(path, old.text)
            if (new := settings_files.changed(path, text, change)) != text:
                self._planned[path] = new
                edit = edit_for(old, new if new.strip() else None, f"{path}: {summary}")
                self._steps.append(Step(part, edit, summary, adds))
        except (ValueError, ConvkbError):
            advice = tr(
                f"读不懂 {path}（可能带注释，或格式有误），没有动它。需要的话请手动修改。",
                f"{path} could not be understood (comments, or a mistake) and is left alone. Edit it by hand.",
            )
            self._manual.append(advice)
            return False
        return True


def _server_file(assistant: Assistant) -> Path | None:
    """Return the file for convkb's entry: the one that the host would read if convkb had never made one.

    CodeBuddy reads only the first of its files that exists, so a file of our own would hide the person's servers.
    """
    existing = [path for path in assistant.mcp_files if os.path.isfile(path)]
    theirs = [path for path in existing if not settings_files.holds_only_our_server(path)]
    return next(iter(theirs or existing or assistant.mcp_files), None)


def _skill_text(env: Environment, app: str) -> str:
    text = Path(__file__).with_name(tr("skill-zh.md", "skill-en.md")).read_text(encoding="utf-8")
    text = text.replace(" {apps}", "".join(f" {word}" for word in app_options(env, app)))
    return text.replace("{command}", shell_line(launch_command(env)))

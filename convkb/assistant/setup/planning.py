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
    """Once the steps are taken."""

    @property
    def afterwards(self) -> list[str]:
        """What the host wants from the person before it will use the new entries."""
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
    """With `hooks` None, an assistant that has them keeps them, and no other gets them."""
    plans = []
    for assistant in installed(env, names):
        planner = _Planner(env, assistant)
        planner.skill(wanted=True)
        planner.server(wanted=True)
        planner.allow_rules(wanted=allow)
        wants_hooks = planner.hooks_are_there() if hooks is None else hooks
        has_hooks = planner.hooks(wants_hooks)
        plans.append(Plan(assistant, planner.steps, planner.manual, has_hooks))
    return plans


def plan_removal(env: Environment, names: Collection[str]) -> list[Plan]:
    plans = []
    for assistant in installed(env, names):
        planner = _Planner(env, assistant)
        planner.skill(wanted=False)
        planner.server(wanted=False)
        planner.allow_rules(wanted=False)
        planner.hooks(wanted=False)
        plans.append(Plan(assistant, planner.steps, planner.manual, False))
    return plans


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
        self.steps: list[Step] = []
        self.manual: list[str] = []
        self._planned: dict[Path, str] = {}

    def skill(self, wanted: bool) -> None:
        old = documents.read(self._assistant.skill_file)
        if old.data is not None and MARKER not in old.text:
            if wanted:
                self.manual.append(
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
        self._add(Step("skill", edit_for(old, text), summary, wanted))

    def server(self, wanted: bool) -> None:
        command = launch_command(self._env, "mcp", *app_options(self._env, self._assistant.name))
        line = shell_line(command)
        chosen, is_entered = _server_file(self._assistant) if wanted else None, False
        put_json = partial(settings_files.with_json_server, defers_tools=self._assistant.host.defers_tools)
        for path in self._assistant.mcp_files:
            put = settings_files.with_toml_server if path.suffix == ".toml" else put_json
            if path == chosen:
                summary = tr(f"加入 MCP 服务 convkb：{line}", f"add the MCP server convkb: {line}")
                is_entered = self._merge("mcp", path, partial(put, command=command), summary, True)
            else:
                summary = tr("去掉 MCP 服务 convkb", "remove the MCP server convkb")
                self._merge("mcp", path, partial(put, command=None), summary, False)
        if wanted and not is_entered:
            self.manual.append(
                tr(
                    f"可选（有技能就能用）：在它的 MCP 设置里加一个名叫 convkb 的本地（stdio）服务，命令是 {line}",
                    f"Optional, as the skill is enough: in its MCP settings add a stdio server convkb that runs {line}",
                )
            )

    def allow_rules(self, wanted: bool) -> None:
        if wanted:
            summary = tr(
                "查询和整理对话时不再每次问你；写记忆、改标记不在其中（不想要就加 --no-allow）",
                "let it look up and review with no question, but not write memory or marks (--no-allow declines)",
            )
        else:
            summary = tr("查询和整理对话前恢复询问", "let it ask again before it looks up and reviews")
        if path := self._assistant.permissions_file:
            put = partial(settings_files.with_json_allow_rules, wanted=wanted)
            self._merge("permissions", path, put, summary, wanted)
        elif (path := _server_file(self._assistant)) and path.suffix == ".toml":
            put = partial(settings_files.with_toml_allow_rules, wanted=wanted)
            self._merge("permissions", path, put, summary, wanted)

    def hooks(self, wanted: bool) -> bool:
        """Returns whether they will be there."""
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
        if path and self._merge(
            "hooks", path, lambda t: settings_files.with_hooks(t, run if wanted else None), summary, wanted
        ):
            return wanted
        if wanted:
            line = shell_line(launch_command(self._env, "context"))
            self.manual.append(
                tr(
                    f"要自动带上过去的要点，请在它的常驻说明（如 AGENTS.md）里加一句：对话开始时先运行 {line}",
                    f"To load the context pack, add to its standing instructions (such as AGENTS.md): First run {line}",
                )
            )
        return False

    def hooks_are_there(self) -> bool:
        path = self._assistant.hooks_file
        try:
            return path is not None and bool(settings_files.hook_commands(documents.read(path).text))
        except (ValueError, ConvkbError):
            return False

    def _merge(self, part: str, path: Path, change: Callable[[str], str], summary: str, adds: bool) -> bool:
        """Returns whether the file was understood. It may hold tokens, so neither a diff nor an error quotes it."""
        try:
            old = documents.read(path)
            text = self._planned.get(path, old.text)
            if (new := change(text)) != text:
                self._planned[path] = new
                self._add(Step(part, edit_for(old, new if new.strip() else None, f"{path}: {summary}"), summary, adds))
        except (ValueError, ConvkbError):
            advice = tr(
                f"读不懂 {path}（可能带注释，或格式有误），没有动它。需要的话请手动修改。",
                f"{path} could not be understood (comments, or a mistake) and is left alone. Edit it by hand.",
            )
            self.manual += [] if advice in self.manual else [advice]
            return False
        return True

    def _add(self, step: Step) -> None:
        if step.edit.changes_anything:
            self.steps.append(step)


def _server_file(assistant: Assistant) -> Path | None:
    """Return the file for convkb's entry: the one that the host would read if convkb had never made one.

    CodeBuddy reads only the first of its files that exists, so a file of our own would hide the person's servers.
    """
    existing = [path for path in assistant.mcp_files if os.path.isfile(path)]
    theirs = [path for path in existing if not _holds_only_our_entry(path)]
    return next(iter(theirs or existing or assistant.mcp_files), None)


def _holds_only_our_entry(path: Path) -> bool:
    try:
        text = documents.read(path).text
        return bool(text.strip()) and not settings_files.with_json_server(text, None)
    except (ValueError, ConvkbError):
        return False


def _skill_text(env: Environment, app: str) -> str:
    text = Path(__file__).with_name(tr("skill-zh.md", "skill-en.md")).read_text(encoding="utf-8")
    text = text.replace(" {apps}", "".join(f" {word}" for word in app_options(env, app)))
    return text.replace("{command}", shell_line(launch_command(env)))

"""Where each assistant keeps its skills and settings. A place that is not known for certain is left out."""

from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from convkb.config.environment import Environment
from convkb.edits.documents import real
from convkb.sources.registry import APPS, Source

_MCP_FILES = {"workbuddy": "mcp.json", "claude": ".claude.json", "codex": "config.toml"}
_WITH_HOOKS = ("workbuddy", "codebuddy", "claude")


class Assistant(NamedTuple):
    name: str
    label: str
    root: Path
    mcp_file: Path | None
    hooks_file: Path | None

    @property
    def skill_file(self) -> Path:
        return self.root / "skills" / "convkb" / "SKILL.md"


def app_options(env: Environment, name: str) -> list[str]:
    """By default an assistant reviews only what was said to it, so that no vendor sees anything new."""
    return [] if name in env.settings["review.all_apps"] else ["--app", name]


def assistants_found(env: Environment, names: Collection[str]) -> list[Assistant]:
    found: dict[Path, Assistant] = {}  # WorkBuddy's two folders can be one, linked
    for app in (app for app in APPS if app.name in names):
        # The other apps' second folders are only where old transcripts may lie.
        for root in filter(Path.is_dir, app.roots(env)[: None if app.name == "workbuddy" else 1]):
            hooks_file = root / "settings.json" if app.name in _WITH_HOOKS else None
            found.setdefault(real(root), Assistant(app.name, app.label, root, _mcp_file(env, app, root), hooks_file))
    return list(found.values())


def _mcp_file(env: Environment, app: Source, root: Path) -> Path | None:
    if app.name not in _MCP_FILES:
        return None
    lies_beside_root = app.name == "claude" and not env.variables.get(app.variable)
    return (env.user_home if lies_beside_root else root) / _MCP_FILES[app.name]

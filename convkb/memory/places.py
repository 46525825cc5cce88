"""Where each assistant keeps its memory and skills, and how much of a file it reads."""

import glob
import os
from pathlib import Path
from typing import NamedTuple

from convkb.config.environment import Environment
from convkb.sources.registry import enabled_apps
from convkb.store.sessions import Session

LARGE = 20_000
"""From this many characters any memory file deserves a warning."""
_USER_CUT = 4_000
_WORKSPACE_CUT = 8_000
"""The lowest at which WorkBuddy has been seen to cut a workspace's memory."""
_PERSONA = {"IDENTITY.md": "identity", "USER.md": "person", "SOUL.md": "tone"}
# The rules file under the app's root, and under a working directory.
_RULES = {
    "workbuddy": ("MEMORY.md", ".workbuddy/memory/MEMORY.md"),
    "claude": ("CLAUDE.md", "CLAUDE.md"),
    "codex": ("AGENTS.md", "AGENTS.md"),
    "openclaw": ("MEMORY.md", ""),
}


class Place(NamedTuple):
    path: Path
    app: str
    scope: str
    """user or workspace."""
    job: str = "rules"
    """rules, identity, person or tone."""
    cut: int | None = None
    """How many characters the app reads, if not all."""

    @property
    def workspace_folder(self) -> Path | None:
        return self.path.parents[_RULES[self.app][1].count("/")] if self.scope == "workspace" else None


class Assistant(NamedTuple):
    app: str
    root: Path

    @property
    def rules(self) -> Place:
        cut = _USER_CUT if self.app == "workbuddy" else None
        return Place(self.root / _RULES[self.app][0], self.app, "user", cut=cut)

    @property
    def user_files(self) -> list[Place]:
        """All that it loads wherever it works."""
        persona = _PERSONA if self.app in ("workbuddy", "openclaw") else {}
        return [self.rules, *(Place(self.root / name, self.app, "user", job) for name, job in persona.items())]

    @property
    def skills(self) -> Path:
        return self.root / "skills"

    def skill_names(self, workspace: Place | None = None) -> set[str]:
        """Of those installed for the person and, if given, in a workspace."""
        folders = [self.skills]
        if workspace and (cwd := workspace.workspace_folder):
            folders += (cwd / own / "skills" for own in (f".{self.app}", ".codebuddy", ".agents"))
        return {file.parent.name.lower() for folder in folders for file in folder.glob("*/SKILL.md")}

    def workspace(self, env: Environment, cwd: str | None) -> Place | None:
        """None for the home folder and for one that is gone or was on another system."""
        name = _RULES[self.app][1]
        if not name or not cwd or not os.path.isabs(cwd) or not os.path.isdir(cwd) or Path(cwd) == env.user_home:
            return None
        cut = _WORKSPACE_CUT if self.app == "workbuddy" else None
        return Place(Path(cwd) / name, self.app, "workspace", cut=cut)


def installed(env: Environment) -> list[Assistant]:
    roots = ((app.name, root) for app in enabled_apps(env) if app.name in _RULES for root in app.roots(env))
    distinct: dict[str, Assistant] = {}
    for app, root in roots:
        if root.is_dir():
            distinct.setdefault(
                os.path.realpath(root), Assistant(app, root / "workspace" if app == "openclaw" else root)
            )
    return list(distinct.values())


def assistant_of(assistants: list[Assistant], session: Session | None) -> Assistant | None:
    """The one that held the conversation."""
    if session is None:
        return next(iter(assistants), None)
    if sum(assistant.app == session.source for assistant in assistants) > 1:
        pattern = f"projects/*/{glob.escape(Path(session.session).name)}.jsonl"
        assistants = sorted(assistants, key=lambda assistant: not any(assistant.root.glob(pattern)))
    return assistant_for(assistants, session.source, session.cwd)


def assistant_for(assistants: list[Assistant], source: str, cwd: str | None) -> Assistant | None:
    """What was said to an app whose memory is unknown goes to the first that is installed."""
    own = [assistant for assistant in assistants if assistant.app == source]
    # Each of OpenClaw's agents has a workspace of its own, with the memory in it.
    if own and source == "openclaw" and cwd and os.path.isabs(cwd) and os.path.isfile(os.path.join(cwd, "SOUL.md")):
        return Assistant(source, Path(cwd))
    return next(iter(own or assistants), None)

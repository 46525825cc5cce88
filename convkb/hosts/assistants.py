"""The hosts on this machine, and the files that each would read now."""

import glob
import json
import os
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from convkb.config.environment import Environment
from convkb.hosts.descriptions import HOSTS, File, Host
from convkb.sources.registry import SOURCES, enabled_apps
from convkb.store.sessions import Session

_FIRST_AGENT = "main"


class Place(NamedTuple):
    path: Path
    app: str
    workspace_folder: Path | None = None
    """None for a file that is loaded wherever the assistant works."""
    job: str = "rules"
    cut: int | None = None
    most_bytes: int | None = None
    opening: str = ""
    """What the file must begin with when it is made, so that it switches no other file off."""

    @property
    def scope(self) -> str:
        return "workspace" if self.workspace_folder else "user"

    @property
    def reader(self) -> str:
        return SOURCES[self.app].label


class Assistant(NamedTuple):
    host: Host
    root: Path
    folder: Path
    """Where its user files lie: the root, or one agent's workspace."""
    mcp_files: tuple[Path, ...]

    @property
    def name(self) -> str:
        return self.host.name

    @property
    def label(self) -> str:
        return SOURCES[self.name].label

    @property
    def hooks_file(self) -> Path | None:
        return self.root / self.host.hooks_file if self.host.hooks_file else None

    @property
    def permissions_file(self) -> Path | None:
        return self.root / self.host.permissions_file if self.host.permissions_file else None

    @property
    def skill_file(self) -> Path:
        """The file of convkb's own skill, which all agents share."""
        return self.root / "skills" / "convkb" / "SKILL.md"

    @property
    def skills(self) -> Path:
        return self.folder / "skills"

    @property
    def user_files(self) -> list[Place]:
        return [self._places(file, None)[0] for file in self.host.user_files]

    @property
    def rules(self) -> Place:
        return self.user_files[0]

    def project_files(self, env: Environment, cwd: str | None) -> list[Place]:
        """Return the memory files that it loads in a project. The first one takes new rules.

        The home folder has none, and neither has a folder that is gone or was on another system.
        """
        if not self.host.project_file or not (folder := _folder_here(cwd)) or folder == env.user_home:
            return []
        return self._places(self.host.project_file, folder)

    def skill_names(self, project: Path | None = None) -> set[str]:
        """Return the names of the skills that are installed for the person and, if given, in a project."""
        own = [project / name for name in (f".{self.name}", ".codebuddy", ".agents")] if project else []
        files = (file for folder in (self.root, self.folder, *own) for file in folder.glob("skills/*/SKILL.md"))
        return {file.parent.name.lower() for file in files}

    def _places(self, file: File, project: Path | None) -> list[Place]:
        folder = project or self.folder
        place = Place(folder / file.name, self.name, project, file.job, file.cut, file.most_bytes)
        # Codex passes over an empty one in its root, but not in a project.
        if file.rather and os.path.isfile(folder / file.rather) and (project or _has_text(folder / file.rather)):
            return [place._replace(path=folder / file.rather)]
        if file.spans_parents and self._falls_back_above(file, folder):
            return [place._replace(path=folder / file.fallback)]
        if not file.fallback or not os.path.isfile(folder / file.fallback):
            return [place]
        fallback, line = place._replace(path=folder / file.fallback), f"@{file.fallback}"
        if not os.path.isfile(place.path):
            return [place._replace(opening=f"{line}\n"), fallback] if self.host.imports_files else [fallback]
        with suppress(OSError):
            if self.host.imports_files and line.encode() in place.path.read_bytes():
                return [place, fallback]
        return [place]

    def _falls_back_above(self, file: File, folder: Path) -> bool:
        """Return whether the host reads a fallback file of a folder above, which a new `file` would switch off."""
        names = (file.name, f".{self.name}/{file.name}", file.name.replace(".md", ".local.md"))
        own = {each / name for each in (folder, *folder.parents) for name in names} - {self.rules.path}
        has_fallback_above = any(os.path.isfile(each / file.fallback) for each in folder.parents)
        return has_fallback_above and not any(map(os.path.isfile, own))


def installed(env: Environment, names: Collection[str] | None = None) -> list[Assistant]:
    """Return the named assistants that are on this machine; by default, those whose conversations are read."""
    names = [app.name for app in enabled_apps(env)] if names is None else names
    found: dict[str, Assistant] = {}  # two roots can be one, linked
    for host in (host for host in HOSTS if host.name in names):
        source = SOURCES[host.name]
        for root in filter(os.path.isdir, source.roots(env)[: None if host.uses_every_root else 1]):
            if host.strays and set(os.listdir(root)) == set(host.strays):
                continue
            home = source.moved_root(env) or env.user_home
            mcp_files = [home / name[2:] if name.startswith("~/") else root / name for name in host.mcp_files]
            folder = _workspace(env, root, _FIRST_AGENT, None) if host.has_agents else root
            found.setdefault(os.path.realpath(root), Assistant(host, root, folder, tuple(mcp_files)))
    return list(found.values())


def is_inside_workbuddy(env: Environment) -> bool:
    """Return whether WorkBuddy started this convkb. It sets CodeBuddy's variable to its own folder."""
    codebuddy = SOURCES["codebuddy"]
    return bool(env.variables.get(codebuddy.variable)) and not codebuddy.moved_root(env)


def app_options(env: Environment, name: str) -> list[str]:
    """Return the options that limit an assistant to reviewing its own conversations, so no vendor sees more."""
    return [] if name in env.settings["review.all_apps"] else ["--app", name]


def assistant_of(env: Environment, assistants: list[Assistant], session: Session | None) -> Assistant | None:
    """Return the agent that held the conversation, or the first assistant if that app has no memory here."""
    own = [assistant for assistant in assistants if session and assistant.name == session.source]
    if not session or not own:
        return next(iter(assistants), None)
    assistant = own[0]
    if len(own) > 1:
        name = glob.escape(Path(session.session).name)
        transcripts = f"{SOURCES[session.source].folders[0]}/{name}.jsonl*"
        assistant = next((each for each in own if any(each.root.glob(transcripts))), assistant)
    if assistant.host.has_agents:
        return assistant._replace(folder=_workspace(env, assistant.root, session.agent or _FIRST_AGENT, session.cwd))
    return assistant


def _has_text(path: Path) -> bool:
    try:
        return bool(path.read_bytes().strip())
    except OSError:
        return False


def _folder_here(written: str | None) -> Path | None:
    return Path(written) if written and os.path.isabs(written) and os.path.isdir(written) else None


def _workspace(env: Environment, root: Path, agent: str, cwd: str | None) -> Path:
    """Return the workspace of one of OpenClaw's agents. A session's folder may be only where the gateway began."""
    if named := _configured_workspace(root, agent):
        return env.path(named)
    if (folder := _folder_here(cwd)) and (folder.parent == root or os.path.isfile(folder / "SOUL.md")):
        return folder
    return root / ("workspace" if agent == _FIRST_AGENT else f"workspace-{agent}")


def _configured_workspace(root: Path, agent: str) -> str | None:
    # The file may be JSON5, or shaped otherwise; the other signs then decide.
    with suppress(OSError, ValueError, LookupError, TypeError, AttributeError):
        agents = json.loads((root / "openclaw.json").read_bytes())["agents"]
        own: dict[str, object] = next((entry for entry in agents.get("list", ()) if entry.get("id") == agent), {})
        named = own.get("workspace") or (agent == _FIRST_AGENT and agents["defaults"]["workspace"])
        return named if isinstance(named, str) else None
    return None

"""The project that a working directory stands for."""

import re
from collections.abc import Sequence
from fnmatch import fnmatchcase

from convkb.config.environment import Environment


def project_of(cwd: str | None) -> str | None:
    """The folder's name; None for the throwaway folder that WorkBuddy makes for a single conversation."""
    name = re.split(r"[\\/]", (cwd or "").rstrip("\\/"))[-1]
    return None if not name or re.fullmatch(r"(automation-)?\d{4}(-?\d\d){5}", name) else name


def exclusions(env: Environment) -> list[str]:
    written = env.settings["sources.exclude_projects"]
    return [str(env.path(pattern)) if pattern.startswith(("~/", "~\\")) else pattern for pattern in written]


def is_excluded(cwd: str | None, patterns: Sequence[str]) -> bool:
    """A pattern names a project, or a folder with all that lies below it."""
    folder = _comparable(cwd or "")
    name = folder.rpartition("/")[2]
    return bool(folder) and any(
        fnmatchcase(name, pattern) or fnmatchcase(f"{folder}/", f"{pattern}/*")
        for pattern in (_comparable(written).replace("[", "[[]") for written in patterns)
    )


def _comparable(path: str) -> str:
    return path.replace("\\", "/").rstrip("/").lower()

"""The project that a working directory stands for."""

import os
import re
from collections.abc import Sequence
from fnmatch import fnmatchcase
from pathlib import Path

from convkb.config.environment import Environment


def repository_of(cwd: str) -> str:
    """Return the working directory, or its repository if it is a git worktree, whose name is often random."""
    if inside := re.fullmatch(r"(.+?)[\\/](?:\.(?:claude|codebuddy)[\\/]|\.)worktrees[\\/].+", cwd):
        return inside[1]
    link = os.path.join(cwd, ".git")
    # Not on a network share, which a transcript must not make this machine connect to.
    if os.path.isabs(cwd) and not re.match(r"[\\/]{2}", cwd) and os.path.isfile(link) and os.access(link, os.R_OK):
        linked = re.match(r"gitdir: (.+)[\\/]\.git[\\/]worktrees[\\/]", Path(link).read_text("utf-8", "replace"))
        return os.path.normpath(os.path.join(cwd, linked[1])) if linked else cwd
    return cwd


def project_of(cwd: str | None) -> str | None:
    """Return the folder's name, or None for the throwaway folder that WorkBuddy makes for one conversation."""
    name = re.split(r"[\\/]", (cwd or "").rstrip("\\/"))[-1]
    return (
        None
        if not name or re.fullmatch(r"(automation-(claw-)?)?\d{4}(-?\d\d){2}((-?\d\d){3}|-task-\d+)", name)
        else name
    )


def exclusions(env: Environment, setting: str = "sources.exclude_projects") -> list[str]:
    written = env.settings[setting]
    return [str(env.path(pattern)) if pattern.startswith(("~/", "~\\")) else pattern for pattern in written]


def is_excluded(cwd: str | None, patterns: Sequence[str]) -> bool:
    """Return whether a pattern names the project, its folder or a folder above it."""
    folder = _comparable(cwd or "")
    name = folder.rpartition("/")[2]
    return bool(folder) and any(
        fnmatchcase(name, pattern) or fnmatchcase(f"{folder}/", f"{pattern}/*")
        for pattern in (_comparable(written).replace("[", "[[]") for written in patterns)
    )


def _comparable(path: str) -> str:
    return path.replace("\\", "/").rstrip("/").lower()

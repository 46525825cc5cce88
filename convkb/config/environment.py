"""Everything that a command takes from outside, read once at the edge and passed in."""

import os
from collections.abc import Mapping
from datetime import datetime, tzinfo
from pathlib import Path
from typing import NamedTuple

from convkb.config import settings
from convkb.config.clock import read_clock


class Environment(NamedTuple):
    user_home: Path
    home: Path
    """convkb's own folder."""
    now: datetime
    settings: settings.Settings
    variables: Mapping[str, str]

    @classmethod
    def read(cls, variables: Mapping[str, str]) -> "Environment":
        home = convkb_home(variables)
        own = settings.load(home / "config.toml")
        return cls(_user_home(variables), home, read_clock(variables), own, dict(variables))

    def again(self) -> "Environment":
        """Return the environment with the clock and settings read anew, for a process that outlives a command."""
        return self.read(self.variables)

    @property
    def zone(self) -> tzinfo | None:
        return self.now.tzinfo

    @property
    def backups(self) -> Path:
        return self.home / "backups"

    @property
    def own_cues(self) -> Path:
        return self.home / "cues.toml"

    @property
    def user_dictionary(self) -> Path:
        return self.home / "userdict.txt"

    @property
    def vault(self) -> Path | None:
        return self.folder("obsidian.vault")

    @property
    def diary(self) -> Path:
        return self.folder("report.diary_folder") or self._views / "diary"

    @property
    def notes(self) -> Path:
        return self.folder("report.notes_folder") or self._views / "notes"

    def folder(self, key: str) -> Path | None:
        return self.path(self.settings[key]) if self.settings[key] else None

    def path(self, written: str) -> Path:
        """Return a path from the settings. `~` is the home folder, and a relative one starts in convkb's folder."""
        return self.home / _expanded(written, self.user_home)

    @property
    def _views(self) -> Path:
        return self.vault / self.settings["obsidian.folder"] if self.vault else self.home


def convkb_home(variables: Mapping[str, str]) -> Path:
    return _expanded(variables.get("CONVKB_HOME") or "~/.convkb", _user_home(variables)).absolute()


def _user_home(variables: Mapping[str, str]) -> Path:
    named = variables.get("USERPROFILE" if os.name == "nt" else "HOME") or variables.get("USERPROFILE")
    return Path(named) if named else Path.home()


def _expanded(written: str, user_home: Path) -> Path:
    return user_home / written[2:] if written[:2] in ("~", "~/", "~\\") else Path(written)

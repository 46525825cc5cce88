"""A launch agent on macOS."""

import os
import plistlib
from pathlib import Path

from convkb.assistant.launcher import launch_command
from convkb.files import write_atomically
from convkb.hosts.programs import find_program, run_program
from convkb.upkeep.cycle_times import DAILY_HOUR, SUNDAY_HOUR
from convkb.upkeep.schedule.scheduler import SystemScheduler

_LABEL = "local.convkb.cycle"


class Launchd(SystemScheduler):
    def place(self) -> str:
        return str(self._file)

    def definition(self) -> str:
        agent = {
            "Label": _LABEL,
            "ProgramArguments": launch_command(self.env, "cycle", "--if-due", with_path=True),
            "StartCalendarInterval": [
                {"Hour": DAILY_HOUR, "Minute": 0},
                {"Weekday": 0, "Hour": SUNDAY_HOUR, "Minute": 0},
            ],
            # launchd makes up for a run missed in sleep, but not for one missed while the Mac was off.
            "RunAtLoad": True,
            "ProcessType": "Background",
        }
        return plistlib.dumps(agent, sort_keys=False).decode()

    def install(self) -> None:
        definition = self.definition()
        self._unload()
        write_atomically(self._file, definition.encode())
        loaded = run_program(self.env, ["launchctl", "bootstrap", self._domain(), str(self._file)])
        if loaded.status:
            self._file.unlink()  # or it would start at the next login, after the person was told that it failed
        loaded.checked()

    def remove(self) -> bool:
        if not self._file.exists():
            return False
        self._unload()
        self._file.unlink()
        return True

    @property
    def _file(self) -> Path:
        return self.env.user_home / "Library" / "LaunchAgents" / f"{_LABEL}.plist"

    def _domain(self) -> str:
        find_program(self.env, "launchctl")  # Windows has no getuid either, and this says so better
        return f"gui/{os.getuid()}"

    def _unload(self) -> None:
        """Unload the agent. That fails when it is not loaded, which does no harm."""
        run_program(self.env, ["launchctl", "bootout", f"{self._domain()}/{_LABEL}"])

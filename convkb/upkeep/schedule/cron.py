"""Lines in the person's crontab."""

import os
import shlex

from convkb.assistant.launcher import launch_command
from convkb.files import write_atomically
from convkb.hosts.programs import run_program
from convkb.language import tr
from convkb.upkeep.cycle_times import DAILY_HOUR, SUNDAY_HOUR
from convkb.upkeep.schedule.scheduler import SystemScheduler

_MARK = "# convkb schedule"
# cron never makes up for a run that it slept through, so it also asks once an hour whether one is owed.
_RUNS = {f"0 {DAILY_HOUR} * * *": (), f"0 {SUNDAY_HOUR} * * 0": (), "17 * * * *": ("--if-due",)}


class Cron(SystemScheduler):
    def place(self) -> str:
        return tr("你的 crontab", "your crontab")

    def definition(self) -> str:
        lines = []
        for moment, options in _RUNS.items():
            command = shlex.join(launch_command(self.env, "cycle", *options, with_path=True)).replace("%", r"\%")
            lines.append(f"{moment} {command} >/dev/null 2>&1 {_MARK}\n")
        return "".join(lines)

    def install(self) -> None:
        self._replace_own_lines(os.fsencode(self.definition()))

    def remove(self) -> bool:
        return self._replace_own_lines(b"")

    def _replace_own_lines(self, own: bytes) -> bool:
        lines = self._table().splitlines()
        before = b"".join(line + b"\n" for line in lines)
        after = b"".join(line + b"\n" for line in lines if not line.rstrip().endswith(_MARK.encode())) + own
        if after == before:
            return False
        if before:
            self.env.home.mkdir(mode=0o700, parents=True, exist_ok=True)
            write_atomically(self.env.backups / f"crontab-{self.env.now:%Y%m%d-%H%M%S}.txt", before)
        run_program(self.env, ["crontab", "-"], after).checked()
        return True

    def _table(self) -> bytes:
        """Return the crontab. An unreadable one raises, since taking it for empty would wipe it."""
        listed = run_program(self.env, ["crontab", "-l"])
        is_absent = listed.status and (b"no crontab" in listed.errors or b"No such file" in listed.errors)
        return b"" if is_absent else listed.checked().output

"""A task in Windows Task Scheduler."""

import subprocess
import tempfile
from pathlib import Path
from xml.sax.saxutils import escape

from convkb.assistant.launcher import launch_command
from convkb.hosts.programs import run_program
from convkb.language import tr
from convkb.upkeep.cycle_times import DAILY_HOUR, SUNDAY_HOUR
from convkb.upkeep.schedule.scheduler import SystemScheduler

_NAME = "convkb cycle"
# XML, because schtasks has no switches for missed runs or batteries. Times without a zone are local.
_TASK = """\
<Task version="1.2" xmlns="http://schemas.microsoft.com/windows/2004/02/mit/task">
  <Triggers>
    <CalendarTrigger>
      <StartBoundary>{day}T{daily}:00:00</StartBoundary>
      <ScheduleByDay><DaysInterval>1</DaysInterval></ScheduleByDay>
    </CalendarTrigger>
    <CalendarTrigger>
      <StartBoundary>{day}T{sunday}:00:00</StartBoundary>
      <ScheduleByWeek><DaysOfWeek><Sunday/></DaysOfWeek><WeeksInterval>1</WeeksInterval></ScheduleByWeek>
    </CalendarTrigger>
  </Triggers>
  <Principals>
    <Principal id="Author"><LogonType>InteractiveToken</LogonType><RunLevel>LeastPrivilege</RunLevel></Principal>
  </Principals>
  <Settings>
    <MultipleInstancesPolicy>IgnoreNew</MultipleInstancesPolicy>
    <DisallowStartIfOnBatteries>false</DisallowStartIfOnBatteries>
    <StopIfGoingOnBatteries>false</StopIfGoingOnBatteries>
    <StartWhenAvailable>true</StartWhenAvailable>
    <ExecutionTimeLimit>PT4H</ExecutionTimeLimit>
  </Settings>
  <Actions Context="Author">
    <Exec>
      <Command>"{program}"</Command>
      <Arguments>{arguments}</Arguments>
    </Exec>
  </Actions>
</Task>
"""


class TaskScheduler(SystemScheduler):
    def place(self) -> str:
        return tr(f"Windows 任务计划程序（任务名“{_NAME}”）", f'Windows Task Scheduler, as "{_NAME}"')

    def definition(self) -> str:
        program, *arguments = launch_command(self.env, "cycle", windowless=True)
        return _TASK.format(
            day=self.env.now.date(),
            daily=DAILY_HOUR,
            sunday=SUNDAY_HOUR,
            program=escape(str(Path(program))),
            arguments=escape(subprocess.list2cmdline(arguments)),
        )

    def install(self) -> None:
        with tempfile.TemporaryDirectory(prefix="convkb-") as folder:
            file = Path(folder) / "task.xml"
            # schtasks misreads Chinese paths in any other encoding.
            file.write_text(f'<?xml version="1.0" encoding="UTF-16"?>\n{self.definition()}', encoding="utf-16")
            run_program(self.env, ["schtasks", "/Create", "/TN", _NAME, "/XML", str(file), "/F"]).checked()

    def remove(self) -> bool:
        if run_program(self.env, ["schtasks", "/Query", "/TN", _NAME]).status:
            return False
        run_program(self.env, ["schtasks", "/Delete", "/TN", _NAME, "/F"]).checked()
        return True

"""A first day, in real processes and a home folder with a space and Chinese in its name. .ci/windows runs it too."""

import json
import locale
import subprocess
import sys
from pathlib import Path

from tests.support.machine import Machine

RULE = "报价单一律用含税价"


def output(machine, *arguments):
    out, errors = (process := machine.start(*arguments)).communicate()
    assert process.returncode == 0, (out + errors).decode(locale.getencoding(), "replace")
    return out.decode(locale.getencoding())


def test_from_setup_to_a_rule_in_memory(throwaway_home):
    machine = Machine(throwaway_home / "张 三")
    root = machine.path / ".workbuddy"
    machine.say("s1", "报价单怎么又没含税？以后都用含税价", "好的，已经改了。", project="花店")
    assert "装好了" in output(machine, "setup", "--hooks", "--yes")
    assert "含税价" in output(machine, "search", "报价单")

    batch = json.loads(output(machine, "review", "--app", "workbuddy", "--json"))
    answer = {"batch": batch["batch"], "rules": [{"text": RULE, "turns": [batch["exchanges"][0]["n"]]}]}
    # As Windows PowerShell saves it.
    (machine.path / "回答.json").write_text(json.dumps(answer, ensure_ascii=False), "utf-16")
    output(machine, "review", "--submit", "回答.json")
    (proposal,) = json.loads(output(machine, "promote", "--json"))["proposals"]
    output(machine, "promote", "--apply", proposal["id"], "--yes")
    assert RULE in (root / "MEMORY.md").read_text("utf-8")

    windowless = Path(sys.executable).with_name("pythonw.exe") if sys.platform == "win32" else sys.executable
    subprocess.run([windowless, "-m", "convkb", "cycle"], env=machine.variables(), check=True)
    assert RULE in (machine.store / "diary" / "2026-07-31.md").read_text("utf-8")
    assert "装在 WorkBuddy 里的 convkb 能启动" in output(machine, "doctor")

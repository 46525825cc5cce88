"""The skill that teaches an assistant to use convkb."""

from pathlib import Path

from convkb.assistant.launcher import launch_command, shell_line
from convkb.config.environment import Environment
from convkb.language import tr

MARKER = "<!-- convkb:skill"


def skill_text(env: Environment) -> str:
    text = Path(__file__).with_name(tr("skill-zh.md", "skill-en.md")).read_text(encoding="utf-8")
    return text.replace("{command}", shell_line(launch_command(env)))

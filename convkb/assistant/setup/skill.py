"""The skill that teaches an assistant to use convkb."""

from pathlib import Path

from convkb.assistant.launcher import launch_command, shell_line
from convkb.config.environment import Environment
from convkb.hosts.assistants import app_options
from convkb.language import tr

MARKER = "<!-- convkb:skill"


def skill_text(env: Environment, app: str) -> str:
    text = Path(__file__).with_name(tr("skill-zh.md", "skill-en.md")).read_text(encoding="utf-8")
    text = text.replace(" {apps}", "".join(f" {word}" for word in app_options(env, app)))
    return text.replace("{command}", shell_line(launch_command(env)))

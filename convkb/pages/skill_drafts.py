"""Writing a skill draft for each routine. A draft is convkb's until the person edits it, and then theirs."""

import json
import re
from pathlib import Path
from typing import NamedTuple

from convkb.config.environment import Environment
from convkb.language import tr
from convkb.memory import skills
from convkb.memory.routines import Routine, routines
from convkb.pages.writing import render, write_file
from convkb.store.connection import Store
from convkb.text.display import in_quotes, one_line
from convkb.text.secrets import MASK


class Draft(NamedTuple):
    name: str
    path: Path
    title: str
    sessions: list[str]
    state: str
    """new, updated, unchanged or edited."""

    def as_json(self) -> dict[str, object]:
        return self._asdict() | {"path": str(self.path)}


def draft_skills(store: Store, env: Environment) -> list[Draft]:
    existing = {file: file.read_text("utf-8-sig", "replace") for file in skills.draft_files(env)}
    # By item, since a title and the earliest message can both change as sessions are added.
    by_item = {item.key: file for file, text in existing.items() for item in skills.routines_of(store, text)}
    drafts = []
    for routine in routines(store, env):
        ending = f"-{routine.item.key[1:7]}"
        unmarked = next((file for file in existing if file.parent.name.endswith(ending)), None)
        fresh = skills.drafts_folder(env) / f"{_stem(routine)}{ending}" / skills.FILE_NAME
        path = by_item.get(routine.item.key) or unmarked or fresh
        if existing.get(path) and skills.is_edited(existing[path]):
            state = "edited"
        else:
            changed = write_file(store, path, _text(env, path.parent.name, routine)).changed
            state = "new" if path not in existing else "updated" if changed else "unchanged"
        drafts.append(Draft(path.parent.name, path, _title(routine), routine.sessions, state))
    return drafts


def _stem(routine: Routine) -> str:
    """Skill names must be ASCII, which a Chinese title seldom has."""
    return "-".join(re.findall(r"[a-z][a-z0-9]{1,11}", routine.item.wording.lower())[:4]) or "routine"


def _title(routine: Routine) -> str:
    return one_line(routine.item.wording.replace(MASK, "…"), 60)


def _text(env: Environment, name: str, routine: Routine) -> str:
    phrases = tr("、", ", ").join(in_quotes(one_line(r, 60)) for r in routine.requests[-5:])
    description = tr("{}。用户这样说时使用：{}", "{}. Use when the user says: {}").format(_title(routine), phrases)
    # A JSON string is a YAML string too. Angle brackets are refused in a description.
    quoted = json.dumps(re.sub(r"[<>]", " ", description), ensure_ascii=False)
    titled = routine._replace(item=routine.item._replace(wording=_title(routine)))
    text = render(env, "skill.md.j2", name=name, description=quoted, routine=titled, code=_code, doing=_doing)
    return skills.sealed(text, routine.item.key)


def _doing(tool: str) -> str:
    verbs = {
        "read": tr("读取", "Read"),
        "write": tr("写出", "Write"),
        "edit": tr("修改", "Edit"),
        "bash": tr("运行", "Run"),
    }
    return verbs.get(tool.lower()) or tr("使用 {}", "Use {}").format(tool)


def _code(text: str) -> str:
    line = one_line(text.replace(MASK, tr("（已隐去）", "(hidden)")), 200).replace("`", "'")
    return f"`{line}`" if line else ""

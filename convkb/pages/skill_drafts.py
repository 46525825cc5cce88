"""Writing a routine's evidence as a skill draft. A draft is convkb's until the person edits it, and then theirs."""

import json
import re
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from convkb.config.environment import Environment
from convkb.language import tr
from convkb.memory import routines, skills
from convkb.memory.routines import Routine
from convkb.pages.writing import render, write_file
from convkb.store.connection import Store
from convkb.text import keys
from convkb.text.display import in_quotes, one_line
from convkb.text.secrets import MASK
from convkb.text.times import Period

_TITLE_LENGTH, _CODE_LENGTH = 60, 200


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
    """Write a draft for each request that keeps coming back, and return them."""
    drafts = []
    for item in routines.due(store, env, Period.last_days(routines.DAYS, env.now)):
        with suppress(routines.NoRequest):
            drafts.append(write_draft(store, env, routines.of_item(store, env, item)))
    return drafts


def write_draft(store: Store, env: Environment, routine: Routine) -> Draft:
    """Write one draft, unless the person has edited it, and return how it stands."""
    routine = routine._replace(title=one_line(routine.title.replace(MASK, "…"), _TITLE_LENGTH))
    existing = {file: file.read_text("utf-8-sig", "replace") for file in skills.draft_files(env)}
    # Skill names must be ASCII, which a Chinese title seldom has.
    stem = "-".join(re.findall(r"[a-z][a-z0-9]{1,11}", routine.title.lower())[:4]) or "routine"
    # A conversation and the routine that it began share their digits, so the letter tells them apart.
    ending = "-" + routine.key[:7].removeprefix(keys.RECURRING)
    # A draft is found by what it was made from, since the title can change as sessions are added.
    sources = {file: skills.source_of(store, text) for file, text in existing.items()}
    earlier = (
        file for file, key in sources.items() if (key == routine.key if key else file.parent.name.endswith(ending))
    )
    path = next(earlier, skills.drafts_folder(env) / f"{stem}{ending}" / skills.FILE_NAME)
    if existing.get(path) and skills.is_edited(existing[path]):
        state = "edited"
    else:
        changed = write_file(store, path, _text(env, path.parent.name, routine)).changed
        state = "new" if path not in existing else "updated" if changed else "unchanged"
    return Draft(path.parent.name, path, routine.title, routine.sessions, state)


def _text(env: Environment, name: str, routine: Routine) -> str:
    phrases = tr("、", ", ").join(in_quotes(one_line(request, _TITLE_LENGTH)) for request in routine.requests)
    description = tr("{}。用户这样说时使用：{}", "{}. Use when the user says: {}").format(routine.title, phrases)
    # A JSON string is a YAML string too. Angle brackets are refused in a description.
    quoted = json.dumps(re.sub(r"[<>]", " ", description), ensure_ascii=False)
    text = render(env, "skill.md.j2", name=name, description=quoted, routine=routine, code=_code)
    return skills.sealed(text, routine.key)


def _code(text: str) -> str:
    line = one_line(text.replace(MASK, tr("（已隐去）", "(hidden)")), _CODE_LENGTH).replace("`", "'")
    return f"`{line}`" if line else ""

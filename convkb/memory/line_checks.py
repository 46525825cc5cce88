"""What can be wrong with a memory file, or a line of one, by itself."""

import os
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from convkb.config.environment import Environment
from convkb.hosts.assistants import Assistant
from convkb.language import tr
from convkb.memory.entries import LARGE, Entry, Memory
from convkb.memory.findings import Finding
from convkb.text.display import one_line
from convkb.text.fold import fold
from convkb.text.secrets import mask

_FEWEST_STEPS = 3
_DATE = r"(?:\d{4}[-/.年]\d\d?[-/.月]\d\d?|\d\d?月\d\d?[日号])"
_TEMPORARY = re.compile(
    r"^(?:\W*待办|\W*todo\b)|这一?次先|就这一?次|仅限?本次|暂时|暂且|先这样|临时(?:先|用|改|方案|安排|把)|^(?:今天|明天|今晚|本周|这周|下周)"
    rf"|{_DATE} ?之?前|截止.{{0,3}}{_DATE}|\b(?:for now|just this (?:once|time)|until next|^this week)\b"
)
_HISTORY = re.compile(
    rf"^\W*(?:{_DATE}|v\d+\.\d).{{0,30}}(?:新增|删除|修改|更新|调整|修复|升级|迁移|移除|创建)了"
    rf"|^\W*(?:{_DATE}|v\d+\.\d)\W*(?:新增|删除|修改|更新|调整|修复|升级|迁移|移除|added|removed|changed|updated|fixed)"
)
_HISTORY_HEADING = re.compile(r"(?:变更|更新|修改|版本|修订)(?:记录|历史|日志)|change ?log|revision history")
_STEPS_HEADING = re.compile(r"流程|步骤|怎么做|操作|sop|workflow|steps|procedure|how to")
_TONE = re.compile(r"语气|口吻|性格|幽默|毒舌|俏皮|说话(?:风格|要|方式)|\b(?:tone|personality|humou?r)\b")
_PERSON = re.compile(
    r"^\W*(?:(?:我|用户)的?(?:是一?[名位个]|叫|名字|姓|住在|来自|生日|职业|今年\d|在.{1,10}(?:工作|上班))"
    r"|(?:姓名|职业|城市|生日|年龄)\W*:|(?:i am|i'm|the user is) an? |my name|(?:i|the user) lives? in)"
)
_RULE = re.compile(r"一律|必须|禁止|严禁|以后都|统一用|^(?:always|never) ")
_LASTING = re.compile(rf"{_RULE.pattern}|^(?:以后|始终|不要)|用户(?:偏好|喜欢)|prefers")
_PATH = re.compile(
    r"`([^`\n]+)`"
    r"|(?<![a-zA-Z0-9:/.\\])((?:~[/\\]|[A-Za-z]:[\\/]|/(?=[A-Za-z]+/))[^\s`\"'，。；、）)」”,;]+)"
)
_SKILL = re.compile(
    r"skills[/\\]([\w-]+)[/\\]|@skill:\"?([\w-]+)|[`「“\"]([\w-]+)[`」”\"] ?(?:这个)?(?:技能|skill)"
    r"|(?:技能|skill):? ?[`「“\"]([\w-]+)"
    r"|(?<![a-z0-9-])([a-z0-9]+(?:-[a-z0-9]+)+) ?(?:(?:这个)?技能|这个 ?skill)"
)


def check(env: Environment, assistant: Assistant, memory: Memory) -> Iterator[Finding]:
    yield from _size(memory)
    yield from _secrets(memory)
    yield from _procedures(memory)
    skills = assistant.skill_names(memory.place.workspace_folder)
    for entry in memory.entries:
        folded = fold(entry.text)
        if _HISTORY.search(folded) or _HISTORY_HEADING.search(fold(entry.heading)):
            why = tr("助手每一轮都要读它，却用不上", "read on every turn, and of no use there")
            yield Finding.on(entry, "history", why, "remove")
        elif is_record(entry):
            continue
        elif entry.place.job in ("rules", "notes", "person") and _TEMPORARY.search(folded):
            why = tr("像是一时的安排，却被长期记着", "looks temporary, but is kept for good")
            yield Finding.on(entry, "temporary", why, "remove")
        elif gone := [*_missing_skills(folded, skills), *_missing_paths(env, entry)]:
            # A line that forbids something is right whether or not that exists.
            fix = None if entry.is_numbered or re.search(r"不要|别|禁止|never|don't|not ", folded) else "remove"
            yield Finding.on(entry, "missing", tr("找不到 ", "cannot find ") + ", ".join(gone), fix)
        else:
            yield from _misplaced(assistant, entry, folded)


def is_record(entry: Entry) -> bool:
    """Return whether the line only tells of a day: it stands under a date, and is not worded as a rule."""
    return bool(re.search(_DATE, " ".join(entry.under))) and not _LASTING.search(fold(entry.text))


def _size(memory: Memory) -> Iterator[Finding]:
    size, cut, reader = memory.size, memory.place.cut, memory.place.reader
    if unread := memory.unread():
        why = tr(
            f"共 {size} 字，{reader} 只读前 {cut} 字：从这一行起的 {len(unread)} 条不起作用",
            f"{size} characters, of which {reader} reads {cut}: the {len(unread)} from here on have no effect",
        )
        yield Finding.on(unread[0], "size", why, None)
    elif size >= LARGE:
        why = tr(f"共 {size} 字，助手每一轮都要读一遍", f"{size} characters, read on every turn")
        yield Finding("size", memory.place, None, "", why)


def _secrets(memory: Memory) -> Iterator[Finding]:
    """Yield the lines with a secret. The whole text is searched, as a key may be in code or span lines."""
    text = memory.document.text
    masked = mask(text)
    why = tr("每一轮都会发给模型，建议删掉并换一个新的", "sent to the model on every turn; remove it and change it")
    known = set(text.split("\n"))
    for number, line in enumerate(masked.split("\n") if masked != text else (), 1):
        if line not in known:
            yield Finding("secret", memory.place, number, one_line(line, 200), why, fix="mask")


def _procedures(memory: Memory) -> Iterator[Finding]:
    steps = {e.line: e for e in memory.entries if e.is_numbered and _STEPS_HEADING.search(fold(e.heading))}
    for heading, count in Counter(entry.heading for entry in steps.values()).items():
        if count >= _FEWEST_STEPS:
            why = tr(
                f"这是 {count} 步的操作流程，做成技能后只在用到时才读",
                f"a procedure of {count} steps; as a skill it would be read only when needed",
            )
            yield Finding.on(next(e for e in steps.values() if e.heading == heading), "misplaced", why, None)


def _misplaced(assistant: Assistant, entry: Entry, folded: str) -> Iterator[Finding]:
    here = entry.place
    if here.scope != "user" or here.job == "identity" or entry.is_numbered:
        return
    if _PERSON.search(folded):
        job, what = "person", tr("关于你本人的事", "Facts about you")
    elif _TONE.search(folded) and here.job in ("rules", "notes"):
        job, what = "tone", tr("语气和性格", "Tone and character")
    elif _RULE.search(folded) and here.job == "person":
        job, what = "rules", tr("做事的规矩", "Rules")
    else:
        return
    right = next((place for place in assistant.user_files if place.job == job), here)
    if right != here:
        why = tr(f"{what}应该放在 {right.path.name}", f"{what} belong in {right.path.name}")
        # The app makes a persona file from its own template, with front matter.
        yield Finding.on(entry, "misplaced", why, "move" if job == "rules" or right.path.exists() else None, right)


def _missing_skills(folded: str, skills: set[str]) -> list[str]:
    named = (next(filter(None, match.groups())) for match in _SKILL.finditer(folded))
    return [name for name in dict.fromkeys(named) if name not in skills]


def _missing_paths(env: Environment, entry: Entry) -> Iterator[str]:
    for match in _PATH.finditer(entry.text):
        written = (match[1] or match[2]).rstrip(".:")
        path = _path_of(env, entry, written)
        if path is None or os.path.lexists(path):
            continue
        # Without quotes, a name may run on into the sentence (~/报表里) or have been cut at a space.
        if match[2] and os.path.isdir(path.parent) and _begins_a_name(path):
            continue
        yield written


def _path_of(env: Environment, entry: Entry, written: str) -> Path | None:
    """Return the local path that is meant, or None for a pattern, a share, an address or an absent drive."""
    if re.search(r"[*?<>{}$%|\0]|^[\\/]{2}|://|YYYY|xx", written):
        return None
    if written[:2] in ("~/", "~\\"):
        return env.user_home / written[2:].replace("\\", "/")
    path = Path(written)
    if path.is_absolute():
        # /api/orders is no file: its first folder is unknown here.
        return path if os.path.isdir(Path(*path.parts[: 1 if path.drive else 2])) else None
    folder = entry.place.workspace_folder
    return folder / written if folder and re.fullmatch(r"[\w.-]+(?:/[\w.-]+)+\.\w{1,5}", written) else None


def _begins_a_name(path: Path) -> bool:
    try:
        names = os.listdir(path.parent)
    except OSError:
        return True
    runs_on = (name for name in names if path.name.startswith(name) and not path.name[len(name)].isascii())
    return any(runs_on) or any(name.startswith(f"{path.name} ") for name in names)

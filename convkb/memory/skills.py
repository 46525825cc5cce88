"""Skill drafts on disk: telling an edited one from convkb's own, checking one, and the edit that installs it."""

import re
from pathlib import Path
from typing import NamedTuple

from convkb.config.environment import Environment
from convkb.edits import documents
from convkb.edits.safe_edit import Edit, edit_for
from convkb.errors import ConvkbError
from convkb.hosts.assistants import Assistant, assistant_of, installed
from convkb.kinds import Sign
from convkb.knowledge.identify import Unknown, identify
from convkb.language import tr
from convkb.ledger.fold import occasions_of
from convkb.memory.evidence import unfounded
from convkb.memory.routines import LATEST_RUNS
from convkb.store import exchanges, items, sessions
from convkb.store.connection import Store
from convkb.store.exchanges import Exchange
from convkb.store.items import Item
from convkb.store.messages import Message
from convkb.text.display import one_line
from convkb.text.fold import fold
from convkb.text.keys import make_key
from convkb.text.secrets import MASK, mask
from convkb.text.similarity import coverage
from convkb.text.words import content_words

FILE_NAME = "SKILL.md"
_MARKER = re.compile(r"<!-- convkb skill ([a-z][0-9a-f]{16}) ([0-9a-f]{16}) -->\n?")
_FRONT_MATTER = re.compile(r"\A---\n(.*?)\n---\n", re.DOTALL)
_SHARED_WORDS = 0.3
_NAME = re.compile(r"[a-z0-9]+(?:-[a-z0-9]+)*")


class Check(NamedTuple):
    name: str
    passed: bool
    detail: str


class InstallPreview(NamedTuple):
    name: str
    checks: list[Check]
    edit: Edit | None
    """None unless every check passed."""


def drafts_folder(env: Environment) -> Path:
    return env.diary / "_drafts"


def draft_files(env: Environment) -> list[Path]:
    return sorted(drafts_folder(env).glob(f"*/{FILE_NAME}"))


def sealed(text: str, item_key: str) -> str:
    """Return the draft with a last line that names its source and shows whether anyone has edited it since."""
    return f"{text}<!-- convkb skill {item_key} {make_key('', text)} -->\n"


def source_of(store: Store, text: str) -> str | None:
    """Return today's key of the item or message that a draft was made from, or None if that is gone."""
    try:
        found = identify(store, _item_of(text) or "")
    except Unknown:
        return None
    return found.key if isinstance(found, Item | Message) else None


def is_edited(text: str) -> bool:
    return text != sealed(_MARKER.sub("", text), _item_of(text) or "")


def is_installed(store: Store, env: Environment, draft: Path) -> bool:
    """Return whether a skill was installed from this draft, even under another name or in other words."""
    text = draft.read_text("utf-8-sig", "replace")
    assistant = _assistant_for(store, env, _requests(store, env, text), None)
    files = (file for each in {*installed(env), assistant} if each for file in each.skills.glob(f"*/{FILE_NAME}"))
    item = _item_of(text)
    return any(f.parent.name == draft.parent.name or (item and item.encode() in f.read_bytes()) for f in files)


def preview_install(
    store: Store, env: Environment, written: str, app: str | None = None, wording: str | None = None
) -> InstallPreview:
    """Return the checks and the edit that installs `wording` or the draft, for `app` or whoever did the work."""
    text = draft = documents.read(_draft_named(env, written)).text
    if wording is not None:
        text = _MARKER.sub("", documents.with_lf(wording)).strip() + "\n"
        text = sealed(text, item) if (item := _item_of(draft)) else text
    fields, fault = _front_matter(text)
    name, requests = fields.get("name", ""), _requests(store, env, draft)
    assistant = _assistant_for(store, env, requests, app)
    if assistant is None:
        raise ConvkbError(
            tr(
                "这台电脑上没有找到可以安装技能的助手。请先安装并打开一次那个助手。",
                "No such assistant was found on this machine. Install it and start it once.",
            )
        )
    others = (_front_matter(file.read_text("utf-8", "replace"))[0] for file in assistant.skills.glob(f"*/{FILE_NAME}"))
    is_taken = not fault and ((assistant.skills / name).exists() or any(f.get("name") == name for f in others))
    missed = [request.quote for request in requests if not _triggers(fields.get("description", ""), request)]
    faults = {
        tr("开头的名称和说明", "front matter"): fault,
        tr("没有重名", "no name clash"): is_taken
        and tr(
            f"已经有叫 {name} 的技能，请改草稿里的 name", f"a skill is already called {name}; change the draft's name"
        ),
        tr("没有密码或密钥", "no secret"): (MASK in text or mask(text) != text)
        and tr("草稿里有密码或密钥，请删掉那几处", "the draft holds a secret; remove it"),
        tr("命令和网址都有出处", "commands and addresses are on record"): (invented := unfounded(text, draft))
        and tr(
            "草稿里没有这些，请照抄，会变的部分用文字说明：",
            "the draft lacks these; copy them, and say in words what varies: ",
        )
        + invented,
        tr("能被原来的请求触发", "matches the original requests"): 2 * len(missed) > len(requests)
        and tr("请把这样的说法写回说明里：", "put requests like this back in its description: ")
        + one_line(missed[0], 60),
    }
    checks = [Check(label, not found, found or "") for label, found in faults.items()]
    if not requests:
        checks[-1] = checks[-1]._replace(detail=tr("原来的对话已不在，没法核对", "not checked: they are gone"))
    passed = all(check.passed for check in checks)
    return InstallPreview(name, checks, edit_for(assistant.skills / name / FILE_NAME, text) if passed else None)


def _item_of(text: str) -> str | None:
    marker = _MARKER.search(text)
    return marker[1] if marker else None


def _assistant_for(store: Store, env: Environment, requests: list[Exchange], app: str | None) -> Assistant | None:
    session = sessions.named(store, requests[-1].session) if requests else None
    return assistant_of(env, installed(env, [app] if app else None), session)


def _draft_named(env: Environment, written: str) -> Path:
    drafts = {file.parent.name: file for file in draft_files(env)}
    if written in drafts:
        return drafts[written]
    known = (
        tr("现有的草稿：", "Drafts: ") + ", ".join(drafts)
        if drafts
        else tr("请先运行 ", "First run ") + "convkb skill draft"
    )
    raise ConvkbError(tr("没有叫 {} 的草稿。", "No draft is called {}. ").format(one_line(written, 60)) + known)


def _front_matter(text: str) -> tuple[dict[str, str], str]:
    """Return the fields that hold plain text, and what is wrong with them."""
    import yaml

    block = _FRONT_MATTER.match(text)
    try:
        # BaseLoader leaves every value a string, so a skill may be called 2048.
        loaded = yaml.load(block[1], yaml.BaseLoader) if block else None
    except yaml.YAMLError as error:
        where = getattr(error, "context_mark", None) or getattr(error, "problem_mark", None)
        line = where.buffer[where.pointer - where.column :].partition("\n")[0] if where else str(error)
        return {}, tr("这一行的格式不对：", "this line is not valid: ") + one_line(mask(line), 60)
    fields = {key: value for key, value in loaded.items() if isinstance(value, str)} if isinstance(loaded, dict) else {}
    if not _NAME.fullmatch(fields.get("name", "")) or len(fields["name"]) > 64:
        return fields, tr(
            "开头要有 name，只用小写字母、数字和连字符，最多 64 个",
            "it needs a name of up to 64 lower-case letters, digits and hyphens",
        )
    if not 0 < len(fields.get("description", "")) <= 1024:
        return fields, tr("开头要有 description，最多 1024 字", "it needs a description of up to 1024 characters")
    return fields, ""


def _requests(store: Store, env: Environment, text: str) -> list[Exchange]:
    """Return the request with which each of a draft's occasions began."""
    key = source_of(store, text) or ""
    said = [exchange for item in items.by_key(store, [key]) for exchange in item.said] or exchanges.by_key(store, [key])
    occasions = occasions_of((exchange for exchange in said if not exchange.shows(Sign.BARE)), env.zone)
    return [occasion[0] for occasion in occasions if MASK not in occasion[0].quote][-LATEST_RUNS:]


def _triggers(description: str, request: Exchange) -> bool:
    """Return whether the description shares the request's words, since that is how a skill gets picked."""
    wanted, offered = set(content_words(request.quote)), set(content_words(description))
    return fold(one_line(request.quote, 40)) in fold(description) or coverage(wanted, offered) >= _SHARED_WORDS

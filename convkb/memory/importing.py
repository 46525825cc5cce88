"""Another assistant's list of memories, taken in as proposals. Nothing reaches memory without `promote --apply`."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from convkb.config.environment import Environment
from convkb.edits import documents
from convkb.errors import BadInput
from convkb.judge.comparing import Index
from convkb.judge.criteria import Criteria
from convkb.judge.rule_lines import LONGEST, as_line
from convkb.language import tr
from convkb.memory.entries import BULLET
from convkb.memory.proposals import proposals
from convkb.store import promotions
from convkb.store.connection import Store
from convkb.store.promotions import Imported
from convkb.text.display import one_line
from convkb.text.fold import fold
from convkb.text.keys import RULE, make_key
from convkb.text.secrets import MASK, mask
from convkb.text.times import stamp

_MOST = 1000
_TEXT_FIELDS = ("content", "text", "memory", "value", "fact")
_DATED = re.compile(r"^\[(?:[\d/.\-年月日 :]{6,20}|unknown|未知)\][\s.:：\-–—]*|^\d{4}-\d\d-\d\d\s*[:：\-–—]\s+")


class Skipped(NamedTuple):
    text: str
    why: str


class Import(NamedTuple):
    offered: list[Imported]
    skipped: list[Skipped]


def import_list(store: Store, env: Environment, path: Path) -> Import:
    lines, cues = _lines(path), Criteria.of(env).cues
    index = Index((line, place) for place, line in enumerate(lines))
    kept, skipped = [], []
    for place, line in enumerate(lines):
        if MASK in line:
            skipped.append(Skipped(line, tr("含有密码或密钥", "holds a secret")))
        elif len(line) > LONGEST:
            skipped.append(Skipped(line, tr(f"超过 {LONGEST} 字", f"longer than {LONGEST} characters")))
        elif cues.shows(fold(line), "one-off") or cues.shows(fold(line), "todo"):
            skipped.append(Skipped(line, tr("是临时的事或待办", "temporary, or a todo")))
        elif any(other < place for other in index.saying(line)):
            skipped.append(Skipped(line, tr("和前面的一条重复", "repeats an earlier line")))
        else:
            kept.append(Imported(make_key(RULE, fold(line)), line, one_line(path.name, 60), stamp(env.now)))
    with store.transaction():
        promotions.add_imported(store, kept)
    offered = {proposal.id for proposal in proposals(store, env)}
    why = tr(
        "记忆里已经有了、你拒绝过，或没有找到可写入的助手", "already in memory, declined, or no assistant to take it"
    )
    skipped += (Skipped(line.text, why) for line in kept if line.key not in offered)
    return Import([line for line in kept if line.key in offered], skipped)


def _lines(path: Path) -> list[str]:
    document = documents.read(path)
    if document.data is None:
        raise BadInput(tr(f"找不到 {path}，请检查文件名。", f"There is no {path}. Check the name."))
    try:
        texts = list(_texts(json.loads(document.text)))
    except (ValueError, RecursionError) as error:
        if path.suffix.lower() == ".json":
            raise BadInput(
                tr(f"{path} 不是完整的 JSON，请重新导出。", f"{path} is not valid JSON. Export it again.")
            ) from error
        texts = [line for line in mask(document.text).split("\n") if not line.lstrip().startswith(("#", "```", "<!--"))]
    bare = (_DATED.sub("", BULLET.sub("", mask(text).strip(), 1)) for text in texts)
    lines = [as_line(text) for text in bare if re.search(r"\w\w", text) and not text.rstrip("* ").endswith((":", "："))]
    if len(lines) > _MOST:
        raise BadInput(
            tr(
                f"{path} 有 {len(lines)} 条，不像是记忆清单。一次最多导入 {_MOST} 条，请先删减。",
                f"{path} has {len(lines)} lines; at most {_MOST} can be imported at once. Shorten it first.",
            )
        )
    return lines


def _texts(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield from value.split("\n")
    elif isinstance(value, list):
        for item in value:
            yield from _texts(item)
    elif isinstance(value, dict):
        own = next((value[name] for name in _TEXT_FIELDS if name in value), None)
        yield from _texts(own or [item for item in value.values() if isinstance(item, list | dict)])

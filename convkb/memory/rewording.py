"""An assistant's own wording for lines of memory: checked against the files, and made into edits."""

from pathlib import Path
from typing import Annotated

import msgspec

from convkb.config.environment import Environment
from convkb.edits import documents
from convkb.edits.safe_edit import edit_for
from convkb.errors import BadInput
from convkb.judge.rule_lines import LONGEST, as_line
from convkb.language import tr
from convkb.memory.audit import audit
from convkb.memory.entries import Entry, Memory, rewritten
from convkb.memory.evidence import unfounded
from convkb.memory.findings import Finding
from convkb.memory.tidy import Size, TidyPreview, history_edit
from convkb.store.connection import Store
from convkb.text.display import one_line
from convkb.text.secrets import MASK, mask


class Rewording(msgspec.Struct, forbid_unknown_fields=True):
    file: str
    line: int
    old: str
    new: Annotated[str, msgspec.Meta(max_length=LONGEST)]
    """Empty takes the old words out."""


def draft(store: Store, env: Environment, given: str) -> TidyPreview:
    """Writes nothing, and refuses all if one is at fault."""
    try:
        wanted = msgspec.json.decode(given.encode(errors="replace"), type=list[Rewording])
    except msgspec.DecodeError as error:
        raise _refusal([one_line(str(error), 300)]) from error
    result = audit(store, env)
    memories = {documents.real(memory.place.path): memory for memory in result.memories}
    evidence = "\n".join([*(m.document.text for m in result.memories), *(f.why for f in result.findings)])
    changes: dict[Entry, str] = {}
    faults = []
    for number, each in enumerate(wanted, 1):
        memory = None if "\0" in each.file else memories.get(documents.real(Path(each.file)))
        old = [e for e in (memory.entries if memory else ()) if e.line == each.line and mask(e.text) in each.old]
        if fault := _fault(each, memory, old, evidence) or (changes.keys() & old and tr("重复了", "given twice")):
            faults.append(tr(f"第 {number} 项：{fault}", f"item {number}: {fault}"))
        else:
            changes |= dict.fromkeys(old, "") | {old[0]: as_line(each.new) if each.new.strip() else ""}
    edits, sizes = [], []
    for memory in result.memories:
        place = memory.place
        text = rewritten(memory.document.text, {entry: new for entry, new in changes.items() if entry.place == place})
        if text != memory.document.text:
            edits.append(edit_for(memory.document, text))
            sizes.append(Size(place, memory.size, memory.size_of(text)))
            if place.cut and sizes[-1].after > max(place.cut, memory.size):
                faults.append(
                    tr(
                        f"{place.path} 会超过 {place.reader} 能读的 {place.cut} 字，请写短一些",
                        f"{place.path} would pass the {place.cut} characters that {place.reader} reads; be shorter",
                    )
                )
    if faults:
        raise _refusal(faults)
    fixed = [
        Finding.on(entry, "reworded", f"→ {new or tr('删掉', 'removed')}", "replace" if new else "remove")
        for entry, new in changes.items()
        if new != entry.text
    ]
    return TidyPreview([*edits, history_edit(env, fixed)] if edits else [], fixed, [], sizes, result.unreadable)


def _fault(wanted: Rewording, memory: Memory | None, old: list[Entry], evidence: str) -> str:
    if memory is None:
        return tr("file 不是 memory audit 列出的记忆文件", "file is none of those that memory audit lists")
    if not old:
        return tr(
            f"第 {wanted.line} 行没有这句话。old 要照抄完整的一句或一行；文件也可能刚被改过",
            f"line {wanted.line} does not say that. Copy a whole sentence or line as old; the file may have changed",
        )
    if len(wanted.new.strip().splitlines()) > 1:
        return tr("new 只能是一行", "new must be one line")
    if MASK in wanted.new or mask(wanted.new) != wanted.new:
        return tr("new 里有密码或密钥", "new holds a secret")
    if invented := unfounded(wanted.new, evidence):
        return tr("记忆和检查结果里都没有：", "neither the memory nor the audit has: ") + invented
    return ""


def _refusal(faults: list[str]) -> BadInput:
    opening = tr("没有做任何改动。请改正下面的地方：", "Nothing changed. Mend this:")
    return BadInput("\n- ".join([opening, *faults]))

"""Writing chosen proposals to memory, exactly as previewed."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from convkb.config.environment import Environment
from convkb.edits import documents, safe_edit
from convkb.edits.safe_edit import Change, Edit
from convkb.errors import BadInput, ConvkbError
from convkb.hosts.assistants import Place
from convkb.language import tr
from convkb.memory.entries import LARGE, Memory
from convkb.memory.proposals import Proposal, is_read, named, proposals, text_with
from convkb.store import promotions
from convkb.store.connection import Store
from convkb.store.promotions import Promotion

_WORKSPACE_AT_ONCE = 3_000


class Preview(NamedTuple):
    proposals: list[Proposal]
    edits: list[Edit]
    warnings: list[str]

    @property
    def diff(self) -> str:
        return safe_edit.diff_of(self.edits)

    @property
    def token(self) -> str:
        return safe_edit.token_of(self.edits)


def preview(
    store: Store, env: Environment, ids: Sequence[str], scope: str | None = None, keep_old: bool = False
) -> Preview:
    """Return the edits, or refuse lines that the app would never read. With `keep_old`, contradicted lines stay."""
    if not ids:
        raise BadInput(tr("请写上要写入的编号：convkb promote --apply 编号", "Name some: convkb promote --apply ID"))
    offered = proposals(store, env, scope)
    chosen = list({proposal.id: proposal for proposal in (named(offered, id_) for id_ in ids)}.values())
    chosen = [each._replace(replaces=[]) if keep_old and not each.amends else each for each in chosen]
    touched = [place for proposal in chosen for place in (proposal.place, *(e.place for e in proposal.replaces))]
    edits, warnings = [], list[str]()
    for memory in map(Memory.read, dict.fromkeys(touched)):
        if any(e.place == memory.place and e not in memory.entries for p in chosen for e in p.replaces):
            raise safe_edit.changed_since_preview(memory.place.path)
        text, lines = text_with(memory, chosen), [p.text for p in chosen if p.place == memory.place and p.text]
        _refuse_lost_workspace(memory.place)
        _refuse_excess(memory, text, lines)
        warnings += _warnings(memory, text)
        edits.append(safe_edit.edit_for(memory.document, text))
    return Preview(chosen, edits, warnings)


def apply(
    store: Store, env: Environment, ids: Sequence[str], token: str, scope: str | None = None, keep_old: bool = False
) -> Change:
    planned = preview(store, env, ids, scope, keep_old)
    if planned.token != token:
        raise safe_edit.changed_since_preview()

    def record(change: Change) -> None:
        promotions.add(store, (_provenance(proposal, change) for proposal in planned.proposals if proposal.text))

    return safe_edit.apply(store, env, planned.edits, "promote", record)


def _provenance(proposal: Proposal, change: Change) -> Promotion:
    # The message that the wording was taken from: forgetting it has to empty this row too.
    worded = (said for said in reversed(proposal.quotes) if proposal.text[:12] in " ".join(said.quote.split()))
    said = next(worded, proposal.quotes[-1] if proposal.quotes else None)
    insight, message, session = (
        (said.insight, said.key if said.id else None, said.session or None) if said else (None, None, None)
    )
    return Promotion(
        proposal.id,
        change.key,
        proposal.text,
        proposal.scope,
        proposal.target,
        insight,
        message,
        session,
        change.made_at,
    )


def _refuse_lost_workspace(place: Place) -> None:
    if place.scope == "user" and not place.path.parent.is_dir():
        raise ConvkbError(
            tr(
                f"没有写入：这条是对 {place.reader} 的一个智能体说的，但找不到它的工作区 {place.path.parent}。"
                f"请让那个智能体自己把这条写进它的 {place.path.name}。",
                f"Nothing written: this was said to an agent of {place.reader} whose workspace is not at "
                f"{place.path.parent}. Ask that agent to add the line to its {place.path.name}.",
            )
        )


def _refuse_excess(memory: Memory, text: str, lines: list[str]) -> None:
    path, cut, reader = memory.place.path, memory.place.cut, memory.place.reader
    if memory.place.scope == "workspace" and documents.length("".join(lines)) > _WORKSPACE_AT_ONCE:
        raise ConvkbError(
            tr(
                f"一次最多往一个工作区写 {_WORKSPACE_AT_ONCE} 字，没有写入。请少选几条。",
                f"At most {_WORKSPACE_AT_ONCE} characters go to a workspace at once. Choose fewer lines.",
            )
        )
    if (most := memory.place.most_bytes) and lines and len(memory.document.encoded(text)) > most:
        raise ConvkbError(
            tr(
                f"没有写入：{reader} 只读 {path} 的前 {most >> 10} KB，写了也不起作用。请先把它改短。",
                f"Nothing written: {reader} reads only the first {most >> 10} KB of {path}. Shorten it first.",
            )
        )
    if cut and not all(is_read(memory, text, line) for line in lines):
        room = max(0, cut - memory.size)
        raise ConvkbError(
            tr(
                f"没有写入：{reader} 只读 {path} 的前 {cut} 字，现在只剩 {room} 字，写了也不起作用。"
                "请先运行 convkb memory tidy 腾出地方。",
                f"Nothing written: {reader} reads only the first {cut} characters of {path} and {room} are left, "
                "so the line would have no effect. Run convkb memory tidy to make room.",
            )
        )


def _warnings(memory: Memory, text: str) -> Iterator[str]:
    size, path, cut = memory.size_of(text), memory.place.path, memory.place.cut
    if memory.place.opening:
        yield tr(
            f"{path.name} 的第一行不要删：没有它，{memory.place.reader} 就不再读这个项目原有的规矩。",
            f"Keep the first line of {path.name}: without it {memory.place.reader} drops the project's other rules.",
        )
    if size >= LARGE or (cut and size > cut + 2):  # the last line's end need not be read
        yield tr(
            f"{path} 将有 {size} 字，太长了。建议运行 convkb memory tidy 整理。",
            f"{path} will have {size} characters, which is too long. Consider convkb memory tidy.",
        )

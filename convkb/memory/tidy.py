"""The fixes for what an audit found, as edits. Nothing is lost: a removed line goes to a file that no app loads."""

from collections import defaultdict
from collections.abc import Collection
from typing import NamedTuple

from convkb.config.environment import Environment
from convkb.edits import documents
from convkb.edits.safe_edit import Edit, edit_for
from convkb.hosts.assistants import Place
from convkb.language import tr
from convkb.memory.audit import audit
from convkb.memory.entries import Entry, Memory, appended, rewritten
from convkb.memory.findings import Finding, finding_label
from convkb.store.connection import Store
from convkb.text.secrets import mask


class Size(NamedTuple):
    place: Place
    before: int
    after: int


class TidyPreview(NamedTuple):
    edits: list[Edit]
    fixed: list[Finding]
    left: list[Finding]
    """The findings that only the person can settle."""
    sizes: list[Size]
    unreadable: list[str]


def draft(store: Store, env: Environment, skipped_kinds: Collection[str] = ()) -> TidyPreview:
    """Return the edits that would fix what an audit finds. Nothing is written."""
    result = audit(store, env)
    memories = {memory.place: memory for memory in result.memories}
    wanted = [finding for finding in result.findings if finding.fix and finding.kind not in skipped_kinds]
    # A line that goes anyway is not moved, and each has one reason in the history.
    removed = {f.entry: f for f in reversed(wanted) if f.entry and f.fix == "remove"}
    moved: dict[Entry, Finding] = {}
    arriving: defaultdict[Place, list[str]] = defaultdict(list)

    def text_of(place: Place, more: Collection[str] = ()) -> str:
        leaving = {entry: "" for entry in (*removed, *moved) if entry.place == place}
        text = appended(rewritten(memories[place].document.text, leaving), [*arriving[place], *more])
        return mask(text) if any(f.fix == "mask" and f.place == place for f in wanted) else text

    for finding in wanted:
        entry, place = finding.entry, finding.destination
        if entry and place and entry not in removed:
            memory = memories[place] = memories.get(place) or Memory.read(place)
            if place.cut is None or memory.size_of(text_of(place, [finding.text])) <= place.cut:
                moved[entry] = finding
                arriving[place].append(finding.text)
    texts = {place: text_of(place) for place in memories}
    changed = [memory for place, memory in memories.items() if texts[place] != memory.document.text]
    edits = [edit_for(memory.document, texts[memory.place]) for memory in changed]
    if removed:
        edits.append(history_edit(env, sorted(removed.values(), key=lambda f: (f.place.path, f.line or 0))))
    sizes = [Size(memory.place, memory.size, memory.size_of(texts[memory.place])) for memory in changed]
    done = {*removed.values(), *moved.values()}
    fixed = [finding for finding in wanted if finding.fix == "mask" or finding in done]
    fitting = {size.place for size in sizes if size.place.cut and size.after <= size.place.cut}
    left = [
        finding
        for finding in result.findings
        if finding not in fixed
        and (finding.place not in fitting if finding.kind == "size" else finding.entry not in removed)
    ]
    return TidyPreview(edits, fixed, left, sizes, result.unreadable)


def history_edit(env: Environment, removed: list[Finding]) -> Edit:
    old = documents.read(env.home / "memory-history.md")
    heading = tr("从记忆里整理出来的内容", "Lines taken out of memory")
    text = old.text or f"<!-- convkb memory history -->\n# {heading}\n"
    lines = (f"{f.text} ({finding_label(f.kind)}, {f.place.path})" for f in removed)
    kept = tr(
        f"原来的 {len(removed)} 条会存到 {old.path}，助手不读它。",
        f"The {len(removed)} old lines are kept in {old.path}, which no assistant loads.",
    )
    return edit_for(old, appended(f"{text}\n## {env.now.date()}\n\n", lines))._replace(diff=kept)

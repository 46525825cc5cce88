from collections.abc import Callable, Iterator
from pathlib import Path
from typing import BinaryIO

import click

from convkb.cli.base import GivenPath, Group, Help, caught_up, confirm, define, json_option, yes_option
from convkb.cli.output import print_diff, say, say_done, say_json, warn
from convkb.edits import safe_edit
from convkb.hosts.assistants import Place
from convkb.language import tr
from convkb.memory import audit, importing, rewording, tidy
from convkb.memory.entries import Memory
from convkb.memory.findings import KINDS, Finding, finding_label
from convkb.text.decoding import decode
from convkb.text.display import one_line
from convkb.text.keys import short
from convkb.text.secrets import mask

command = Group(
    "memory",
    help=Help(
        "检查、整理助手的记忆，或导入别处的记忆。", "Audit or tidy your assistant's memory, or import another's."
    ),
    examples=("convkb memory audit", "convkb memory tidy", "convkb memory import FILE"),
)


@define(
    "audit",
    Help(
        "找出记忆里太长、重复、矛盾、过时或不该有的内容。不改任何记忆。",
        "Find what is too long, repeated, contradictory, stale or out of place. Changes no memory.",
    ),
    "convkb memory audit",
)
@json_option
def audit_command(as_json: bool) -> None:
    with caught_up() as (store, env, stale):
        result, overdue = audit.audit(store, env), audit.overdue_days(store, env)
        if not stale:  # otherwise the store cannot be written now
            audit.note_review(store, env)
    for reason in result.unreadable:
        warn(reason)
    if as_json:
        files, findings = [_file_json(memory) for memory in result.memories], [f.as_json() for f in result.findings]
        say_json({"files": files, "findings": findings, "overdue_days": overdue}, stale)
        return
    if overdue:
        say(audit.overdue_notice(overdue))
    if not result.memories:
        say(tr("没有找到助手的记忆文件。", "No memory files were found."))
        return
    files_count, count = len(result.memories), len(result.findings)
    say(tr(f"检查了 {files_count} 个文件，发现 {count} 处问题。", f"{files_count} files, {count} findings."), bold=True)
    for memory in result.memories:
        limit = f" / {memory.place.cut}" if memory.place.cut else ""
        say(f"\n{memory.place.path}" + tr(f"（{memory.size}{limit} 字）", f" ({memory.size}{limit} characters)"))
        for line in _lines_on(memory.place, result.findings):
            say(line)
    if fixable := sum(finding.fix is not None for finding in result.findings):
        say(
            tr(f"\n其中 {fixable} 处可以交给 convkb memory tidy。", f"\nconvkb memory tidy can fix {fixable} of these.")
        )


@define(
    "tidy",
    Help(
        "起草修改，给你看改动和前后大小；确认后要么全改，要么都不改。",
        "Draft the fixes and show the diff and sizes. On a yes, all files change or none.",
    ),
    "convkb memory tidy",
    "convkb memory tidy --skip missing",
)
@click.option(
    "--skip",
    multiple=True,
    type=click.Choice([kind for kind in KINDS if kind not in ("size", "contradiction")]),
    help=Help("不处理这一类问题，可以写多次。", "Leave this kind of finding alone; may be repeated."),
)
@click.option(
    "--file",
    type=click.File("rb"),
    metavar="FILE",
    help=Help(
        "改用助手写的修改：JSON 列表，每项有 file、line、old、new。",
        "Make an assistant's changes instead: a JSON list of file, line, old and new.",
    ),
)
@yes_option
@json_option
def tidy_command(skip: tuple[str, ...], file: BinaryIO | None, yes: bool, as_json: bool) -> None:
    tell, change = warn if as_json else say, None
    given = decode(file.read(), "--file").text if file else None
    with caught_up() as (store, env, stale):
        planned = tidy.draft(store, env, skip) if given is None else rewording.draft(store, env, given)
        for reason in planned.unreadable:
            warn(reason)
        _print_all(tr("需要你自己决定：", "For you to decide:"), planned.left, tell)
        _print_all(tr("将要处理：", "To be fixed:"), planned.fixed, tell)
        if planned.edits:
            print_diff(safe_edit.diff_of(planned.edits), as_json)
            for place, before, after in planned.sizes:
                over = tr(f"，仍超过 {place.cut}", f", still over {place.cut}") if after > (place.cut or after) else ""
                tell(tr(f"{place.path}：{before} → {after} 字{over}", f"{place.path}: {before} → {after}{over}"))
            confirm(tr("就这样整理吗？", "Make these changes?"), yes)
            change = safe_edit.apply(store, env, planned.edits, "tidy")
            audit.note_review(store, env)
    if as_json:
        sizes = [{"file": str(size.place.path), "before": size.before, "after": size.after} for size in planned.sizes]
        found = {"fixed": [f.as_json() for f in planned.fixed], "left": [f.as_json() for f in planned.left]}
        say_json({**found, "sizes": sizes, "change": change and change.as_json()}, stale)
    elif change:
        say_done(tr("已整理。", "Tidied."), change)
    else:
        say(tr("没有可以自动整理的内容。", "There is nothing that convkb can tidy by itself."))


@define(
    "import",
    Help(
        "读入从别的助手导出的记忆清单（每行一条，或 JSON），留给你在 promote 里逐条挑选。",
        "Read another assistant's exported memories (one a line, or JSON) as proposals for promote.",
    ),
    "convkb memory import FILE",
)
@click.argument("file", type=GivenPath())
@json_option
def import_command(file: Path, as_json: bool) -> None:
    with caught_up() as (store, env, stale):
        offered, skipped = importing.import_list(store, env, file)
    if as_json:
        lines = [{"id": line.key, "text": line.text} for line in offered]
        say_json({"candidates": lines, "skipped": [line._asdict() for line in skipped]}, stale)
        return
    say(
        tr(f"读入 {len(offered)} 条，还没有写进记忆。", f"{len(offered)} lines to review; none is written yet."),
        bold=True,
    )
    for line in offered:
        say(f"- {line.text} {short(line.key)}")
    if skipped:
        say(tr(f"\n跳过 {len(skipped)} 条：", f"\nSkipped {len(skipped)}:"))
    for text, why in skipped:
        say(f"- {one_line(text, 40)} → {why}")
    if offered:
        say(tr("\n挑出要留的写入：convkb promote --apply 编号", "\nWrite those you want: convkb promote --apply ID"))


def _file_json(memory: Memory) -> dict[str, object]:
    place, unread = memory.place, [{"line": entry.line, "text": mask(entry.text)} for entry in memory.unread()]
    return {"file": str(place.path), "scope": place.scope, "size": memory.size, "cut": place.cut, "unread": unread}


def _print_all(heading: str, findings: list[Finding], tell: Callable[[str], None]) -> None:
    if findings:
        tell(heading)
        for place in dict.fromkeys(finding.place for finding in findings):
            tell("\n".join([str(place.path), *_lines_on(place, findings)]))
        tell("")


def _lines_on(place: Place, findings: list[Finding]) -> Iterator[str]:
    for finding in findings:
        if finding.place == place:
            line = tr(f"第 {finding.line} 行：", f"line {finding.line}: ") if finding.line else ""
            yield f"  [{finding_label(finding.kind)}] {line}{one_line(finding.text, 60)}\n      {finding.why}"


for _subcommand in (audit_command, tidy_command, import_command):
    command.add_command(_subcommand)

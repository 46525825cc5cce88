"""Which transcripts were found, and what in them could not be read."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterator

from convkb.config.environment import Environment
from convkb.ingest.progress import describe
from convkb.language import tr
from convkb.sources import discovery
from convkb.sources.registry import EXPORTS, LOCAL, SOURCES, enabled_sources
from convkb.store import cursors, health, sifting
from convkb.store.connection import Store
from convkb.store.sifting import NoticedKind
from convkb.text.display import one_line
from convkb.text.keys import short
from convkb.upkeep.doctor.check import OK, WARNING, Check

_SHOWN_CHARACTERS = 50


def checks(store: Store, env: Environment) -> Iterator[Check]:
    yield _sources(store, env)
    if missing := [str(path) for path in map(env.path, env.settings["sources.paths"]) if not os.path.exists(path)]:
        yield Check(
            "paths",
            WARNING,
            tr("设置里要跟进的位置不存在：", "Paths to follow do not exist:"),
            tr("请接上磁盘，或用 convkb config sources.paths 改正。", "Attach the disk, or correct sources.paths."),
            missing,
        )
    yield _skipped(store)
    yield from _unknown_records(store)
    yield from _noticed(store)


def _sources(store: Store, env: Environment) -> Check:
    files = Counter(file.source for file in discovery.transcripts(env))
    stored, enabled = health.sessions_by_source(store), enabled_sources(env)
    counts = tr("{}：{} 个记录文件，库里 {} 段对话", "{}: {} files, {} conversations stored")
    details, absent = [], []
    for app in LOCAL:
        if app not in enabled:
            details.append(tr(f"{app.label}：已在设置里关掉", f"{app.label}: switched off in the settings"))
        elif files[app.name] or stored.get(app.name):
            details.append(counts.format(app.label, files[app.name], stored.get(app.name, 0)))
        else:
            absent.append(app.label)
    if files[None]:
        details.append(tr(f"设置里的其他位置：{files[None]} 个记录文件", f"sources.paths: {files[None]} files"))
    exported = tr("{} 的导出：库里 {} 段对话", "{} export: {} conversations stored")
    imported = [exported.format(app.label, stored[app.name]) for app in EXPORTS if stored.get(app.name)]
    if files or imported:
        details += imported
        details += [tr("没找到：", "Not found: ") + tr("、", ", ").join(absent)] if absent else []
        return Check("sources", OK, tr("找到了对话记录：", "Transcripts found:"), details=details)
    return Check(
        "sources",
        WARNING,
        tr("没找到任何对话记录。找过这些地方：", "No transcripts found. Looked in:"),
        tr("记录在别处的话：convkb config sources.paths 文件夹", "If elsewhere: convkb config sources.paths FOLDER"),
        [str(root) for app in enabled for root in app.roots(env)] + details,
    )


def _skipped(store: Store) -> Check:
    skipped = [entry for entry in cursors.skipped_between(store) if os.path.lexists(entry.path)]
    if not skipped:
        return Check("skipped", OK, tr("没有读不了的内容。", "Nothing was skipped."))
    # Whole files first: they lose far more than a line does.
    skipped.sort(key=lambda entry: bool(entry.line))
    return Check(
        "skipped",
        WARNING,
        tr(f"有 {len(skipped)} 处读不了，已跳过：", f"{len(skipped)} places could not be read:"),
        tr(
            "个别残缺的行多半是助手意外退出留下的，不影响其余内容；文件改好后会自动重读。",
            "A stray broken line is usually left by a crash of the app and harms nothing else. "
            "A file that is mended is read again.",
        ),
        list(map(describe, skipped)),
    )


def _unknown_records(store: Store) -> Iterator[Check]:
    by_source: defaultdict[str, list[str]] = defaultdict(list)
    for source, kind, count in health.unknown_record_types(store):
        by_source[SOURCES[source].label if source in SOURCES else source].append(f"{kind} ×{count}")
    if by_source:
        yield Check(
            "unknown_records",
            WARNING,
            tr("有些记录的类型不认识，没有读入：", "Records of unknown types were passed over:"),
            tr(
                "对话没有缺漏就不用管；有缺漏请升级 convkb，之后会自动重读。",
                "That is harmless unless turns are missing. Then upgrade convkb, and the files are read again.",
            ),
            [f"{label}{tr('：', ': ')}{', '.join(kinds)}" for label, kinds in by_source.items()],
        )


def _noticed(store: Store) -> Iterator[Check]:
    details = []
    for entry in sifting.noticed(store):
        is_sender = entry.kind == NoticedKind.SENDER
        what = tr("发消息的人", "a sender") if is_sender else tr("定时发出的", "sent like clockwork")
        taken = tr("不算你说的", "not taken as yours") if entry.holds else tr("算你说的", "taken as yours")
        words, name = one_line(entry.text, _SHOWN_CHARACTERS), short(entry.key)
        details.append(
            tr(
                f"{name} {what}「{words}」，见到 {entry.turns} 次：{taken}",
                f"{name} {what}, “{words}”, seen {entry.turns} times: {taken}",
            )
        )
    if details:
        yield Check(
            "noticed",
            OK,
            tr("有些内容不像是你打的字，原文都还留着：", "Some text does not look like your typing. It is all kept:"),
            tr(
                "其实是你说的：convkb mark 编号 dismiss；不是你说的：convkb mark 编号 accept",
                "If it is yours: convkb mark ID dismiss. If it is not: convkb mark ID accept",
            ),
            details,
        )

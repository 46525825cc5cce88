"""Writing a period's diary with the files around it, and refreshing the working notes."""

import os
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

from markdown_it import MarkdownIt

from convkb.config.environment import Environment
from convkb.errors import BadInput
from convkb.knowledge.automations import warnings_in
from convkb.language import tr
from convkb.pages import critique, trajectory
from convkb.pages.diary import texts
from convkb.pages.diary.conclusion import conclusion
from convkb.pages.diary.material import Material, page_name
from convkb.pages.diary.texts import diary_text
from convkb.pages.markdown import VAULT_LINK
from convkb.pages.recipes import DIARY, NOTE, PART, TRAJECTORY, TRANSCRIPT, for_period, limit_of, maker_of
from convkb.pages.remaking import PERIOD_PAGES, remake_if_owed
from convkb.pages.working_notes import NOTES
from convkb.pages.writing import Written, render, write_file, write_page
from convkb.store import messages, own_turns, pages
from convkb.store.connection import Store
from convkb.store.lock import Busy
from convkb.text.keys import make_key
from convkb.text.times import END_OF_TIME, Period, local


class Report(NamedTuple):
    period: Period
    path: Path | None
    """None when no page was written: the period is empty, or another convkb was writing."""
    text: str
    """The page's Markdown, or for an empty period what to tell the person."""
    written: list[Written]
    warnings: list[str]
    facts: dict[str, object]
    is_empty: bool = False

    @property
    def is_stale(self) -> bool:
        return self.path is None and not self.is_empty

    def as_json(self) -> dict[str, object]:
        return {
            "range": self.period.as_json(),
            "path": str(self.path) if self.path else None,
            "empty": self.is_empty,
            "text": self.text,
            "files": [str(file.path) for file in self.written],
            "warnings": self.warnings,
            **self.facts,
        }


def report(
    store: Store,
    env: Environment,
    period: Period,
    out: Path | None = None,
    with_json: bool = False,
    patience: float | None = None,
    only: Path | None = None,
) -> Report:
    """Write a period's diary and return it. With `only`, it tells of just the sessions read from under that folder.

    When another convkb is still writing after `patience` seconds, the page is made but no file is.
    """
    warnings = check_length(env, period)
    only = only and Path(os.path.realpath(only))
    material = Material(store, env, period, _folder(store, env, out, only), only)
    page = material.folder / page_name(period)
    written: list[Written] = []
    with ExitStack() as held:
        try:
            held.enter_context(store.locked(patience))
            may_write = True
        except Busy:
            may_write = False
            warnings.append(
                tr(
                    "另一个 convkb 正在写入，这次只显示、没有保存。请稍后再运行一次。",
                    "Another convkb is writing, so this is shown but not saved. Run it again later.",
                )
            )
        if may_write:
            warnings += remake_if_owed(store, env)
        if not material.sessions:
            made = _empty(store, period, refresh_notes(store, env) if may_write else [], warnings, only)
            # Scheduled tasks can fail in a week in which the person says nothing.
            faults = [] if only else warnings_in(store, period, env.now)
            return made._replace(text="\n".join((*faults, made.text)))
        if may_write:
            written += _files_around(material, with_json)
        text = diary_text(material, page) or ""
        if may_write:
            written += [write_page(store, env, page, text, for_period(DIARY, period, only)), *refresh_notes(store, env)]
        closing = conclusion(material)
    facts: dict[str, object] = {
        "sessions": [texts.session_json(entry) for entry in material.sessions],
        "insights": [insight.as_json() for insight in material.insights],
        "next_step": closing.as_json() if closing else None,
        "troubles": [trouble.as_json() for trouble in material.problems],
        "unreviewed": material.unreviewed,
    }
    return Report(period, page if may_write else None, text, written, warnings + _notices(written), facts)


def refresh_notes(store: Store, env: Environment) -> list[Written]:
    return [
        write_page(store, env, env.notes / name, make(store, env), f"{NOTE} {name}") for name, make in NOTES.items()
    ]


def report_trajectory(store: Store, env: Environment, period: Period, out: Path | None = None) -> Report:
    """Write the trajectory. It is one page and meant for long periods, so `report.max_days` does not apply."""
    warnings = remake_if_owed(store, env)
    if not own_turns.times(store, period):
        return _empty(store, period, [], warnings)
    text, page = trajectory.trajectory(store, env, period), (out or env.notes).absolute() / trajectory.PAGE
    written = [write_page(store, env, page, text, for_period(TRAJECTORY, period))]
    return Report(period, page, text, written, warnings + _notices(written), {})


def write_preview(store: Store, env: Environment, page: Path, text: str) -> Path:
    """Write a page as HTML that runs and loads nothing, and return its path."""
    markdown = MarkdownIt("commonmark", {"html": False}).enable("table").disable(["image", "autolink"])
    body = markdown.render(VAULT_LINK.sub(lambda link: link[2] or link[1], text))
    html = render(env, "preview.html.j2", title=page.stem, base=f"{page.absolute().parent.as_uri()}/", body=body)
    return write_file(store, env.home / "preview.html", html).path


def check_length(env: Environment, period: Period) -> list[str]:
    """Refuse a period that is too long, and return the warning for one that is long."""
    days, usual, most = period.days, env.settings["report.warn_days"], env.settings["report.max_days"]
    if days > most:
        raise BadInput(
            tr(
                f"[ERROR-E02] 范围有 {days} 天，超过了 {most} 天的上限。"
                f"请分段生成，或放宽上限：convkb config report.max_days {days}",
                f"[ERROR-E02] The period has {days} days; the limit is {most}. "
                f"Report it in parts, or raise the limit: convkb config report.max_days {days}",
            )
        )
    warning = tr(
        f"[WARN-E02] 范围有 {days} 天，超过 {usual} 天，纪要会很长。按周或按月生成更好读。",
        f"[WARN-E02] The period has {days} days, more than {usual}, so the report will be long. "
        "Weeks or months read better.",
    )
    return [warning] if days > usual else []


def _folder(store: Store, env: Environment, out: Path | None, only: Path | None) -> Path:
    """Return where the pages go. Those of a part of the store never take the place of those of the whole."""
    folder = (out or env.diary).absolute()
    if only is None:
        return folder
    diaries = (page for page in pages.everything(store) if maker_of(page.recipe) == DIARY)
    taken = {env.diary, *(page.path.parent for page in diaries if not limit_of(page.recipe))}
    is_taken = os.path.realpath(folder) in map(os.path.realpath, taken)
    return folder / "partial" / make_key("", ascii(str(only)))[:8] if is_taken else folder


def _files_around(material: Material, with_json: bool) -> Iterator[Written]:
    """Write and yield the files that the diary links to. They come first, since it links only to files that exist."""
    store, env = material.store, material.env
    for entry in material.sessions:
        session, part = entry.session, material.part_of(entry.session)
        recipe = f"{for_period(PART, part) if part else TRANSCRIPT} {session.session}"
        yield write_file(store, material.transcript(session), texts.transcript(store, env, session, part), recipe)
    moments = [m.sent_at for entry in material.sessions for m in entry.messages] + [
        i.said_at for i in material.insights
    ]
    for day in sorted({local(moment, env.zone).date() for moment in moments}):
        yield from _write(material.of_period(Period.of_days(day, day, env.zone)), "insights")
    for maker, page in PERIOD_PAGES.items():
        if maker not in (DIARY, "insights") and (with_json or page.path.endswith(".md")):
            yield from _write(material, maker)
    if material.has_critique:
        yield critique.write_critique(store, env)


def _write(material: Material, maker: str) -> Iterator[Written]:
    path = material.folder / PERIOD_PAGES[maker].path.format(page_name(material.period))
    if text := PERIOD_PAGES[maker].text(material, path):
        store, recipe = material.store, for_period(maker, material.period, material.only)
        if path.suffix == ".md":
            yield write_page(store, material.env, path, text, recipe)
        else:
            yield write_file(store, path, text, recipe)


def _notices(written: Sequence[Written]) -> list[str]:
    return [file.notice for file in written if file.notice]


def _empty(
    store: Store, period: Period, written: list[Written], warnings: list[str], only: Path | None = None
) -> Report:
    last = messages.last_turn_before(store, period.stamps[0]) or messages.last_turn_before(store, END_OF_TIME)
    day = local(last.sent_at, period.start.tzinfo).date() if last else None
    remark = tr("不限文件夹的话，", "In any folder: ") if only and day else ""
    hint = (
        tr(
            f"最近有对话的一天是 {day}：convkb report {day}",
            f"The last day with conversations is {day}: convkb report {day}",
        )
        if day
        else tr(
            "库里还没有对话，运行 convkb ingest 看看原因。", "No conversations are stored yet; convkb ingest says why."
        )
    )
    text = tr("范围内无对话，跳过写出。", "No conversations in this period; nothing written.") + f"\n{remark}{hint}"
    facts: dict[str, object] = {
        "sessions": [],
        "insights": [],
        "next_step": None,
        "troubles": [],
        "unreviewed": 0,
        "last_day": str(day) if day else None,
    }
    return Report(period, None, text, written, warnings + _notices(written), facts, is_empty=True)

"""The table of every generated file, and making them again: all after `forget`, some after a mark or a review."""

import sqlite3
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from convkb.config.environment import Environment
from convkb.config.settings import read_own
from convkb.errors import ConvkbError
from convkb.failures import explain
from convkb.ingest.remasking import note_unmasked
from convkb.language import tr
from convkb.memory import skills
from convkb.pages import critique, life_pages, profile_pages, skill_drafts
from convkb.pages.dashboard import file as dashboard
from convkb.pages.diary import texts
from convkb.pages.diary.material import Material
from convkb.pages.diary.texts import diary_text
from convkb.pages.recipes import DIARY, NOTE, PART, TRAJECTORY, TRANSCRIPT, limit_of, maker_of, period_of, subject_of
from convkb.pages.trajectory import trajectory
from convkb.pages.working_notes import NOTES
from convkb.pages.writing import back_up_if_edited, empty, write_file, write_page
from convkb.store import arrivals, pages, sessions, state
from convkb.store.connection import Store
from convkb.store.pages import Page
from convkb.text.times import stamp

_DRAFT = "draft"
_REFRESHED_AT_ONCE = 12
"""A mark must not keep the person waiting; `cycle` makes the older pages."""


class PeriodPage(NamedTuple):
    path: str
    """In the diary folder. `{}` stands for the period's page name."""
    text: Callable[[Material, Path], str | None]


def _transcript(store: Store, env: Environment, recipe: str) -> str | None:
    session = sessions.named(store, subject_of(recipe))
    return texts.transcript(store, env, session) if session else None


def _transcript_part(store: Store, env: Environment, recipe: str) -> str | None:
    session = sessions.named(store, recipe.split(" ", 3)[3])
    return texts.transcript(store, env, session, period_of(recipe, env.zone)) if session else None


# Each table is keyed by the word that a recipe begins with.
_JOBS: dict[str, Callable[[Store, Environment], object]] = {
    critique.RECIPE: critique.write_critique,
    profile_pages.RECIPE: profile_pages.write_profile_pages,
    life_pages.RECIPE: life_pages.write_life_pages,
    dashboard.RECIPE: dashboard.write_dashboard,
    _DRAFT: skill_drafts.draft_skills,
}
"""These write their own files."""
_FROM_RECIPE: dict[str, Callable[[Store, Environment, str], str | None]] = {
    TRANSCRIPT: _transcript,
    PART: _transcript_part,
    NOTE: lambda store, env, recipe: NOTES[subject_of(recipe)](store, env),
    TRAJECTORY: lambda store, env, recipe: trajectory(store, env, period_of(recipe, env.zone)),
}
PERIOD_PAGES = {
    "insights": PeriodPage("insights/{}", texts.insights_of_day),
    "recurring": PeriodPage("recurring.md", texts.recurring_items),
    "index": PeriodPage("transcripts/_INDEX.md", texts.index),
    "digest": PeriodPage("transcripts/_DIGEST.md", texts.digest),
    "highlights": PeriodPage("transcripts/_HIGHLIGHTS.md", texts.highlighted),
    "digest-json": PeriodPage("transcripts/_DIGEST.json", texts.digest_json),
    "recurring-json": PeriodPage("transcripts/_RECURRING.json", texts.recurring_json),
    "highlights-json": PeriodPage("transcripts/_HIGHLIGHTS.json", texts.highlights_json),
    DIARY: PeriodPage("{}", diary_text),
}
_ORDER = [*_FROM_RECIPE, *PERIOD_PAGES]
"""The order of making, since a page links only to files that exist."""


def refresh_judged(store: Store, env: Environment) -> list[str]:
    """Update the files that tell of what was just marked or reviewed, and return what to tell the person."""
    moments = arrivals.moments_judged(store, stamp(env.now))

    def is_affected(page: Page) -> bool:
        if maker_of(page.recipe) in (DIARY, "insights"):
            return any(map(period_of(page.recipe, env.zone).holds, moments))
        return maker_of(page.recipe) in (NOTE, "recurring")

    affected = [page for page in pages.everything(store) if is_affected(page) and page.path.is_file()]
    # Notes have no date and come first, then the latest days.
    affected.sort(key=lambda page: subject_of(page.recipe), reverse=True)
    try:
        notices = remake_if_owed(store, env) if affected else []
        for page in affected[: _REFRESHED_AT_ONCE + len(NOTES)]:
            text = _text(store, env, page)
            notices += filter(None, [text and write_page(store, env, page.path, text, page.recipe).notice])
    except (ConvkbError, OSError) as error:  # the mark itself is stored, so this is no failure of the command
        return [tr(f"纪要和笔记没能更新。{explain(error)}", f"The pages could not be updated. {explain(error)}")]
    return notices


def remake_if_owed(store: Store, env: Environment) -> list[str]:
    """Remake the pages if words were erased since they were written, and return what stood in the way.

    This must run before any page is written, or an edited page would take the erased words into backups/.
    """
    if not state.get(store, state.PAGES_OWED):
        return []
    try:
        remake_pages(store, env)
    except sqlite3.Error:
        raise
    except Exception as error:  # whatever is wrong with a page, it must not keep the words in the store
        return [
            tr(
                f"纪要和笔记没能全部重写，里面可能还有删掉的文字。{explain(error)} 处理好后请运行 convkb doctor。",
                f"Not every page could be remade, so some may still show the deleted words. {explain(error)} "
                "Then run convkb doctor.",
            )
        ]
    with store.transaction():
        for name in (state.PAGES_OWED, state.PAGES_TO_CLEAR, state.PAGES_UNMASKED):
            state.clear(store, name)
    return []


def remake_pages(store: Store, env: Environment) -> list[Path]:
    """Remake every page, and return those that changed or went. One that cannot be made again is emptied.

    A file that cannot be written does not stop the others; its error is raised at the end.
    """
    failures: list[OSError] = []

    def attempt(step: Callable[[Store, Environment, Page], bool], page: Page) -> bool:
        try:
            return step(store, env, page)
        except OSError as error:
            failures.append(error)
            return False

    with store.locked():
        present = list(_still_ours(store))
        for each in present:
            attempt(_keep_edits, each)
        others = [page for page in present if maker_of(page.recipe) not in _ORDER]
        own = sorted(
            (page for page in present if maker_of(page.recipe) in _ORDER),
            key=lambda page: _ORDER.index(maker_of(page.recipe)),
        )
        changed = [page.path for page in others if attempt(_empty, page)]
        # A job that met a block which is still there would back it up.
        for recipe in _JOBS if not failures else ():
            if page := next((page for page in others if page.recipe == recipe), None):
                attempt(_run_job, page)
        changed += [page.path for page in own if attempt(_remake, page)]
    if failures:
        raise failures[0]
    return changed


def _still_ours(store: Store) -> Iterator[Page]:
    """Yield the pages that still exist, but no skill draft that the person edited, since it has no backup."""
    for page in pages.everything(store):
        if not page.path.is_file():
            continue
        if page.path.name != skills.FILE_NAME:
            yield page
        elif not skills.is_edited(read_own(page.path)):
            yield page._replace(recipe=_DRAFT)


def _keep_edits(store: Store, env: Environment, page: Page) -> bool:
    is_to_go = page.whole or str(page.path) in state.get_list(store, state.PAGES_TO_CLEAR)
    backup = None if is_to_go else back_up_if_edited(env, page.path)
    if backup and str(page.path) in state.get_list(store, state.PAGES_UNMASKED):
        with store.transaction():
            note_unmasked(store, [backup])
    return bool(backup)


def _empty(store: Store, env: Environment, page: Page) -> bool:
    empty(env, page)
    if not page.path.exists():
        with store.transaction():
            pages.drop(store, page.path)
    return True


def _run_job(store: Store, env: Environment, page: Page) -> bool:
    try:
        _JOBS[page.recipe](store, env)
    except ConvkbError:
        return False  # a broken template or ledger: the job's files stay empty, and its own command says why
    return True


def _remake(store: Store, env: Environment, page: Page) -> bool:
    try:
        text = _text(store, env, page)
    except ConvkbError:
        text = None  # a broken template must not keep the words
    if text is None:
        return _empty(store, env, page)
    if page.whole:
        return write_file(store, page.path, text, page.recipe).changed
    return write_page(store, env, page.path, text, page.recipe, back_up=False).changed


def _text(store: Store, env: Environment, page: Page) -> str | None:
    if make := _FROM_RECIPE.get(maker_of(page.recipe)):
        return make(store, env, page.recipe)
    maker = PERIOD_PAGES[maker_of(page.recipe)]
    folder = page.path.parents[maker.path.count("/")]
    return maker.text(Material(store, env, period_of(page.recipe, env.zone), folder, limit_of(page.recipe)), page.path)

"""Files that convkb wrote but the store has no record of: pages of an earlier store, and drafts left by a kill."""

import os
import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from convkb.config.environment import Environment
from convkb.files import drafts_in, retry_while_held, target_of
from convkb.memory import skills
from convkb.pages.block import Document
from convkb.pages.recipes import DIARY
from convkb.store import changes, outside, pages, state
from convkb.store.connection import Store
from convkb.store.pages import Page
from convkb.text import keys
from convkb.text.echoes import SHORT_RUN, echoing
from convkb.upkeep.forget.traces import Traces, files_around, text_of

_WHOLE_FILES = re.compile(
    r".*/(transcripts/([\d_-]{16}[0-9a-f]{8}[\d_-]*\.txt|_[A-Z]+\.json)|(dashboard|preview)\.html|user_model\.json)"
)


def find_pages(store: Store, env: Environment, traces: Traces) -> None:
    """Note the pages that show forgotten words, and record the stray ones among them so that they are remade.

    Other strays are left alone, since they may be all that is left of an earlier store.
    """
    strays = {page.path: page for page in _unrecorded(store, env)}
    blocks = (page.path for page in pages.everything(store) if not page.whole and page.path.is_file())
    texts = {path: text_of(path) for path in (*strays, *blocks)}
    ids = set(map(keys.short, traces.keys))
    showing = echoing(texts.items(), [*traces.texts, *traces.steps], SHORT_RUN)
    showing |= {path for path, text in texts.items() if not ids.isdisjoint(re.findall(r"\w+", text, re.ASCII))}
    state.extend(store, state.PAGES_TO_CLEAR, showing)
    for path in showing.intersection(strays):
        pages.record(store, strays[path])


def remove_drafts(store: Store, env: Environment) -> None:
    """Delete the drafts of files that convkb writes. The caller holds the lock, so none is being written."""
    ours = {page.path for page in (*pages.everything(store), *_unrecorded(store, env))}
    ours.update(outside.written(store), outside.backups(store), changes.paths(store))
    ours = {Path(os.path.realpath(path)) for path in ours}
    drafts = {path for path in files_around(store, env) if _is_own_draft(env, path)}
    for folder in {path.parent for path in ours}:
        drafts.update(draft for draft, target in drafts_in(folder).items() if target in ours)
    for draft in drafts:
        retry_while_held(partial(draft.unlink, missing_ok=True))


def _is_own_draft(env: Environment, path: Path) -> bool:
    target = target_of(path)
    return target is not None and (path.is_relative_to(env.home) or _recognised(env, target, path) is not None)


def _unrecorded(store: Store, env: Environment) -> Iterator[Page]:
    recorded, noted = {page.path for page in pages.everything(store)}, outside.written(store)
    for path in {*noted, *files_around(store, env)} - recorded:
        if not os.path.isfile(path) or path.is_relative_to(env.backups) or target_of(path):
            continue
        page = Page(path, *noted[path]) if path in noted else _recognised(env, path, path)
        if page and page.recipe != outside.BACKUP:
            yield page


def _recognised(env: Environment, path: Path, content: Path) -> Page | None:
    """Return the page that a file is, going by its name or marked block. One with no recipe is only emptied."""
    if (
        _WHOLE_FILES.fullmatch(path.as_posix())
        or path == skills.drafts_folder(env) / path.parent.name / skills.FILE_NAME
    ):
        return Page(path, True, "")
    if path.suffix != ".md" or not Document.read(text_of(content).encode(errors="replace")).has_block:
        return None
    is_diary = path.parent == env.diary and re.fullmatch(r"\d{4}-\d\d-\d\d", path.stem)
    return Page(path, False, f"{DIARY} {path.stem} {path.stem}" if is_diary else "")

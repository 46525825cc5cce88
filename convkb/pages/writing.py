"""Rendering templates, and writing the result so that the person's edits survive and `forget` can find it.

Markdown templates escape nothing by themselves. Pass all transcript text through a filter:

    {{ text | md }}, {{ text | md(60) }}   one escaped line, safe in headings, lists and table cells
    {{ text | said }}                      the same, in quotation marks
    {{ text | blockquote }}                all of it, as a block quote
    {{ stamp | when }}, | day, | clock     local "07-31 09:00", "2026-07-31", "09:00"
    {{ key | short }}, {{ kind | kind_label }}
    {{ tr("中文", "English") }}, {{ link(this_page, target_path, label) }}, {{ status_label(kind, status) }}

Templates whose name has `.html` in it are escaped as HTML automatically.
"""

import re
from functools import partial
from pathlib import Path
from typing import NamedTuple

import jinja2
from jinja2.bccache import Bucket

from convkb.config.environment import Environment
from convkb.config.settings import read_own
from convkb.errors import ConvkbError
from convkb.files import retry_while_held, write_atomically
from convkb.kinds import basis_label, kind_label, status_label
from convkb.language import tr
from convkb.pages import markdown
from convkb.pages.block import Document
from convkb.store import pages
from convkb.store.connection import Store
from convkb.store.pages import Page
from convkb.text import display, keys
from convkb.text.display import as_prose, in_quotes
from convkb.text.times import local

TEMPLATES = Path(__file__).with_name("templates")


class Written(NamedTuple):
    path: Path
    changed: bool
    backup: Path | None = None
    """Where the old file went, when the person had edited inside the block."""

    @property
    def notice(self) -> str | None:
        """What the command has to tell the person."""
        if self.backup is None:
            return None
        return tr(
            f"{self.path.name} 里自动生成的部分被改过，旧文件已存到 {self.backup}。想保留的话请写在 convkb 标记之外。",
            f"The generated part of {self.path.name} had been edited; the old file is now {self.backup}. "
            "Write outside the convkb markers to keep your lines.",
        )


class _Compiled(jinja2.BytecodeCache):
    """Compiling costs more than rendering. Jinja checks an entry against its source, so none goes out of date."""

    def __init__(self) -> None:
        self._code: dict[str, bytes] = {}

    def load_bytecode(self, bucket: Bucket) -> None:
        bucket.bytecode_from_string(self._code.get(bucket.key, b""))

    def dump_bytecode(self, bucket: Bucket) -> None:
        self._code[bucket.key] = bucket.bytecode_to_string()


_COMPILED = _Compiled()


def render(env: Environment, template: str, /, **data: object) -> str:
    """Render a template. A file of the same name in CONVKB_HOME/templates takes the place of the bundled one."""
    own = env.home / "templates"
    jinja = jinja2.Environment(
        loader=jinja2.ChoiceLoader(
            [jinja2.FunctionLoader(lambda name: read_own(own / name) or None), jinja2.FileSystemLoader(TEMPLATES)]
        ),
        autoescape=lambda name: ".html" in (name or ""),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        bytecode_cache=_COMPILED,
    )
    jinja.globals.update(tr=tr, link=partial(markdown.link, env), status_label=status_label, basis_label=basis_label)
    jinja.filters.update(
        md=markdown.inline,
        said=lambda text, limit=300: in_quotes(markdown.inline(as_prose(str(text)), limit)),
        blockquote=lambda text: markdown.quoted(display.without_paste_tags(text)),
        when=lambda stamp: display.when(stamp, env.now),
        day=lambda stamp: local(stamp, env.zone).date().isoformat(),
        clock=lambda stamp: f"{local(stamp, env.zone):%H:%M}",
        short=keys.short,
        kind_label=kind_label,
    )
    try:
        text = jinja.get_template(template).render(data)
    except jinja2.TemplateError as error:
        if not own.is_dir():
            raise
        where = f"{error.name}:{error.lineno}" if isinstance(error, jinja2.TemplateSyntaxError) else template
        raise ConvkbError(
            tr(
                f"模板 {where} 有误：{error}。请改正 {own} 里的模板，或删掉它改用自带的。",
                f"The template {where} is wrong: {error}. Correct it in {own}, or delete it to use the bundled one.",
            )
        ) from error
    return re.sub(r"\n{3,}", "\n\n", text).strip("\n") + "\n" if ".md" in template else text


def write_page(
    store: Store, env: Environment, path: Path, body: str, recipe: str = "", back_up: bool = True
) -> Written:
    """Put `body` in the file's marked block. `recipe` tells remaking.py how to make the page again."""
    with store.locked():
        old = _read(path)
        document = Document.read(old)
        new = document.holding(body, _front_matter(env, path))
        pages.record(store, Page(path, False, recipe))
        backup = _back_up(env, path, old) if back_up and document.was_edited else None
        if new != old:
            write_atomically(path, new)
    return Written(path, new != old, backup)


def write_file(store: Store, path: Path, text: str, recipe: str = "") -> Written:
    """Writes a JSON, text or HTML file, which is convkb's from first line to last."""
    new = text.encode(errors="replace")
    with store.locked():
        changed = not path.exists() or new != _read(path)
        pages.record(store, Page(path, True, recipe))
        if changed:
            write_atomically(path, new)
    return Written(path, changed)


def back_up_if_edited(env: Environment, path: Path) -> Path | None:
    data = _read(path)
    return _back_up(env, path, data) if Document.read(data).was_edited else None


def empty(env: Environment, page: Page) -> None:
    """Take out all that convkb wrote, with no backup. A file that holds nothing of the person's is deleted."""
    if not page.whole:
        document = Document.read(_read(page.path))
        if not document.has_block:
            return
        if (document.before + document.after).split() not in ([], _front_matter(env, page.path).split()):
            write_atomically(page.path, document.holding(""))
            return
    if page.path.is_symlink():
        write_atomically(page.path, b"")
    else:
        retry_while_held(lambda: page.path.unlink(missing_ok=True))


def _read(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except FileNotFoundError:
        return b""


def _front_matter(env: Environment, path: Path) -> str:
    """Obsidian's properties. They lie outside the block, so they hold nothing from a conversation."""
    if not env.vault or not path.is_relative_to(env.vault):
        return ""
    day = re.match(r"\d{4}-\d\d-\d\d", path.name)
    return "---\n" + (f"date: {day[0]}\n" if day else "") + "tags: [convkb]\n---\n"


def _back_up(env: Environment, path: Path, data: bytes) -> Path:
    target = env.backups / "pages" / f"{path.stem}.{env.now:%Y%m%d-%H%M%S}-{keys.make_key('', data)[:6]}{path.suffix}"
    write_atomically(target, data)
    return target

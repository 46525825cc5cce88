"""认知放大器: the assistant's critique of the person's highlights. The page exists only once one was asked for."""

from convkb.config.environment import Environment
from convkb.knowledge.note_input import CRITIQUE_KINDS
from convkb.language import tr
from convkb.pages.writing import Written, render, write_page
from convkb.store import notes
from convkb.store.connection import Store
from convkb.store.notes import Note
from convkb.text.times import local

FILE_NAME = "对话精选_认知放大器分析.md"
RECIPE = "critique"
_DAYS_SHOWN = 30


def write_critique(store: Store, env: Environment) -> Written:
    """Write the page, with a part for each day on which one was asked for, latest first."""
    by_day: dict[str, list[Note]] = {}
    for note in notes.within(store, None, CRITIQUE_KINDS):
        by_day.setdefault(local(note.created_at, env.zone).date().isoformat(), []).append(note)
    headings = (tr("视觉误区", "Blind spots"), tr("更好实现", "Better ways"), tr("错误检测", "Mistakes"))
    days = [
        (
            day,
            [(name, [n for n in found if n.kind == kind]) for kind, name in zip(CRITIQUE_KINDS, headings, strict=True)],
        )
        for day, found in sorted(by_day.items(), reverse=True)[:_DAYS_SHOWN]
    ]
    return write_page(store, env, env.diary / FILE_NAME, render(env, "critique.md.j2", days=days), RECIPE)

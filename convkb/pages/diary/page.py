"""A diary's text, with the link to the critique where there is one."""

from pathlib import Path

from convkb.knowledge.note_input import CRITIQUE_KINDS
from convkb.pages import amplifier
from convkb.pages.diary import texts
from convkb.pages.diary.material import Material
from convkb.store import notes


def diary_text(material: Material, page: Path) -> str | None:
    return texts.diary(material, page, material.env.diary / amplifier.FILE_NAME if has_critique(material) else None)


def has_critique(material: Material) -> bool:
    """Of the period's words, or asked for in it."""
    period, found = material.period, notes.within(material.store, None, CRITIQUE_KINDS)
    covered = (note for note in found if material.covers(note.session))
    return any(period.holds(note.about_at) or period.holds(note.created_at) for note in covered)

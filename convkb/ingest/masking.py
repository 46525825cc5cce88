"""Masking what a reader hands on, before any of it is stored."""

from convkb.sources.records import Batch, CatalogEntry, Title
from convkb.text.secrets import mask

_FAILURE_LINES, _SHORT_FIELD = 5, 400


def batch(raw: Batch) -> Batch:
    return raw._replace(
        title=_title(raw.title),
        messages=[said._replace(text=mask(said.text)) for said in raw.messages],
        calls=[call._replace(name=_short(call.name), target=_short(call.target)) for call in raw.calls],
        outcomes=[o._replace(error=_first_lines(o.error)) if o.error else o for o in raw.outcomes],
    )


def catalog(entries: list[CatalogEntry]) -> list[CatalogEntry]:
    return [entry._replace(title=_title(entry.title)) for entry in entries]


def _title(title: Title | None) -> Title | None:
    return title and title._replace(text=_short(title.text))


def _short(text: str) -> str:
    return mask(text)[:_SHORT_FIELD]


def _first_lines(error: str) -> str:
    return "\n".join(_short(error).split("\n")[:_FAILURE_LINES])

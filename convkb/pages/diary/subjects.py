"""What a period's conversations were about. A review names the subjects; elsewhere each episode is one."""

from collections import defaultdict
from typing import NamedTuple

from convkb.kinds import Basis, Sign, Sort
from convkb.knowledge.scores import Scored, files_written
from convkb.language import tr
from convkb.pages.diary.material import Material
from convkb.store import episodes, items, notes
from convkb.store.exchanges import Exchange
from convkb.store.sessions import Session
from convkb.text import similarity
from convkb.text.display import one_line
from convkb.text.times import END_OF_TIME
from convkb.text.words import content_words

_TURNS_OF_A_SHORT_ONE, _TITLE_LENGTH = 8, 40
_NAMES_SOMETHING = 0.6
"""The weight of words that a title needs. An acknowledgement such as 好的 or 找到了 has less."""


class Subject(NamedTuple):
    title: str
    session: Session
    exchanges: list[Exchange]
    tier: str
    """That of its session; but what was reviewed or summarised is never skipped."""
    files: list[str]
    summary: str
    is_reviewed: bool

    @property
    def turns(self) -> int:
        return len(self.exchanges)


def subjects(material: Material) -> list[Subject]:
    """Return the period's subjects, in time order."""
    sorts = (Sort.TROUBLE, Sort.WORK, Sort.ROUTINE)
    checked = [item for item in items.of_sorts(material.store, sorts, material.period) if item.basis != Basis.GUESS]
    # A later name wins, so an exchange goes by its subject, or else by its work, or else by its trouble.
    checked.sort(key=lambda item: (sorts.index(Sort(item.sort)), item.kind == "topic", len(item.said)))
    named = {exchange.key: item.wording for item in checked if item.kind != "todo" for exchange in item.said}
    found = (subject for entry in material.sessions for subject in _of_session(material, entry, named))
    joined: dict[str, Subject] = {}
    for subject in sorted(found, key=lambda subject: subject.exchanges[0].said_at):
        # What a review named is one subject, in however many conversations.
        name = subject.title if subject.is_reviewed and not subject.summary else subject.exchanges[0].key
        if first := joined.get(name):
            files = list(dict.fromkeys(first.files + subject.files))
            subject = first._replace(exchanges=first.exchanges + subject.exchanges, files=files)
        joined[name] = subject
    return list(joined.values())


def weightiest(found: list[Subject]) -> list[Subject]:
    listed = (subject for subject in found if subject.tier != "skipped")
    return sorted(listed, key=lambda s: (not s.summary, not s.is_reviewed, s.tier != "detailed", -s.turns))


def _of_session(material: Material, entry: Scored, named: dict[str, str]) -> list[Subject]:
    session = entry.session
    held = [exchange for exchange in material.exchanges if exchange.session_id == session.id]
    is_whole = material.period.holds(session.started_at)
    is_short = is_whole and (len(held) <= _TURNS_OF_A_SHORT_ONE or len({x.episode for x in held}) == 1)
    groups: defaultdict[tuple[str, str | None], list[Exchange]] = defaultdict(list)
    place: tuple[str, str | None] | None = None
    for exchange in held:
        name = named.get(exchange.key, "")
        # A turn that names nothing, such as 好的, goes on with the subject before it.
        if name or not place or not exchange.shows(Sign.BARE):
            place = name, None if name or is_short else exchange.episode
        groups[place].append(exchange)
    known = episodes.by_key(material.store, (episode for _, episode in groups))
    # A chat's own title tells only of its first day.
    titles = {episode.key: episode.title for episode in known if material.period.holds(episode.started_at)}
    summaries = [note.text for note in notes.on_session(material.store, session.session, "summary")]
    ends = dict(zip((x.id for x in held), [*(x.said_at for x in held[1:]), END_OF_TIME], strict=False))
    found: list[Subject] = []
    for (name, episode), group in sorted(groups.items(), key=lambda item: -len(item[1])):
        title = name or _title(session.title if is_short and len(groups) == 1 else titles.get(episode or "", ""), group)
        calls = (call for call in entry.calls if any(x.said_at <= call.called_at < ends[x.id] for x in group))
        summary, files = summaries[-1] if summaries and not found else "", files_written(calls)
        tier = "listed" if entry.tier == "skipped" and (name or summary) else entry.tier
        tier = tier if title or summary or files else "skipped"
        found.append(Subject(title or tr("零星几句", "A few words"), session, group, tier, files, summary, bool(name)))
    return found


def _title(given: str, group: list[Exchange]) -> str:
    """Return the given title, or else the first of the person's words that name something. It may be empty."""
    titles = (given, *(one_line(x.quote, _TITLE_LENGTH) for x in group if not x.shows(Sign.BARE)))
    return next((title for title in titles if similarity.mass(set(content_words(title))) >= _NAMES_SOMETHING), "")

"""What a period's conversations were about. A short one is one subject; a long chat is many."""

from collections import defaultdict
from typing import NamedTuple

from convkb.kinds import Basis
from convkb.knowledge.scores import Scored, files_written
from convkb.language import tr
from convkb.pages.diary.material import Material
from convkb.store import episodes, exchanges, notes
from convkb.store.exchanges import Exchange
from convkb.store.sessions import Session

_TURNS_OF_A_SHORT_ONE = 8
_TITLE_CHARACTERS = 6
"""A title cut from a turn that is shorter than this is mostly a stray word."""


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
    """The period's subjects, in time order."""
    by_session: defaultdict[int, list[Exchange]] = defaultdict(list)
    for exchange in exchanges.within(material.store, material.period):
        by_session[exchange.session_id].append(exchange)
    # A later entry wins: work before troubles, and the weightier of each.
    named = {key: p.title for p in material.problems[::-1] if p.basis != Basis.GUESS for key in p.messages}
    named |= {x.key: work.wording for work in material.work[::-1] if work.basis != Basis.GUESS for x in work.said}
    found = (s for e in material.sessions for s in _of_session(material, e, by_session[e.session.id], named))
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


def _of_session(material: Material, entry: Scored, held: list[Exchange], named: dict[str, str]) -> list[Subject]:
    session = entry.session
    is_whole = material.period.holds(session.started_at)
    is_short = is_whole and (len(held) <= _TURNS_OF_A_SHORT_ONE or len({x.episode for x in held}) == 1)
    groups: defaultdict[tuple[str, str | None], list[Exchange]] = defaultdict(list)
    for exchange in held:
        name = named.get(exchange.key, "")
        groups[name, None if name or is_short else exchange.episode].append(exchange)
    known = episodes.by_key(material.store, (episode for _, episode in groups))
    titles = {episode.key: episode.title for episode in known if material.period.holds(episode.started_at)}
    summaries = [note.text for note in notes.on_session(material.store, session.session, "summary")]
    ends = dict(zip((x.id for x in held), [*(x.said_at for x in held[1:]), "~"], strict=False))
    found: list[Subject] = []
    for (name, episode), group in sorted(groups.items(), key=lambda item: -len(item[1])):
        title = name or (
            session.title if is_short and len(groups) == 1 else _title(titles.get(episode or "", ""), group)
        )
        calls = (call for call in entry.calls if any(x.said_at <= call.called_at < ends[x.id] for x in group))
        summary = summaries[-1] if summaries and not found else ""
        tier = "listed" if entry.tier == "skipped" and (name or summary) else entry.tier
        found.append(Subject(title, session, group, tier, files_written(calls), summary, bool(name)))
    return found


def _title(of_episode: str, group: list[Exchange]) -> str:
    """A title from the period's own words, since a chat's title tells only of its first day."""
    titles = [of_episode, *(exchange.title for exchange in group)]
    telling = next((title for title in titles if len(title) >= _TITLE_CHARACTERS), "")
    return telling or max(titles, key=len) or group[0].quote or tr("无标题", "Untitled")

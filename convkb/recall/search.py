"""Literal search."""

import re
from typing import Any, NamedTuple

from convkb.errors import BadInput
from convkb.language import tr
from convkb.store import messages, search_index, sessions, tool_calls
from convkb.store.connection import Store
from convkb.store.search_index import Entry, Scope
from convkb.text.display import excerpt
from convkb.text.fold import fold
from convkb.text.tokens import spellings, with_full_kana, without_separators

_LONGEST = 2000
_RANKED_AMONG = 3000
_FETCHED_PER_HIT = (2, 40)
_WORDS_SCANNED_FOR, _MOST_MARKS, _LONGEST_SPELLED_APART = 20, 10, 40


class Hit(NamedTuple):
    message: str | None
    """For a tool call, the message before it."""
    session: str
    title: str
    project: str | None
    source: str
    role: str
    sent_at: str
    snippet: str
    marks: list[tuple[int, int]]
    """Where the words stand in the snippet."""


class Results(NamedTuple):
    query: str
    items: list[Hit]
    has_more: bool

    def as_json(self) -> dict[str, Any]:
        return {"query": self.query, "items": [hit._asdict() for hit in self.items], "has_more": self.has_more}


def search(store: Store, query: str, scope: Scope, limit: int = 10, offset: int = 0) -> Results:
    """Return the messages that have all the words: whole words by relevance, then parts of words, latest first."""
    if len(query) > _LONGEST:
        raise BadInput(
            tr(f"搜索词太长了，请缩短到 {_LONGEST} 字以内。", f"Shorten the words to {_LONGEST} characters.")
        )
    typed = (word.strip("\"'“”「」*?!,。") for word in fold(with_full_kana(query)).split())
    words = [without_separators(word) for word in typed if spellings(word)]
    if not words:
        return Results(query, [], False)
    expression, wanted = " AND ".join(map(spellings, words)), offset + limit + 1
    # The index knows neither symbols nor word endings, so some of its matches fall out here.
    for fetched in (times * wanted for times in _FETCHED_PER_HIT):
        entries = search_index.best(store, expression, scope, fetched, max(fetched, _RANKED_AMONG))
        hits = _literal_hits(store, entries, words, wanted)
        if len(hits) == wanted or len(entries) < fetched:
            break
    if len(hits) < wanted:
        # The index has neither parts of words nor prompts that were set aside, so reading the texts fills the page.
        scanned = search_index.containing(store, words[:_WORDS_SCANNED_FOR], scope, len(entries) + fetched)
        seen = {entry.id for entry in entries}
        hits += _literal_hits(store, [entry for entry in scanned if entry.id not in seen], words, wanted - len(hits))
    return Results(query, hits[offset : offset + limit], len(hits) == wanted)


def _literal_hits(store: Store, entries: list[Entry], words: list[str], wanted: int) -> list[Hit]:
    calls = tool_calls.by_id(store, (entry.tool_call_id for entry in entries if entry.tool_call_id))
    ids = [entry.message_id for entry in entries] + [call.message_id for call in calls.values()]
    said = messages.by_id(store, filter(None, ids))
    known = sessions.by_id(store, (entry.session_id for entry in entries))
    hits: list[Hit] = []
    for entry in (entry for entry in entries if entry.session_id in known):
        session, call = known[entry.session_id], calls.get(entry.tool_call_id or 0)
        message = said.get((call.message_id if call else entry.message_id) or 0)
        text = with_full_kana(
            f"{call.label}: {call.searchable}" if call else message.text if message else session.title
        )
        folded = fold(text)
        places = [_places(folded, word, 1) for word in words]
        if all(places) and len(hits) < wanted:
            snippet = excerpt(text, min(found[0][0] for found in places))
            marks = sorted(place for word in words for place in _places(fold(snippet), word, _MOST_MARKS))
            about = (session.session, session.title, session.project, session.source)
            hits.append(Hit(message and message.key, *about, entry.role, entry.sent_at, snippet, marks))
    return hits


def _places(folded: str, word: str, most: int) -> list[tuple[int, int]]:
    """Return where the word stands; failing that, where it is written with spaces or thousands separators in it."""
    places: list[tuple[int, int]] = []
    start = 0
    while len(places) < most and (start := folded.find(word, start)) >= 0:
        places.append((start, start := start + len(word)))
    if places or len(word) > _LONGEST_SPELLED_APART:
        return places
    match = re.search((",?" if word.isdigit() else r"\s?").join(map(re.escape, word)), folded)
    return [match.span()] if match else []

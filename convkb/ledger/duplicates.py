"""Joining items that reviews or the person recorded twice: in two batches, on two machines, or as a guess first.

Two items of one sort are one when they have the same wording, or when separate acts found them in the same turns and
their wordings are alike. A rule that the person declined also takes in any other that says the same, so that it
cannot return in new words. The links are guesses like any other: a rebuild makes them again.
"""

from collections import defaultdict
from collections.abc import Collection
from functools import cached_property

from convkb.judge.comparing import says
from convkb.kinds import Basis, Sort
from convkb.ledger.fold import sort_of
from convkb.store import entries
from convkb.store.connection import Store
from convkb.store.entries import Entry, Stage
from convkb.text import keys, similarity
from convkb.text.words import content_words

_ALIKE = 0.2
"""The share of words that two wordings of one thing have in common at least."""


class _Recorded:
    """What was kept under one key, before any joining."""

    def __init__(self, kept: list[Entry]) -> None:
        kept.sort(key=lambda entry: (not entry.cites, entry.made_at, entry.act))
        self.key, self.first_act = kept[0].item, kept[0].act
        self.sort = sort_of(self.key, next((entry.kind for entry in kept if entry.kind), ""))
        self.turns = {entry.source for entry in kept if entry.cites and entry.act == self.first_act}
        self.is_apart = any(entry.details.get("is_apart") for entry in kept)
        self.is_declined = self.sort == Sort.RULE and any(entry.verdict == "dismiss" for entry in kept)
        # A guessed title or the person's name for a trouble says little of what a reviewer would call it.
        comparable = (entry for entry in kept if self.sort != Sort.TROUBLE or entry.basis == Basis.REVIEWED)
        self.wordings = {entry.wording for entry in comparable if entry.wording}
        # A bare quote such as 就用这个 names nothing.
        quoted = {entry.quote for entry in kept if self.sort != Sort.RULE}
        self.names = {entry.wording for entry in kept if entry.wording and entry.basis != Basis.GUESS} - quoted

    @cached_property
    def words(self) -> set[str]:
        return {word for wording in self.wordings for word in content_words(wording)}


def link(store: Store, changed: Collection[str]) -> set[str]:
    """Link these items to their duplicates, and return the keys whose links may have changed."""
    touched = entries.drop_duplicates(store, changed)
    own = _recorded(store, changed)
    if not own:
        return touched
    near = entries.items_on(store, {turn for each in own for turn in each.turns})
    near |= entries.worded(store, {name for each in own for name in each.names})
    if rules := [each for each in own if each.sort == Sort.RULE]:
        near |= entries.kept_keys(store, keys.RULE, None if any(rule.is_declined for rule in rules) else "dismiss")
    others = own + _recorded(store, near.difference(changed))
    having: defaultdict[str, list[_Recorded]] = defaultdict(list)
    for each in others:
        for clue in (*each.turns, *each.names, *["rule"] * (each.sort == Sort.RULE), *["declined"] * each.is_declined):
            having[clue].append(each)
    pairs = {
        (min(one.key, other.key), max(one.key, other.key))
        for one in own
        for clue in (*one.turns, *one.names, *["rule" if one.is_declined else "declined"] * (one.sort == Sort.RULE))
        for other in having[clue]
        if other is not one and _are_one(one, other)
    }
    links = (Entry(one, Basis.GUESS, joins=other) for one, other in pairs)
    return touched | entries.add_mined(store, Stage.DUPLICATES, links)


def _recorded(store: Store, names: Collection[str]) -> list[_Recorded]:
    by_key: defaultdict[str, list[Entry]] = defaultdict(list)
    for entry in entries.of_items(store, names):
        if entry.is_kept:
            by_key[entry.item].append(entry)
    return [each for each in map(_Recorded, by_key.values()) if each.turns and not each.is_apart]


def _are_one(one: _Recorded, other: _Recorded) -> bool:
    if one.sort != other.sort:
        return False
    if one.names & other.names:
        return True
    if one.is_declined != other.is_declined:
        declined, new = (one, other) if one.is_declined else (other, one)
        if any(says(old, wording) for old in declined.wordings for wording in new.wordings):
            return True
    shared = one.turns & other.turns
    # Troubles overlap in a long struggle, so most of their turns must be the same.
    least = len(one.turns | other.turns) / 2 if one.sort in (Sort.TROUBLE, Sort.ROUTINE) else 0
    if len(shared) <= least or one.first_act == other.first_act:
        return False
    return not (one.wordings and other.wordings) or similarity.likeness(one.words, other.words) >= _ALIKE

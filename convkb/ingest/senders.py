"""Which of a chat channel's senders is the owner. Nothing in a transcript says so: it is whoever speaks most."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator

from convkb.store.sifting import Noticed, NoticedKind, Speaking
from convkb.text import keys


def senders_in(speaking: list[Speaking]) -> Iterator[Noticed]:
    """Yield the people of each channel that has several. The owner may go by another name on another channel."""
    channels = defaultdict(list)
    for row in speaking:
        channels[_channel_of(row.sender)].append(row)
    for channel, rows in channels.items():
        people = _people(rows)
        for place, (name, own) in enumerate(people if len(people) > 1 else ()):
            ids, turns = "\n".join(sorted({row.sender for row in own})), sum(row.turns for row in own)
            key = keys.make_key(keys.NOTICED, channel, name)
            yield Noticed(key, NoticedKind.SENDER, name, ids, turns, holds=place > 0)


def _channel_of(sender: str) -> str:
    """Return a name for the sender's channel, going by the look of the id."""
    if prefixed := re.match(r"[a-z]+[_:]|\+", sender):
        return prefixed[0]
    return "number" if sender.isdigit() else "hex" if re.fullmatch("[0-9A-Fa-f]{16,}", sender) else "name"


def _people(rows: list[Speaking]) -> list[tuple[str, list[Speaking]]]:
    """Return each person's name and rows, beginning with whoever speaks most."""
    names: dict[str, str] = {}
    turns: defaultdict[str | None, Counter[str]] = defaultdict(Counter)
    for row in rows:
        turns[row.agent][row.sender] += row.turns
        if row.name:
            names.setdefault(row.sender, row.name)
    # Feishu gives a person another id for each bot, so a nameless id that is an agent's main one is nobody new.
    main = {counts.most_common(1)[0][0] for counts in turns.values()}
    named = Counter[str]()
    for row in rows:
        if row.sender in names and row.sender in main:
            named[names[row.sender]] += row.turns
    owner = named.most_common(1)[0][0] if named else next(row.sender for row in rows if row.sender in main)
    people = defaultdict(list)
    for row in rows:
        people[names.get(row.sender) or (owner if row.sender in main else row.sender)].append(row)
    return sorted(people.items(), key=lambda person: -sum(row.turns for row in person[1]))

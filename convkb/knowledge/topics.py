"""What a period was about: its episodes by subject, each subject labelled by its distinctive words."""

import math
from collections import Counter, defaultdict
from collections.abc import Collection
from typing import NamedTuple

from convkb.kinds import Sort, State
from convkb.store import episodes, items
from convkb.store.connection import Store
from convkb.store.episodes import Episode
from convkb.text import lexicon
from convkb.text.fold import fold
from convkb.text.times import Period

_LABEL_WORDS = 3


class Topic(NamedTuple):
    words: list[str]
    episodes: list[Episode]

    @property
    def label(self) -> str:
        return " / ".join(self.words)

    @property
    def sessions(self) -> list[str]:
        return list(dict.fromkeys(episode.session for episode in self.episodes))

    def as_json(self) -> dict[str, object]:
        titles = list(dict.fromkeys(episode.title for episode in self.episodes if episode.title))
        named = {"id": self.episodes[0].key, "label": self.label, "words": self.words}
        return named | {"sessions": self.sessions, "titles": titles}


def topics_in(store: Store, period: Period | None) -> list[Topic]:
    """Those with most sessions first. What came up only once is no topic."""
    groups: dict[int, list[Episode]] = defaultdict(list)
    for episode in episodes.within(store, period):
        if episode.subject:
            groups[episode.subject].append(episode)
    dismissed = items.of_sorts(store, (Sort.TROUBLE, Sort.ROUTINE), period, [State.DISMISSED])
    unwanted = {exchange.episode for item in dismissed for exchange in item.said}
    groups = {
        subject: group
        for subject, group in groups.items()
        if len({(e.session, e.started_at[:10]) for e in group}) > 1 and unwanted.isdisjoint(e.key for e in group)
    }
    words = {episode.id: episode.words() for group in groups.values() for episode in group}
    counts, total = episodes.word_counts(store, {word for own in words.values() for word in own}), episodes.total(store)
    topics = []
    for group in groups.values():
        strength: defaultdict[str, float] = defaultdict(float)
        users = Counter(word for episode in group for word in words[episode.id])
        titles = fold(" ".join(episode.title for episode in group))
        for episode in group:
            for word, weight in words[episode.id].items():
                rarity = math.log(1 + total / max(1, counts.get(word, 1) - users[word] + 1))
                strength[word] += weight * rarity * (1.5 if word in titles else 1)
        said = fold(" ".join(f"{episode.title} {episode.opening}" for episode in group))
        if label := _label({word: x * _fitness(word, said, strength) for word, x in strength.items()}):
            topics.append(Topic(label, group))
    return sorted(topics, key=lambda topic: (len(topic.sessions), topic.episodes[-1].ended_at), reverse=True)


def _fitness(word: str, said: str, others: Collection[str]) -> float:
    """For a label: the person's own words first, and no piece of a longer word, such as 印纸 of 打印纸."""
    is_a_piece = any(word != other and word in other and other in said for other in others) and not word.isascii()
    is_a_guess = not word.isascii() and lexicon.look_up(word) is None
    return (1 if word in said else 0.5) * (0.3 if is_a_piece else 1) * (0.6 if is_a_guess else 1)


def _label(strength: dict[str, float]) -> list[str]:
    label: list[str] = []
    for word in sorted(strength, key=lambda word: (-strength[word], -len(word), word)):
        if len(word) > 1 and not any(word in chosen or chosen in word for chosen in label):
            label.append(word)
            if len(label) == _LABEL_WORDS:
                break
    return label

"""What a period was about: the subjects that reviews named, and what else came up in several conversations."""

from typing import NamedTuple

from convkb.kinds import Basis, Sort
from convkb.knowledge.guesses import stands_alone
from convkb.store import episodes, items, own_turns
from convkb.store.connection import Store
from convkb.store.episodes import Episode
from convkb.store.items import Item
from convkb.text.fold import fold
from convkb.text.similarity import outermost
from convkb.text.times import Period


class Topic(NamedTuple):
    item: Item
    episodes: list[Episode]
    """Those of the period in which it came up, oldest first."""

    @property
    def label(self) -> str:
        return self.item.wording

    @property
    def words(self) -> list[str]:
        """Return those words of its conversations that stand in the label, in the label's order."""
        label = fold(self.label)
        found = outermost({word for episode in self.episodes for word in episode.words() if word in label})
        return sorted(found, key=label.index) or [self.label]

    @property
    def sessions(self) -> list[str]:
        return list(dict.fromkeys(episode.session for episode in self.episodes))

    def as_json(self) -> dict[str, object]:
        named = {"id": self.item.id, "label": self.label, "words": self.words, "basis": self.item.basis}
        titles = list(dict.fromkeys(episode.title for episode in self.episodes if episode.title))
        return named | {"sessions": self.sessions, "titles": titles}


def topics_in(store: Store, period: Period) -> list[Topic]:
    """Return the topics, checked ones first and then those with most sessions. An exchange counts for only one."""
    found = items.of_sorts(store, (Sort.ROUTINE, Sort.WORK, Sort.TROUBLE), period)
    taken, topics = own_turns.untyped(store), []
    for item in sorted(found, key=lambda item: (item.basis == Basis.GUESS, item.sort != Sort.ROUTINE)):
        said = [exchange for exchange in item.said if period.holds(exchange.said_at) and exchange.key not in taken]
        is_named = item.sort == Sort.ROUTINE and item.basis != Basis.GUESS
        has_returned = len({exchange.session for exchange in said}) > 1
        held = episodes.by_key(store, (x.episode for x in said)) if is_named or has_returned else []
        if held and stands_alone(item):
            taken.update(exchange.key for exchange in said)
            topics.append(Topic(item._replace(said=said), held))
    return sorted(
        topics, key=lambda topic: (topic.item.basis == Basis.GUESS, -len(topic.sessions), -len(topic.item.said))
    )

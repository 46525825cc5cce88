"""What the person said more than once, in whatever words, and has not taken back."""

import heapq
import re
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache

from convkb.kinds import RULES
from convkb.knowledge.recurring import Recurring
from convkb.mining.withdrawals import Rule, withdrawn
from convkb.store import insights, messages
from convkb.store.connection import Store
from convkb.store.insights import Insight
from convkb.text import similarity, vocabulary
from convkb.text.fold import fold

NOT_LASTING = ("one-off", "pasted", "group", "unrecorded")
_ALIKE = 0.5
_KEY_WORDS, _GROUPS_A_WORD = 4, 8
_FORBIDDEN = re.compile(
    r"(?:(?<![分特区类级性告识个])别|不[要用许准再想]|不太?(?:喜欢|爱|吃|喝)|讨厌|禁止|少用|怎么又"
    r"|\b(?:don't|do not|never|stop|no more|avoid|hate)\b)"
    r"[^,。;!?.\n]*"
)


def is_lasting(insight: Insight) -> bool:
    """The person's own typed words, not meant for one time only. A local model's guess is not enough."""
    return insight.origin != "model" and not any(map(insight.has, NOT_LASTING))


def standing_groups(store: Store, found: Iterable[Insight]) -> list[list[Insight]]:
    """Each group is one thing, oldest first, with only the times that it was said since it was last taken back."""
    groups, contradicted_at = _grouped(found)
    standing = []
    for number, group in enumerate(groups):
        since = max(contradicted_at[number], *(reversed_at(store, insight) for insight in group))
        if kept := [insight for insight in group if insight.said_at > since]:
            standing.append(kept)
    gone = withdrawn(store, [_as_rule(group[-1]) for group in standing if group[-1].kind in RULES])
    return [group for group in standing if _as_rule(group[-1]) not in gone]


def occasions(group: list[Insight]) -> int:
    """Saying it thrice in one conversation is one occasion."""
    return len({insight.session or insight.said_at[:10] for insight in group})


def reversed_at(store: Store, insight: Insight) -> str:
    """When a later message took it back, or "". Saying it again more sharply takes nothing back."""
    closing = insights.closing_message_id(store, insight) if insight.status == "superseded" else None
    if closing is None:
        return ""
    if any(_only_repeats(later, insight) for later in insights.of_messages(store, [closing])):
        return ""
    return next((message.sent_at for message in messages.by_id(store, [closing]).values()), "")


def is_only_a_rule(store: Store, entry: Recurring) -> bool:
    """Whether what recurs is just a rule being laid down again, which is neither an interest nor a task."""
    title = entry.item.title.rstrip("…")
    said = insights.of_episodes(store, (episode.id for episode in entry.episodes[:3] + entry.episodes[-5:]))
    return any(insight.kind in RULES and title in insight.quote for insight in said)


def contradicts(one: Insight, other: Insight) -> bool:
    """Whether they are alike, but one forbids most of what both speak of and the other does not."""
    shared = _words(one) & _words(other)
    first, second = _forbidden(one.quote), _forbidden(other.quote)
    opposed = [word for word in shared if (word in first) != (word in second)]
    return _is_alike(one, other) and similarity.mass(opposed) >= 0.3 * similarity.mass(shared)


def _as_rule(insight: Insight) -> Rule:
    project = insight.project if insight.has("project") else None
    return Rule(fold(insight.quote), insight.session, insight.said_at, project)


def _only_repeats(later: Insight, earlier: Insight) -> bool:
    return similarity.likeness(_words(later), _words(earlier)) >= 0.8 and not contradicts(later, earlier)


def _grouped(found: Iterable[Insight]) -> tuple[list[list[Insight]], defaultdict[int, str]]:
    groups: list[list[Insight]] = []
    contradicted_at: defaultdict[int, str] = defaultdict(str)
    by_word: defaultdict[str, list[int]] = defaultdict(list)
    for insight in sorted(found, key=lambda insight: (insight.said_at, insight.key)):
        # The first key finds what the person joined with `mark`, whatever its words.
        handles = [insight.first_key, *heapq.nlargest(_KEY_WORDS, insight.words.split(), key=vocabulary.weight)]
        home = None
        for number in dict.fromkeys(n for handle in handles for n in reversed(by_word[handle][-_GROUPS_A_WORD:])):
            last = groups[number][-1]
            if contradicts(last, insight):
                if last.message != insight.message or not last.message:
                    contradicted_at[number] = insight.said_at
            elif home is None and (last.first_key == insight.first_key or _is_alike(last, insight)):
                home = number
        if home is None:
            home = len(groups)
            groups.append([])
        groups[home].append(insight)
        for handle in handles:
            if home not in by_word[handle][-_GROUPS_A_WORD:]:
                by_word[handle].append(home)
    return groups, contradicted_at


def _is_alike(one: Insight, other: Insight) -> bool:
    is_elsewhere = one.project != other.project and (one.has("project") or other.has("project"))
    return not is_elsewhere and similarity.likeness(_words(one), _words(other)) >= _ALIKE


def _words(insight: Insight) -> set[str]:
    return set(insight.words.split())


@lru_cache(maxsize=1024)
def _forbidden(quote: str) -> str:
    return " ".join(_FORBIDDEN.findall(fold(quote)))

"""How an insight bears on earlier ones: it says the same again, replaces a decision, or reports a todo done."""

import re
from collections.abc import Iterator
from functools import lru_cache

from convkb.kinds import KNOWLEDGE, RULES
from convkb.store import insight_updates, insights
from convkb.store.connection import Store
from convkb.store.insight_updates import Closure
from convkb.store.insights import Insight
from convkb.store.word_index import WordIndex, terms_of
from convkb.text import similarity, vocabulary
from convkb.text.fold import fold

_KEY_WORDS = 3
_CANDIDATES = 6
_SAME = 0.7
_ANY_WORD = "*"
_CAN_BE_DONE = ("todo", "intent", "decision")
_DEEDS = frozenset("交寄发写买订付缴还约挂签报取送改填打传转拿续收投刷印修下开抢")
_PAYING = frozenset("付交缴打转汇")
_CHOSEN = re.compile(r"(?:用|选|\buse |\bgo with )(.{1,3}[a-z]*)")
_RETRACTED = re.compile(
    r"([^,。!;: \n]{2,10}?)(?:[那这][条个事]|的事|的决定)?就?(?:作废|不算数)"
    r"|([^,。!;: \n]{2,10}?)就?不[上去做买学用要办搞]了"
    r"|(?:不再?|别)[用做要走找去买搞弄]([^,。!;\n]{2,12}?)了"
    r"|\b(?:scrap|drop(?:ping)?|no more|stop using|instead of) (?:the )?([a-z][\w.-]{2,})"
)
_ANY_DEED = re.compile("[办弄搞做整][完好定掉妥掂]|完成")


def new_index(store: Store) -> WordIndex:
    return WordIndex(store, "insight_index", _CANDIDATES)


def link(store: Store, index: WordIndex, uses_meaning: bool = False) -> None:
    """Inside the caller's transaction. Each insight is compared with a few of the latest that share a key word."""
    new = insights.unlinked(store)
    if not new:
        return
    known = [insight for insight in new if insight.confidence >= KNOWLEDGE or insight.has("finished")]
    wanted, latest = {}, insights.latest_linked(store)
    for insight in known:
        wanted[insight.id] = _candidate_ids(index, insight, latest > insight.said_at)
        words = [*insight.words.split(), *[_ANY_WORD] * (insight.kind == "todo")]
        index.add(insight.id, terms_of(words, _family(insight.kind)))
        latest = max(latest, insight.said_at)
    index.write()
    earlier = {i.id: i for i in known}
    earlier |= {i.id: i for i in insights.by_id(store, set().union(*wanted.values()) - earlier.keys())}
    repeats: dict[int, str] = {}
    closures: list[Closure] = []
    for insight in known:
        candidates = [earlier[id_] for id_ in wanted[insight.id] if id_ in earlier]
        if same := _said_before(insight, candidates, store if uses_meaning else None):
            repeats[insight.id] = repeats.get(same.id, same.first_key)
        closures += _closures(insight, candidates)
    insight_updates.mark_linked(store, ((repeats.get(insight.id), insight.id) for insight in new))
    insight_updates.close(store, closures)
    touched = {closure.insight_key for closure in closures}.union(insight.key for insight in new)
    insight_updates.settle(store, insight_updates.having_state(store, touched))


@lru_cache(maxsize=4096)
def _weighed(words: str) -> tuple[frozenset[str], float]:
    distinct = frozenset(words.split())
    return distinct, similarity.mass(distinct)


def _likeness(one: str, other: str) -> float:
    (first, first_mass), (second, second_mass) = _weighed(one), _weighed(other)
    return 2 * similarity.mass(first & second) / (first_mass + second_mass or 1)


def _family(kind: str) -> str:
    """Kinds that are compared with each other."""
    return "rule" if kind in RULES else kind


def _candidate_ids(index: WordIndex, insight: Insight, is_late: bool) -> list[int]:
    """`is_late` when insights said after this one are stored already, one of which may report it done."""
    families = [_family(insight.kind)]
    if insight.kind == "resolved":
        families = ["todo"] if insight.subject else ["todo", "intent", "rule"]
    count = 4 * _KEY_WORDS if insight.has("reversal") else 2 * _KEY_WORDS if "todo" in families else _KEY_WORDS
    words = sorted(insight.words.split(), key=vocabulary.weight, reverse=True)[:count]
    terms = [term for family in families for term in terms_of(words, family)]
    found = index.latest_with(terms) + (index.insights_said_by(terms, insight.said_at) if is_late else [])
    if is_late and insight.kind in _CAN_BE_DONE:
        # Asked for apart, or the reports would crowd out those of its own kind.
        found += index.latest_with(terms_of(words, "resolved"))
    if insight.has("finished") and insight.kind == "resolved":
        # 票抢到了 shares no word with 抢票.
        found += index.latest_with(terms_of([_ANY_WORD], "todo"))
    return list(dict.fromkeys(found))


def _said_before(insight: Insight, candidates: list[Insight], vectors_in: Store | None) -> Insight | None:
    if insight.kind in ("money", "resolved") or insight.has("reversal"):
        return None
    for other in candidates:
        is_comparable = other.kind == insight.kind and other.due == insight.due and other.said_at <= insight.said_at
        # An errand that was finished and comes up again is a new one.
        is_over = other.status == "superseded" or (other.kind == "todo" and other.status == "done")
        if is_comparable and not is_over:
            alike = _likeness(insight.words, other.words)
            if alike >= _SAME or (vectors_in and alike >= _SAME / 3 and _mean_the_same(vectors_in, insight, other)):
                return other
    return None


def _mean_the_same(store: Store, one: Insight, other: Insight) -> bool:
    from convkb.embeddings.nearness import cosine_of_messages

    # Two decisions that differ only in what was chosen are near in meaning too.
    return one.kind != "decision" and cosine_of_messages(store, one.message_id, other.message_id) >= 0.82


def _closures(insight: Insight, candidates: list[Insight]) -> Iterator[Closure]:
    if insight.kind not in (*RULES, *_CAN_BE_DONE, "resolved"):
        return
    others = [other for other in candidates if other.message_id != insight.message_id]
    pairs = [sorted((other, insight), key=lambda i: i.said_at) for other in others]
    for errand, report in pairs:
        if (
            errand.kind in _CAN_BE_DONE
            and report.kind == "resolved"
            and report.message_id
            and _reports_done(report, errand)
        ):
            yield Closure(errand.key, report.message_id, "done")
    if insight.kind in RULES:
        pairs = [pair for pair in pairs if pair[0].kind in RULES and pair[1].kind in RULES]
        replaced = [(strength, old, new) for old, new in pairs if (strength := _replaces(new, old))]
        # Where sessions arrive out of order there are several later statements, and each makes its own choice.
        best = {new.id: strength for strength, _, new in sorted(replaced, key=lambda found: found[0])}
        beaten = {(old.message_id, new.id) for strength, old, new in replaced if strength >= 0.8 * best[new.id]}
        for old, new in pairs:
            if (old.message_id, new.id) in beaten and new.message_id:
                yield Closure(old.key, new.message_id, "superseded")


def _reports_done(report: Insight, errand: Insight) -> bool:
    """It names the same thing and the same deed: 合同看过了 does not finish 寄合同."""
    (words, words_mass), (wanted, wanted_mass) = _weighed(report.words), _weighed(errand.words)
    both = words & wanted
    shared = similarity.mass([word for word in both if len(word) > 1])
    if errand.kind != "todo":
        return not report.subject and shared >= 1 and similarity.mass(both) >= 0.6 * wanted_mass
    if report.subject and not report.has("finished"):
        return False  # its words are those of the trouble that it ends
    share = similarity.mass(both) / (min(words_mass, wanted_mass) or 1)
    said, asked = fold(report.quote), fold(errand.quote)
    is_the_deed = _ANY_DEED.search(said) or not _DEEDS.isdisjoint(set(said) & set(asked)) or _DEEDS.isdisjoint(asked)
    is_paid = re.search("[金费款租钱]", asked) and not (_PAYING.isdisjoint(said) or _PAYING.isdisjoint(asked))
    is_reordered = any(len(word) == 2 and word[0] in _DEEDS and word[::-1] in said for word in wanted)
    return is_reordered or (
        shared >= 0.3 and share >= 0.2 and bool(is_the_deed or is_paid or (shared >= 1.5 and "看" not in said))
    )


def _replaces(new: Insight, old: Insight) -> float:
    """How surely a later statement takes the place of an earlier one; 0 if it does not."""
    is_elsewhere = new.project and old.project and new.project != old.project
    if new.has("one-off") or new.has("pasted") or (is_elsewhere and old.has("project")):
        return 0
    if not (new.has("reversal") or new.kind == old.kind == "decision"):
        return 0
    new_words, old_words = _weighed(new.words)[0], _weighed(old.words)[0]
    shared = new_words & old_words
    likeness = _likeness(new.words, old.words)
    if new.has("reversal"):
        said, named = fold(old.quote), _retracted_in(new.quote)
        if any(name in said for name in named) and not (is_elsewhere or old.has("reversal")):
            return 1
        is_about_another = named and set("".join(named)).isdisjoint(said) and old.has("standing")
        if is_about_another and (not new.has("standing") or likeness < 0.3):
            return 0  # 工资表不用发给老周了 leaves the other rules on 工资表 alone
        names_subject = max(map(vocabulary.weight, shared), default=0) >= 0.55
        # A passing change of mind does not undo a standing rule that only shares a word with it.
        is_near = (
            new.project is not None and new.project == old.project and (new.has("standing") or old.kind == "decision")
        )
        return likeness if names_subject and likeness >= (0.3 if is_elsewhere else 0.07 if is_near else 0.15) else 0
    # Without a word of retraction, only two choices about the same thing exclude each other.
    if shared in (new_words, old_words) or is_elsewhere or not 0.35 <= likeness < _SAME:
        return 0
    chosen = {word for match in _CHOSEN.finditer(fold(new.quote)) for word in shared if word in match[1]}
    if chosen and not any(word not in chosen and len(word) > 1 for word in shared):
        return 0  # the same choice for something else
    return likeness


@lru_cache(maxsize=256)
def _retracted_in(quote: str) -> tuple[str, ...]:
    """周更作废 takes back the statement that has 周更 in it, and not another that shares a word with the rest."""
    named = (match[match.lastindex or 0].strip() for match in _RETRACTED.finditer(fold(quote)))
    return tuple(name for name in named if vocabulary.weight(name) >= 0.5 or len(name) > 2)

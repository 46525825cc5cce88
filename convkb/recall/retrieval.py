"""The exchanges on a question's subject, and whether there are any."""

import re
from collections.abc import Collection
from functools import cached_property

from convkb.config.embedding_model import usable_model
from convkb.config.environment import Environment
from convkb.judge.entities import entities_in
from convkb.kinds import Basis, Sort, State
from convkb.knowledge.findings import Finding, Quote
from convkb.recall.passages import best_passage, only_announces
from convkb.recall.question import Question
from convkb.recall.ranking import Match, rank
from convkb.recall.subject import Term
from convkb.store import entities, episodes, exchanges, items, messages, search_index, sessions, tool_calls
from convkb.store.connection import Store
from convkb.store.exchanges import Exchange
from convkb.store.search_index import Scope
from convkb.text import keys
from convkb.text.display import one_line

_A_NAME, _DISTINCTNESS_OF_A_NAME, _DISTINCTIVE = 1.25, 0.9, 0.5
_JUDGED = 5
_COVERED_IF_SHORT, _COVERED_IF_LONG, _COVERED_IN_ENGLISH = 0.38, 0.65, 0.5
"""The share of the subject's words that one of the best exchanges must have for anything to be claimed. The longer
the history, the likelier that some of them stand together by chance."""
_LONG_HISTORY, _WEEKS_OF_TALK = 200_000, 0.25
_THEIR_OWN_SUBJECT = 0.5
"""Weeks of replies hold almost any word, in news and lists. So there the mean of two shares of the subject must reach
this too: the words that the person ever typed, and those that stand together in one passage."""
_RARE_THING, _AMID = 0.9, 0.75
_LONGEST_REMARK = 80
_LONGEST_NUDGE, _TURNS_LOOKED_BACK = 12, 6
_NUDGE = (
    r"(?:[\W你请再快好行对是嗯的了吧呢吗啊]|继续|还是?不行|接着|可以|需?要|确认|重试|试|一[下次]|然后"
    "|ok|yes|go on|continue)*"
)
_IN_FULL = 0.85
_SAME_IN_MEANING = 0.72
_BY_ANOTHER_WORD, _BY_CHARACTERS = 0.9, 0.5


class Retrieval:
    def __init__(self, store: Store, env: Environment, question: Question, scope: Scope) -> None:
        self._names = {each.name for each in entities_in(question.rest, question.rest) if each.kind == "tool"}
        self.store, self.question = store, question._replace(terms=_with_names(store, question.terms, self._names))
        closeness = {}
        if model := usable_model(env):
            from convkb.embeddings.meaning import closeness_to

            closeness = closeness_to(store, model, question.without_period, question.period, scope)
        self.ranking = rank(store, self.question, scope, closeness)
        self.matches = self._in_period(self.ranking.matches)
        absent = self.ranking.absent
        self.subject = [t for t in self.question.terms if t.distinctness and not (t.is_guessed and t.text in absent)]
        self.length = min(1.0, search_index.latest_length(store) / _LONG_HISTORY)
        """From 0 for an empty history to 1 for a long one."""

    @cached_property
    def unsaid(self) -> list[str]:
        """Return the subject's distinctive words that the whole history lacks."""
        return self.lacking(self.ranking.worths.keys() - self.ranking.absent)

    @cached_property
    def stray_names(self) -> list[str]:
        """Return the apps and products that the question names and the best exchanges do not.

        Replies list many names in passing, so one that the person never typed must stand amid the rest of the subject.
        """
        best = self.matches[:_JUDGED]
        amid = {word for match in best if self.share(words := _in_passages(match)) >= _AMID for word in words}
        nearby = {word for match in best for word in match.terms_around}
        lacking = {*self.lacking(nearby), *self.lacking(self._typed | amid)}
        return sorted(self._names & lacking)

    @cached_property
    def _typed(self) -> set[str]:
        """Return the terms that the person ever typed. Any character is typed sooner or later, so it does not count."""
        typed = {word for match in self.ranking.matches + self.ranking.others for word in match.typed}
        return {term.text for term in self.question.terms if term.distinctness or len(term.text) > 1} & typed

    @cached_property
    def is_answered(self) -> bool:
        """Return False if the best exchanges are only near misses."""
        best, is_english = self.matches[:_JUDGED], self.question.rest.isascii()
        if not is_english and any(map(self._has_no_paraphrase, self.unsaid)):
            return False
        if self.length >= _WEEKS_OF_TALK and self.stray_names:
            return False
        if any(match.closeness >= _SAME_IN_MEANING for match in best):
            return True
        most = _COVERED_IN_ENGLISH if is_english else _COVERED_IF_LONG
        needed = _COVERED_IF_SHORT + (most - _COVERED_IF_SHORT) * self.length
        if not any(self.share(match.terms_around) >= needed for match in best):
            return False
        return is_english or self.length < _WEEKS_OF_TALK or self._ownness(best) >= _THEIR_OWN_SUBJECT

    @cached_property
    def mentions(self) -> list[Match]:
        """Return every exchange that names the subject as fully as the best do, oldest first."""
        needed = _IN_FULL * max((self.share(match.terms) for match in self.matches[:_JUDGED]), default=0)
        found = (m for m in self.matches + self._in_period(self.ranking.others) if self.share(m.terms) >= needed)
        return sorted((match for match in found if not match.evidence.unprompted), key=lambda match: match.sent_at)

    def share(self, found: Collection[str]) -> float:
        """Return how much of the subject these terms are."""
        whole = sum(term.distinctness for term in self.subject)
        return sum(term.distinctness * self._held(term, found) for term in self.subject) / whole if whole else 1

    def lacking(self, found: Collection[str], least: float = _DISTINCTIVE) -> list[str]:
        """Return the subject's distinctive words that are not among these terms."""
        distinctive = (term for term in self.subject if term.distinctness >= least and not term.is_guessed)
        return [term.text for term in distinctive if self._held(term, found) <= _BY_CHARACTERS]

    def quotes(self, match: Match) -> list[Quote]:
        """Return the person's words, unless they are a bare 继续, then the passage of the reply that answers."""
        exchange = next(iter(exchanges.by_id(self.store, [match.id])), None)
        texts = messages.by_id(self.store, [match.id, (exchange and exchange.answer) or match.id])
        reply = match.reply.quote() if match.reply else None
        if exchange and exchange.answer and (not match.reply or only_announces(match.reply.message.text)):
            reply = best_passage(texts[exchange.answer], self.ranking.worths).quote()
        said = (
            match.said.quote() if match.said else None if reply and not exchange else Quote.of_message(texts[match.id])
        )
        if exchange and reply and _is_a_nudge(exchange) and not self.share(match.typed):
            return [reply]
        return [quote for quote in (said, reply) if quote]

    def passage(self, match: Match) -> Finding:
        session, quotes = sessions.by_id(self.store, [match.session_id])[match.session_id], self.quotes(match)
        call = next(iter(tool_calls.by_id(self.store, [e.tool_call_id or 0 for e in match.entries[:1]]).values()), None)
        remark = f"{call.label}: {one_line(call.searchable, _LONGEST_REMARK)}" if call else session.place or ""
        episode = episodes.holding(self.store, quotes[0].message)
        title = episode.title if episode and episode.started_at > session.started_at else ""
        named = self._reviewed_title(match.id) or (quotes[0].role == "assistant" and self._request_before(match.id))
        title = named or title or session.title
        return Finding(quotes[0].message, "session", title, None, [session.session], quotes, remark)

    def _reviewed_title(self, exchange_id: int) -> str:
        """Return a review's name for what the exchange is about, the narrowest first."""
        held = items.holding(self.store, [exchange_id], (Sort.TROUBLE, Sort.WORK, Sort.ROUTINE))
        named = [i for i in held if i.basis != Basis.GUESS and i.state != State.DISMISSED and "wording" not in i.doubts]
        return min(named, key=lambda item: (len(item.said), item.key)).wording if named else ""

    def _request_before(self, exchange_id: int) -> str:
        """Return the words of the turn that a nudge goes on from, or nothing if there is none nearby."""
        for _ in range(_TURNS_LOOKED_BACK):
            exchange_id = exchanges.previous(self.store, exchange_id) or 0
            for earlier in exchanges.by_id(self.store, [exchange_id]):
                if not _is_a_nudge(earlier):
                    return one_line(earlier.quote, _LONGEST_REMARK)
        return ""

    def _ownness(self, best: list[Match]) -> float:
        return (self.share(self._typed) + max(self.share(_in_passages(match)) for match in best)) / 2

    def _in_period(self, matches: list[Match]) -> list[Match]:
        """Return those in the period. Facts are often told days later, so for one all stay unless the best is in it."""
        question = self.question
        is_best_in_it = any(match.evidence.timely == 1 for match in self.ranking.matches[:1])
        is_strict = question.period and not question.is_period_vague and (question.want != "fact" or is_best_in_it)
        return [match for match in matches if match.evidence.timely == 1 or not is_strict]

    def _has_no_paraphrase(self, word: str) -> bool:
        """Return True for a Latin word amid Chinese, which is a name, and for a rare noun after weeks of talk."""
        is_rare = any(term.text == word and term.distinctness >= _RARE_THING for term in self.subject)
        return word.isascii() or (is_rare and self.length >= _WEEKS_OF_TALK)

    def _held(self, term: Term, found: Collection[str]) -> float:
        word = term.text
        if word in found:
            return 1
        if any(other.stands_for == word and other.text in found for other in self.question.terms):
            return _BY_ANOTHER_WORD
        if word.isascii() or len(word) == 1:
            return 0
        by_pairs = sum(word[start : start + 2] in found for start in range(len(word) - 1)) / (len(word) - 1)
        return max(by_pairs, _BY_CHARACTERS * sum(character in found for character in word) / len(word))


def _in_passages(match: Match) -> set[str]:
    return {word for passage in (match.said, match.reply) if passage for word in passage.words}


def _is_a_nudge(exchange: Exchange) -> bool:
    return len(exchange.quote) <= _LONGEST_NUDGE and bool(re.fullmatch(_NUDGE, exchange.quote.lower()))


def _with_names(store: Store, terms: list[Term], names: set[str]) -> list[Term]:
    """Return the terms, with more weight on `names` and on those that name a known person, project, tool or file."""
    known = {entity.key for entity in entities.by_keys(store, (keys.entity_key(term.text) for term in terms))}
    return [
        Term(term.text, term.query, _A_NAME, max(term.distinctness, _DISTINCTNESS_OF_A_NAME))
        if (term.text in names or keys.entity_key(term.text) in known) and not term.stands_for
        else term
        for term in terms
    ]

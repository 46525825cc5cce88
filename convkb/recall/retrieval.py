"""The exchanges on a question's subject, and whether there are any."""

from collections.abc import Collection
from functools import cached_property

from convkb.config.embedding_model import usable_model
from convkb.config.environment import Environment
from convkb.knowledge.findings import Finding, Quote
from convkb.recall.passages import best_passage
from convkb.recall.question import Question
from convkb.recall.ranking import Match, rank
from convkb.recall.subject import Term
from convkb.store import entities, episodes, exchanges, messages, search_index, sessions, tool_calls
from convkb.store.connection import Store
from convkb.store.search_index import Scope
from convkb.text import keys
from convkb.text.display import one_line

_A_NAME = 1.25
_JUDGED = 5
_COVERED_IF_SHORT, _COVERED_IF_LONG, _COVERED_IN_ENGLISH = 0.38, 0.65, 0.5
"""The share of the subject's words that one of the best exchanges must have for anything to be claimed. The longer
the history, the likelier that some of them stand together by chance."""
_LONG_HISTORY, _WEEKS_OF_TALK = 200_000, 0.25
_RARE_THING = 0.9
_AN_ANNOUNCEMENT = 80
_IN_FULL = 0.85
_SAME_IN_MEANING = 0.72
_BY_ANOTHER_WORD, _BY_CHARACTERS = 0.9, 0.5


class Retrieval:
    def __init__(self, store: Store, env: Environment, question: Question, scope: Scope) -> None:
        self.store, self.question = store, question._replace(terms=_with_names(store, question.terms))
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
        """The subject's telling words that the whole history lacks."""
        said = self.ranking.worths.keys() - self.ranking.absent
        return [term.text for term in self.subject if term.distinctness >= 0.5 and self._held(term, said) <= 0.5]

    @property
    def is_answered(self) -> bool:
        best, is_english = self.matches[:_JUDGED], self.question.rest.isascii()
        if not is_english and any(map(self._has_no_paraphrase, self.unsaid)):
            return False
        most = _COVERED_IN_ENGLISH if is_english else _COVERED_IF_LONG
        needed = _COVERED_IF_SHORT + (most - _COVERED_IF_SHORT) * self.length
        return any(self.share(m.terms_around) >= needed or m.closeness >= _SAME_IN_MEANING for m in best)

    @cached_property
    def mentions(self) -> list[Match]:
        """Every exchange that names the subject as fully as the best do, oldest first."""
        needed = _IN_FULL * max((self.share(match.terms) for match in self.matches[:_JUDGED]), default=0)
        found = (m for m in self.matches + self._in_period(self.ranking.others) if self.share(m.terms) >= needed)
        return sorted((match for match in found if not match.evidence.unprompted), key=lambda match: match.sent_at)

    def share(self, found: Collection[str]) -> float:
        """How much of the subject these terms are."""
        whole = sum(term.distinctness for term in self.subject)
        return sum(term.distinctness * self._held(term, found) for term in self.subject) / whole if whole else 1

    def quotes(self, match: Match) -> list[Quote]:
        """The person's words, then the passage of the reply that answers."""
        exchange = next(iter(exchanges.by_id(self.store, [match.id])), None)
        texts = messages.by_id(self.store, [match.id, (exchange and exchange.answer) or match.id])
        reply = match.reply.quote() if match.reply else None
        if exchange and exchange.answer and (not match.reply or _only_announces(match.reply.message.text)):
            reply = best_passage(texts[exchange.answer], self.ranking.worths).quote()
        said = (
            match.said.quote() if match.said else None if reply and not exchange else Quote.of_message(texts[match.id])
        )
        return [quote for quote in (said, reply) if quote]

    def passage(self, match: Match) -> Finding:
        session, quotes = sessions.by_id(self.store, [match.session_id])[match.session_id], self.quotes(match)
        call = next(iter(tool_calls.by_id(self.store, [match.entries[0].tool_call_id or 0]).values()), None)
        remark = f"{call.label}: {one_line(call.searchable, 80)}" if call else session.place or ""
        episode = episodes.holding(self.store, quotes[0].message)
        title = episode.title if episode and episode.started_at > session.started_at else ""
        return Finding(quotes[0].message, "session", title or session.title, None, [session.session], quotes, remark)

    def _in_period(self, matches: list[Match]) -> list[Match]:
        """A fact is often told some days later, so there the period only ranks, unless the best lies in it."""
        question = self.question
        is_best_in_it = any(match.evidence.timely == 1 for match in self.ranking.matches[:1])
        is_strict = question.period and not question.is_period_vague and (question.want != "fact" or is_best_in_it)
        return [match for match in matches if match.evidence.timely == 1 or not is_strict]

    def _has_no_paraphrase(self, word: str) -> bool:
        """Amid Chinese, a Latin word is a name. A rare noun would have come up in weeks of talk about it."""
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


def _only_announces(reply: str) -> bool:
    """我先看看配置： repeats the question's words, where the last reply answers it."""
    return len(reply) < _AN_ANNOUNCEMENT and reply.rstrip().endswith(("：", ":", "…", "...", "看看。", "一下。"))


def _with_names(store: Store, terms: list[Term]) -> list[Term]:
    """A term that names a known person, project, tool or file is no guess, and counts more."""
    known = {entity.key for entity in entities.by_keys(store, (keys.entity_key(term.text) for term in terms))}
    return [
        Term(term.text, term.query, _A_NAME, max(term.distinctness, 0.9))
        if keys.entity_key(term.text) in known and not term.stands_for
        else term
        for term in terms
    ]

"""Answers to questions about a subject: find the sessions, then show what in them was asked for."""

from datetime import datetime
from itertools import takewhile

from convkb.config.embedding_model import usable_model
from convkb.config.environment import Environment
from convkb.kinds import HURTING, RULES, status_label
from convkb.knowledge import statements, troubles
from convkb.knowledge.findings import Finding, Quote
from convkb.language import tr
from convkb.recall.listing import KINDS_WANTED
from convkb.recall.question import Question
from convkb.recall.ranking import Match, Ranking, rank
from convkb.recall.subject import Term
from convkb.store import entities, episodes, exchanges, insights, messages, sessions, tool_calls
from convkb.store.connection import Store
from convkb.store.insights import Insight
from convkb.store.search_index import Scope
from convkb.text import keys
from convkb.text.display import one_line, when
from convkb.text.fold import fold

ABOUT_PROBLEMS = ("stuck", "open", "fixed", "often", "recurring")
_CANDIDATES, _LEADS, _MOST_ITEMS = 12, 5, 3
_A_NAME = 1.25
_REPLIES = 30
# What is counted need not be a problem: 第一次提到年会是哪天.
_COUNTED = 0.8
_NEAR_THE_BEST = 0.87
_SAME_IN_MEANING = 0.72
_COVERED = 0.38


def looked_up(
    store: Store, env: Environment, question: Question, scope: Scope
) -> tuple[str, list[Finding], list[Finding]]:
    """The conclusion, the answer, and further leads."""
    question = question._replace(terms=_with_names(store, question.terms))
    closeness = None
    if model := usable_model(env):
        from convkb.recall.meaning import closeness_to

        closeness = closeness_to(store, model, question.without_period, question.period, scope)
    ranking = rank(store, question.terms, question.period, scope, closeness)
    lookup = _Lookup(store, env, question, ranking)
    items = lookup.noted() + lookup.answer()
    named = {session for item in items for session in item.sessions}
    leads = [match for match in lookup.matches if lookup.session_of[match.session_id].session not in named]
    related = [lookup.passage(match) for match in leads[: max(2, _LEADS - len(named))]]
    return (_conclusion(question, items, env.now) if items else ""), items, related


def _with_names(store: Store, terms: list[Term]) -> list[Term]:
    """A term that names a known person, project, tool or file is no guess, and counts more."""
    known = {entity.key for entity in entities.by_keys(store, (keys.entity_key(term.text) for term in terms))}
    return [
        Term(term.text, term.query, _A_NAME, max(term.distinctness, 0.9))
        if keys.entity_key(term.text) in known
        else term
        for term in terms
    ]


class _Lookup:
    def __init__(self, store: Store, env: Environment, question: Question, ranking: Ranking) -> None:
        self.store, self.env, self.question, self.ranking = store, env, question, ranking
        self.session_of = sessions.by_id(store, (match.session_id for match in ranking.matches[:_CANDIDATES]))
        self.matches = [match for match in ranking.matches if match.session_id in self.session_of]

    def answer(self) -> list[Finding]:
        question, matches = self.question, self.matches
        if question.period and question.want != "fact" and not question.is_period_vague:
            matches = [match for match in matches if match.in_period]
        if not any(map(self._covers, matches[:3])):
            return []
        strong = [match for match in matches if match.score >= 0.45 * matches[0].score]
        found = self._problem(strong) if question.want in ABOUT_PROBLEMS else self._statements(matches)
        if not found and question.want == "status":
            found = [problem for problem in self._problem(strong) if len(problem.sessions) > 1]
        if found and question.want == "status" and found[0].kind == "todo" and found[0].status == "open":
            # It may have been reported done in words that mining missed.
            later = (self.passage(match) for match in strong if match.entries[0].sent_at > found[0].quotes[0].sent_at)
            found += [passage for passage in later if passage.sessions[0] not in found[0].sessions][:1]
        if found:
            return found
        near = [match for match in matches if match.score >= _NEAR_THE_BEST * matches[0].score]
        is_a_list = question.want in ("often", "did")
        if question.want == "often" and (on_the_subject := self._grouped_with(matches)):
            return [self.passage(match) for match in on_the_subject]
        best = strong if is_a_list else near[:_MOST_ITEMS]
        return self._with_updates([match for match in best if match is matches[0] or self._covers(match)])

    def noted(self) -> list[Finding]:
        """Notes that cite no message are in no session, so the ranking cannot find them."""
        terms = [term for term in self.question.terms if term.distinctness and not term.is_guessed]
        needed = 0.6 * sum(term.distinctness for term in terms)
        fitting = (
            note
            for note in insights.without_message(self.store, self.question.period)
            if sum(term.distinctness for term in terms if term.text in fold(note.quote)) > needed
        )
        return self._as_findings(list(fitting))[:_MOST_ITEMS]

    def passage(self, match: Match) -> Finding:
        """The best message with the turn that prompted or answered it."""
        session = self.session_of[match.session_id]
        best = next((entry for entry in match.entries if entry.role != "title"), match.entries[0])
        call = tool_calls.by_id(self.store, [best.tool_call_id or 0]).get(best.tool_call_id or 0)
        said = list(messages.by_id(self.store, [(call.message_id if call else best.message_id) or 0]).values())
        said = said or messages.of_session(self.store, session.id, limit=1)
        if said[0].role == "user":
            replies = takewhile(lambda reply: reply.role == "assistant", messages.after(self.store, said[0], _REPLIES))
            # The answer, not the 我先看看 before it.
            said += sorted(replies, key=lambda reply: (self._share_in(reply.text[:2000]) > 0, len(reply.text)))[-1:]
        else:
            prompts = [turn for turn in messages.before(self.store, said[0], _REPLIES) if turn.role == "user"]
            said = [turn for turn in prompts[-1:] if turn.is_own] + said
        quotes = [Quote.of_message(message, self._place_in(message.text)) for message in said]
        remark = f"{call.name}: {one_line(call.searchable, 80)}" if call else session.place or ""
        episode = episodes.holding(self.store, said[0].key)
        title = (
            episode.title if episode and episode.title and episode.started_at > session.started_at else session.title
        )
        return Finding(said[0].key, "session", title, None, [session.session], quotes, remark)

    def _covers(self, match: Match) -> bool:
        """Whether a session has enough of what is distinctive in the question to be about it."""
        wanted = found = 0.0
        for term in self.question.terms:
            is_absent, worth = not self.ranking.session_counts[term.text], term.distinctness**2
            share = 1 if term.text in match.terms else 0 if term.text.isascii() else _partly(term.text, match.terms)
            if is_absent and term.is_guessed:
                continue
            # A rare name that the whole history lacks is the surest sign; amid Chinese, a Latin one has no paraphrase.
            is_a_stranger = is_absent and term.distinctness >= 0.8 and share < 0.5 and not self.question.rest.isascii()
            wanted += 2 * worth if is_a_stranger else worth
            found += worth * share
        return found >= _COVERED * wanted or match.closeness >= _SAME_IN_MEANING

    def _problem(self, strong: list[Match]) -> list[Finding]:
        votes: dict[str, float] = {}
        found: dict[str, Finding] = {}
        by_session = episodes.of_sessions(self.store, (match.session_id for match in strong))
        for match in strong:
            moment = next((e for e in match.entries if e.role != "title"), match.entries[0]).sent_at
            episode = next(
                (e for e in reversed(by_session) if e.session_id == match.session_id and e.started_at <= moment), None
            )
            held = [exchange.id for exchange in exchanges.of_episodes(self.store, [episode.key])] if episode else []
            if episode and (problem := troubles.around(self.store, held, self.env.now)):
                matched_first = sorted(problem.sessions, key=lambda session: session != episode.session)
                found.setdefault(problem.id, problem._replace(sessions=matched_first))
                votes[problem.id] = votes.get(problem.id, 0) + match.score * (0.3 if problem.id in votes else 1)
        ranked = sorted(votes, key=lambda id_: -votes[id_])
        needed = _COUNTED if self.question.want == "often" else 0.6
        if not ranked or not any(
            m.score >= needed * strong[0].score and self._is_in(m, found[ranked[0]]) for m in strong
        ):
            return []
        if self.question.want in ("stuck", "open"):
            wanted = [found[id_] for id_ in ranked if votes[id_] >= 0.6 * votes[ranked[0]]]
            if self.question.want == "open":
                # Where all are solved, saying so is the answer.
                wanted = [problem for problem in wanted if problem.is_open] or wanted
            return [self._within_period(problem) for problem in wanted]
        return [self._within_period(found[ranked[0]])]

    def _grouped_with(self, matches: list[Match]) -> list[Match]:
        """Those on the same subject as the best, if mining has found one."""
        subject_of = {e.session_id: e.subject for e in episodes.of_sessions(self.store, self.session_of) if e.subject}
        subject = subject_of.get(matches[0].session_id)
        return [match for match in matches if subject and subject_of.get(match.session_id) == subject]

    def _is_in(self, match: Match, problem: Finding) -> bool:
        return self.session_of[match.session_id].session in problem.sessions

    def _within_period(self, problem: Finding) -> Finding:
        period = self.question.period
        if not period or self.question.is_period_vague:
            return problem
        active = {session.session for session in sessions.active_in(self.store, period)}
        quotes = [quote for quote in problem.quotes if quote.session in active]
        return problem._replace(sessions=[s for s in problem.sessions if s in active], quotes=quotes or problem.quotes)

    def _statements(self, matches: list[Match]) -> list[Finding]:
        """Insights of the wanted kinds, in sessions on the subject: first those that name it themselves."""
        want = self.question.want
        kinds = RULES if want == "remembered" else KINDS_WANTED.get(want, ())
        score_of = {match.session_id: match.score / matches[0].score for match in matches}
        # A lesson or an objection is often told in the one session on a subject that does not name it.
        if want in ("learned", "disagreed") and not self.question.period:
            subjects = {e.subject for e in episodes.of_sessions(self.store, [matches[0].session_id]) if e.subject}
            for episode in episodes.latest_on_subjects(self.store, subjects, _CANDIDATES):
                score_of[episode.session_id] = max(0.6, score_of.get(episode.session_id, 0))
        said = [i for i in insights.of_sessions(self.store, score_of) if i.kind in kinds] if kinds else []
        share = {i: self._share_in(f"{i.subject} {i.quote} {i.words}") for i in said}
        fit = {i: score_of[i.session_id or 0] ** 0.5 * (0.5 + 0.5 * share[i]) for i in said}
        best = max(fit.values(), default=0)
        if best < (0.55 if want == "status" else 0.33):
            return []
        chosen = sorted((i for i in said if fit[i] >= 0.88 * best), key=lambda i: (-fit[i], i.key))
        return self._as_findings(chosen)[:_LEADS]

    def _with_updates(self, best: list[Match]) -> list[Finding]:
        """A passage that was since reversed or finished must not be shown as if it still held."""
        found: list[Finding] = []
        for match in best:
            passage = self.passage(match)
            said = insights.of_messages(self.store, (entry.message_id or 0 for entry in match.entries[:2]))
            changed = [
                i for i in said if (i.status == "superseded" or i.kind == "todo") and self._share_in(i.quote) > 0.2
            ]
            found += self._as_findings(changed[:1]) if changed and changed[0].kind not in HURTING else [passage]
        return list({finding.id: finding for finding in reversed(found)}.values())[::-1]

    def _as_findings(self, said: list[Insight]) -> list[Finding]:
        found: dict[tuple[str | None, str], Finding] = {}
        for insight in (statements.in_force(self.store, i) if i.kind in RULES else i for i in said):
            group = [i for i in insights.occurrences(self.store, insight) if i.said_at < insight.said_at] + [insight]
            finding = statements.finding(self.store, group, self.env.now.date())
            closers = [quote.session for quote in finding.fix if quote.session and insight.kind == "todo"]
            sessions_named = list(dict.fromkeys(closers + finding.sessions))
            found.setdefault((insight.message, insight.quote), finding._replace(sessions=sessions_named))
        return list(found.values())

    def _share_in(self, text: str) -> float:
        folded, terms = fold(text).replace(" ", ""), self.question.terms
        return sum(term.boost for term in terms if term.text.replace(" ", "") in folded) / sum(
            term.boost for term in terms
        )

    def _place_in(self, text: str) -> int:
        folded = fold(text[:20_000])
        return next((place for term in self.question.terms if (place := folded.find(term.text)) >= 0), 0)


def _partly(word: str, found: frozenset[str]) -> float:
    pairs = [word[start : start + 2] for start in range(len(word) - 1)]
    by_pairs = sum(pair in found for pair in pairs) / len(pairs) if pairs else 0
    return max(by_pairs, 0.4 * sum(character in found for character in word) / len(word))


def _conclusion(question: Question, items: list[Finding], now: datetime) -> str:
    best = items[0]
    title, state = (
        one_line(best.title, 40),
        status_label(best.kind, "open" if best.status == "open" else best.status or ""),
    )
    if best.kind == "session" and question.want == "often":
        first = when(min(quote.sent_at for item in items for quote in item.quotes), now)
        return tr(
            f"在 {len(items)} 段对话里提到，最早是 {first}。",
            f"It comes up in {len(items)} conversations, first on {first}.",
        )
    if best.kind == "session":
        return tr(f"最相关的是“{title}”这段对话。", f"The closest conversation is “{title}”.")
    if best.kind == "pain":
        details = tr("，", ", ").join(filter(None, (best.remark, state)))
        return tr(f"“{title}”：{details}。", f"“{title}”: {details}.")
    if best.replaced:
        return tr("后来改过，以最新的这次为准。", "It was changed later; the latest comes first.")
    if best.kind == "todo":
        return tr(f"这件事{state}。", f"That todo is {state}.")
    return tr("你当时是这么说的。", "This is what you said.")

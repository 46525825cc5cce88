"""Answers to questions about a subject. What is wanted only reorders and shapes the exchanges that were found."""

import re
from datetime import datetime

from convkb.kinds import RULES, STATEMENTS, Basis, Sign, Sort, State, status_label
from convkb.knowledge import statements, troubles
from convkb.knowledge.findings import Finding
from convkb.language import tr
from convkb.recall import following
from convkb.recall.listing import KINDS_WANTED
from convkb.recall.question import ABOUT_TROUBLES
from convkb.recall.ranking import WHERE_ONLINE, Match
from convkb.recall.retrieval import Retrieval
from convkb.store import episodes, exchanges, sessions
from convkb.store.connection import Store
from convkb.store.items import Item, holding, only_noted
from convkb.text.display import one_line, when
from convkb.text.fold import fold
from convkb.text.times import local

_SHOWN, _CONSIDERED, _LATEST_DAYS, _WORDS_NAMED = 5, 12, 60, 4
# Shares of the best score.
_NEAR_THE_BEST, _ON_THE_SUBJECT = 0.75, 0.5
_WANTED_KIND, _OWN_WORDS = 1.25, 0.3
_HOW_IT_STANDS = ("status", "progress")
_AS_FULLY = 0.3
_NOTED, _NAMES_IT, _NEARLY_AS_WELL = 0.6, 0.3, 0.8
_A_NOUN = 0.75
"""More distinctness than any verb has. Verbs are too often put differently for their absence to matter."""
_TRIED_FOR_A_TROUBLE, _FEWEST_LEADS, _LONGEST_TITLE = 3, 2, 40
_HOW_MANY_TIMES = "[了过](?:多少|几)[次回遍趟]"
_A_TOTAL = "[一总]共.*(?:多少|几)|[了过](?:多少|几)[个篇份条张笔封]|how many"
_AN_ERROR = r"(?!.{0,30}[请把试]).{0,20}(?:遇到|又?报错|出现了?新|[⚠❌]|(?i:error|failed))"
_AT_FIRST = "原[来先本]|当[初时]|最初|一开始|at first|original"
_GONE_WRONG = "[坏犯卡崩断挂]|故障|抱怨|break|broke|fail|crash"


def looked_up(found: Retrieval, now: datetime) -> tuple[str, list[Finding]]:
    """Return the conclusion and the findings."""
    question, notes = found.question, _noted(found, now)
    if not found.is_answered:
        return tr("你记过这件事。", "You made a note of it.") if notes else "", notes
    strong = [m for m in found.matches[:_CONSIDERED] if m.score >= _ON_THE_SUBJECT * found.matches[0].score]
    is_counted = question.want == "often" or bool(re.search(_HOW_MANY_TIMES, question.rest))
    if question.wants_a_cause if question.end else is_counted:
        trouble = next(filter(None, (_trouble(found, match, now) for match in strong[:_TRIED_FOR_A_TROUBLE])), None)
        if trouble and trouble.frequency > 1 and (counted := _trouble_counted(found, trouble, now)):
            return counted, [trouble]
    if question.end and found.mentions:
        return _at_one_end(found, strong, now)
    if is_counted and not question.wants_a_date and found.mentions:
        return _counted(found, now)
    items = _up_to_date(found, strong[0], _shaped(found, strong, now))
    conclusion = _conclusion(found, items[0], now)
    if re.search(_A_TOTAL, question.rest):
        conclusion += tr("这里只引原话，没有替你数或加总。", " These are quotes; nothing was counted or added up.")
    return conclusion + _more(found, items), notes + items


def why_not(found: Retrieval) -> str:
    distinctive = found.lacking(())
    words = _listed(found.unsaid or distinctive)
    if found.unsaid:
        return tr(f"对话里没出现过{words}，可以换个说法再问。", f"Nobody said {words}; try other words. ")
    if found.stray_names and not found.question.period:
        names = _listed(found.stray_names)
        return tr(f"没见你为这件事提过{names}。", f"You did not name {names} in talk of this. ")
    if len(distinctive) > 1 and not found.question.period:
        return tr(f"没见{words}一起出现，可以分开问。", f"{words} were not found together; ask for fewer. ")
    return ""


def leads(found: Retrieval, items: list[Finding]) -> list[Finding]:
    """Return the best exchange of each further session."""
    named = {session for item in items for session in item.sessions}
    best = found.ranking.matches + found.ranking.others[:_CONSIDERED]
    known = sessions.by_id(found.store, (match.session_id for match in best))
    firsts: dict[int, Match] = {}
    for match in best:
        if match.session_id in known and known[match.session_id].session not in named:
            firsts.setdefault(match.session_id, match)
    return [found.passage(match) for match in list(firsts.values())[: max(_FEWEST_LEADS, _SHOWN - len(named))]]


def _listed(words: list[str]) -> str:
    return tr("、", ", ").join(f"“{word}”" for word in words[:_WORDS_NAMED])


def _up_to_date(found: Retrieval, best: Match, items: list[Finding]) -> list[Finding]:
    """Return the items, led by the turn that last changed the answer, unless the question is about the past."""
    question = found.question
    is_about_then = question.period or question.wants_a_date or re.search(_AT_FIRST, question.rest)
    if is_about_then or question.wants_a_cause or items[0].replaced:
        return items
    if not (change := following.latest_change(found, best)):
        return items
    later = next((item for item in items if item.quotes[0].message == change.later.id), change.later)
    others = [item for item in items if item is not later]
    return [later._replace(replaced=later.replaced or (change.earlier,)), *others[: _SHOWN - 1]]


def _at(found: Retrieval, match: Match, trouble: Finding) -> Finding:
    """Return the trouble with the words of this exchange, and with its fix if that is what mended them."""
    quotes = found.quotes(match)
    if trouble.is_open and trouble.fix and trouble.fix[0].sent_at < match.sent_at:
        trouble = trouble._replace(fix=())
    if found.question.want == "fixed" and trouble.fix and trouble.basis != Basis.GUESS:
        # The other replies are attempts that failed, so only the complaint leads up to the fix.
        said = {quote.message: quote for quote in (trouble.quotes[0], *quotes) if quote.role == "user"}
        return trouble._replace(quotes=list(said.values()), fix=following.at_the_remedy(found, trouble.fix))
    return _with_remedy(found, match, trouble._replace(quotes=quotes))


def _with_remedy(found: Retrieval, match: Match, finding: Finding) -> Finding:
    """Return it with the reply that tells of the fix, in place of one that only reports the trouble or the next."""
    if found.question.want != "fixed":
        return finding
    remedy = following.remedy(found, match)
    if not finding.fix:
        said = [quote for quote in finding.quotes if quote.role == "user"]
        return finding._replace(quotes=[*said, remedy]) if remedy else finding
    advice, *outcome = finding.fix
    if advice.role == "assistant" and remedy:
        return finding._replace(fix=(remedy, *outcome))
    return finding._replace(fix=()) if advice.role == "assistant" and re.match(_AN_ERROR, advice.text) else finding


def _shaped(found: Retrieval, strong: list[Match], now: datetime) -> list[Finding]:
    """Return each exchange as the trouble or statement that it belongs to, if that is wanted, or as it was said."""
    question, fullest = found.question, max(found.share(match.terms_around) for match in strong)
    scored: list[tuple[float, Finding]] = []
    for match in (m for m in strong if m is strong[0] or found.share(m.terms_around) >= _AS_FULLY * fullest):
        if said := _statements(found, match, now):
            bonus = _WANTED_KIND if question.want in KINDS_WANTED else 1
            scored += ((match.score * bonus * _aptness(found, finding), finding) for finding in said)
        elif (question.wants_a_cause or question.want in _HOW_IT_STANDS) and (trouble := _trouble(found, match, now)):
            shown = _at(found, match, trouble)
            is_wanted = question.want in ("stuck", "open") or (question.want == "fixed" and bool(shown.fix))
            scored.append((match.score * (_WANTED_KIND if is_wanted else 1) * _aptness(found, trouble), shown))
        else:
            scored.append((match.score, _with_remedy(found, match, found.passage(match))))
    if question.want == "open":
        # Where all are solved, saying so is the answer.
        scored = [pair for pair in scored if pair[1].is_open] or scored
    scored.sort(key=lambda pair: -pair[0])
    items: dict[str, Finding] = {}
    quoted: set[str] = set()
    # In a long history the best is less sure to be the one.
    least = scored[0][0] * (_NEAR_THE_BEST + (_ON_THE_SUBJECT - _NEAR_THE_BEST) * found.length)
    for score, finding in scored:
        if score >= least and len(quoted) < _SHOWN and finding.quotes[0].message not in quoted:
            quoted.add(finding.quotes[0].message)
            first = items.setdefault(finding.id, finding)
            items[finding.id] = first._replace(quotes=list(dict.fromkeys(first.quotes + finding.quotes)))
    return list(items.values())


def _aptness(found: Retrieval, finding: Finding) -> float:
    """Return a factor for its score: a reviewed item that names the subject beats one that shares an exchange."""
    if finding.basis == Basis.GUESS:
        return 1
    folded = fold(" ".join((finding.title, *(quote.text for quote in finding.quotes if quote.role == "user"))))
    share = found.share({term.text for term in found.question.terms if term.text in folded})
    return 1 + _OWN_WORDS * share


def _held_with(found: Retrieval, match: Match) -> list[int]:
    """Return the exchange, or its whole episode, if that is short enough to be about one thing."""
    brief = [x.episode for x in exchanges.by_id(found.store, [match.id]) if x.episode and x.shows(Sign.BRIEF)]
    return [exchange.id for exchange in exchanges.of_episodes(found.store, brief)] or [match.id]


def _trouble(found: Retrieval, match: Match, now: datetime) -> Finding | None:
    store, question = found.store, found.question
    trouble = troubles.around(store, [match.id], now)
    if not trouble and question.want in (*ABOUT_TROUBLES, "often"):
        trouble = troubles.around(store, _held_with(found, match), now)
    if not trouble:
        return None
    own = sessions.by_id(store, [match.session_id])[match.session_id].session
    named = list(dict.fromkeys([own, *trouble.sessions]))
    if not question.period or question.is_period_vague:
        return trouble._replace(sessions=named)
    active = {own} | {session.session for session in sessions.active_in(store, question.period)}
    quotes = [quote for quote in trouble.quotes if quote.session in active]
    return trouble._replace(sessions=[name for name in named if name in active], quotes=quotes or trouble.quotes)


def _statements(found: Retrieval, match: Match, now: datetime) -> list[Finding]:
    """Return those of the wanted kinds. What was since reversed or finished is never shown as if it still held."""
    store, question = found.store, found.question
    kinds = RULES if question.wants_a_decision else KINDS_WANTED.get(question.want, ())
    own = _said_in(store, [match.id])
    may_have_changed = [item for item in own if item.kind == "todo" or item.state == State.SUPERSEDED]
    if question.wants_a_cause or re.search(WHERE_ONLINE, question.rest):
        may_have_changed = []  # a later change of mind mends no fault and moves no address
    said = [i for i in own if i.kind in kinds or (i in may_have_changed and _share(found, i) > _NAMES_IT)]
    if not said and question.want in KINDS_WANTED:
        said = [item for item in _said_in(store, _held_with(found, match)) if item.kind in kinds]
    if not said and question.want in ("learned", "disagreed") and not question.period and match is found.matches[0]:
        # A lesson or an objection is often told in the one conversation on a subject that does not name it.
        opened = episodes.by_key(store, (x.episode for x in exchanges.by_id(store, [match.id])))
        related = episodes.latest_on_subjects(store, {e.subject for e in opened if e.subject}, _CONSIDERED)
        held = exchanges.of_episodes(store, (episode.key for episode in related))
        said = [item for item in _said_in(store, [exchange.id for exchange in held]) if item.kind in kinds]
    if not said:
        return []
    best, (turn, *reply) = max(_share(found, item) for item in said), found.quotes(match)
    findings = _as_findings(found, [item for item in said if _share(found, item) >= _NEARLY_AS_WELL * best], now)
    for place, each in enumerate(findings):
        if each.quotes[0].message == turn.message:
            findings[place] = each._replace(quotes=[each.quotes[0], *(reply if match.reply else ())])
        elif not each.replaced and turn.session in each.sessions:
            findings[place] = each._replace(quotes=[each.quotes[0], turn, *reply])
    return findings


def _said_in(store: Store, exchange_ids: list[int]) -> list[Item]:
    found = holding(store, exchange_ids, STATEMENTS)
    return [
        item for item in found if item.state != State.DISMISSED and not (item.state == State.DOUBTED and item.doubts)
    ]


def _as_findings(found: Retrieval, said: list[Item], now: datetime) -> list[Finding]:
    findings = {}
    for first in said:
        latest = statements.in_force(found.store, first)
        # Where the later words are not plainly on the subject, the earlier ones lead, marked as superseded.
        item = latest if latest.has("reversal") or latest.reviewed_at or _share(found, latest) else first
        finding = (troubles.whole if item.sort == Sort.TROUBLE else statements.finding)(found.store, item, now)
        closers = [quote.session for quote in finding.fix if quote.session and item.sort == Sort.WORK]
        findings[finding.quotes[0]] = finding._replace(sessions=[*dict.fromkeys(closers + finding.sessions)])
    return list(findings.values())


def _noted(found: Retrieval, now: datetime) -> list[Finding]:
    """Return the notes on the subject that cite no message, which the ranking of exchanges cannot find."""
    notes = only_noted(found.store, found.question.period) if found.subject else []
    return _as_findings(found, [note for note in notes if _share(found, note) > _NOTED], now)[:_SHOWN]


def _share(found: Retrieval, item: Item) -> float:
    folded = fold(" ".join((item.about, item.wording, *(said.quote for said in item.said[-_SHOWN:]))))
    return found.share({term.text for term in found.question.terms if term.text in folded})


def _at_one_end(found: Retrieval, strong: list[Match], now: datetime) -> tuple[str, list[Finding]]:
    """Return the first or the last mention. The best matches follow, since a mention may not be the event itself."""
    is_first = found.question.end == "first"
    end = found.mentions[0 if is_first else -1]
    near = [m for m in strong if m.id != end.id and m.score >= _NEAR_THE_BEST * strong[0].score][: _SHOWN - 1]
    moment = when(end.sent_at, now)
    first, last = (
        (f"最早提到是 {moment}。", f"First mentioned on {moment}."),
        (f"最近一次提到是 {moment}。", f"Last mentioned on {moment}."),
    )
    return tr(*(first if is_first else last)), [found.passage(match) for match in (end, *near)]


def _own_mentions(found: Retrieval) -> list[Match]:
    return [match for match in found.mentions if found.share(match.typed) >= _NEARLY_AS_WELL * found.share(match.terms)]


def _trouble_counted(found: Retrieval, trouble: Finding, now: datetime) -> str:
    """Return how often the trouble came, or nothing if it merely shares the subject of what is to be counted."""
    question, own = found.question, exchanges.by_id(found.store, (match.id for match in _own_mentions(found)))
    outside = sum(exchange.key not in trouble.messages for exchange in own)
    if 2 * outside > len(own) and not question.wants_a_cause and not re.search(_GONE_WRONG, question.rest):
        return ""
    unit = tr("同一天的一段对话算一次，前后共 {} 轮。", " A conversation counts once a day; it took {} turns in all.")
    conclusion = _conclusion(found, trouble, now) + unit.format(len(trouble.messages))
    if period := question.period:
        tallies = troubles.tallies_in(found.store, period, now)
        times = sum(len(tally.within(period)) for tally in tallies if tally.item.id == trouble.id)
        conclusion += tr(f"其中 {times} 次在这段时间。", f" {times} of them in this period.")
    if outside:
        conclusion += tr(f"另有 {outside} 轮提到，没算在内。", f" {outside} more mentions are not counted.")
    return conclusion


def _counted(found: Retrieval, now: datetime) -> tuple[str, list[Finding]]:
    """Return how often the subject came up, with an exchange for each day. The person's own mentions come first."""
    mentions = _own_mentions(found) or found.mentions
    days = {local(m.sent_at, now.tzinfo).date(): m for m in sorted(mentions, key=lambda match: match.score)}
    first, last = min(days), max(days)
    conclusion = tr(
        f"至少 {len(mentions)} 轮对话提到，分布在 {len(days)} 天，最早 {first}，最近 {last}。"
        "实际发生了几次数不出来，请看原话。",
        f"Mentioned in at least {len(mentions)} exchanges on {len(days)} days, from {first} to {last}."
        " How often it happened cannot be counted; see the quotes.",
    )
    return conclusion, [found.passage(days[day]) for day in sorted(days)[-_LATEST_DAYS:]]


def _conclusion(found: Retrieval, best: Finding, now: datetime) -> str:
    state, moment = status_label(best.kind, best.status or ""), when(best.quotes[0].sent_at, now)
    is_explained = found.question.wants_a_cause and not best.fix and best.quotes[-1].role == "assistant"
    caveat = tr("下面是助手当时的说法，没见你确认。", " The assistant's account follows; you did not confirm it.")
    if best.kind == "pain" and (best.basis != Basis.GUESS or best.frequency > 1 or best.fix):
        title, details = one_line(best.title, _LONGEST_TITLE), tr("，", ", ").join(filter(None, (best.remark, state)))
        return tr(f"“{title}”：{details}。", f"“{title}”: {details}.") + caveat * is_explained
    if best.replaced:
        return tr(f"后来改过，以 {moment} 的这次为准。", f"It was changed; the one of {moment} holds.")
    closest = tr(f"最相关的是 {moment} 的这轮对话。", f"The closest exchange is that of {moment}.")
    nearby = {word for match in found.matches[:_SHOWN] for word in match.terms_around}
    if lacking := _listed(found.lacking(nearby, _A_NOUN)):
        closest += tr(f"里面没提到{lacking}，未必是你问的事。", f" It lacks {lacking}, and may be another matter.")
    elif best.kind == "todo":
        return tr(f"这件事{state}。", f"That todo is {state}.")
    is_about_a_fix = best.kind == "pain" or (best.kind == "session" and found.question.want == "fixed")
    return closest + caveat * (is_explained and is_about_a_fix)


def _more(found: Retrieval, items: list[Finding]) -> str:
    words = [term.text for term in found.subject if len(term.text) > 1 and not term.is_guessed]
    shown = {quote.sent_at for item in items for quote in item.quotes}
    having = (match for match in found.ranking.matches + found.ranking.others if match.terms.issuperset(words))
    count = sum(shown.isdisjoint(entry.sent_at for entry in match.entries) for match in having)
    if (
        not count
        or found.question.period
        or not 0 < len(words) <= 2
        or not all(re.fullmatch(r"[\w.]+", word) for word in words)
    ):
        return ""
    command = f"convkb search {' '.join(words)}"
    return tr(f"另有至少 {count} 轮提到，用 {command} 查看。", f" At least {count} more mention it: {command}")

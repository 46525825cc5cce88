"""Following an exchange forward: to the turn that changed what it says, and to the reply that mended its trouble."""

import re
from typing import NamedTuple

from convkb.kinds import Sign
from convkb.knowledge.findings import Finding, Quote
from convkb.recall.passages import CUE, Passage, best_passage, only_announces
from convkb.recall.ranking import Match, wants_the_latest
from convkb.recall.retrieval import Retrieval
from convkb.store import exchanges, messages
from convkb.store.messages import Message
from convkb.text.fold import fold

_MESSAGES_FOLLOWED, _TURN_READ, _AN_OPENING = 40, 300, 100
_SAME_SUBJECT, _NAMES_THE_TROUBLE = 0.85, 0.3
_CHANGE = (
    r"(?:[改换调涨降加减砍提缩]|调整|增加|减少|提高|降低|推迟|提前|延长|缩短)[成为到至]|[改换][用装]|(?<=还是)[用装]"
    r"|\b(?:changed?|switch(?:ed)?|moved?|raised?|lower(?:ed)?)\b(?P<what>.{0,30}?) to\b"
)
_NOT_DONE = (
    r"[别没]|不[要用必能想]|如果|要是|假如|能不能|是否|怎么|[之以]前|[吗?]|\b(?:if|not|don't|should|could|how)\b"
)
_FILLERS = r"[\W我你们咱那就把将再也都先请帮给的了吧好算行]|还是|已经|现在|直接|决定|最后|\b(?:the|it|i|we|please|ok)\b"
_FIGURE = r"(?!一[份下些篇])[\d一二两三四五六七八九十][\d一二两三四五六七八九十.,]* ?([^\W吧了啊]?)"
"""Its group is the unit, which may be 千 or 万."""
_MENDED = (
    "(?<![没未])(?:已经?(?:修[复好正]|解决|改[成为好用])|(?:修[复好正]|解决|搞定)了|找到(?:问题|原因))|问题(?:出在|找到)"
    r"|原因[是:]|根因|根本原因|\b(?:fixed|root cause|the fix|the (?:issue|problem) was)\b"
)


class Change(NamedTuple):
    earlier: Quote
    later: Finding


def latest_change(found: Retrieval, match: Match) -> Change | None:
    """Return the last turn in which the person changed what the match says, which may be the match itself."""
    least = _SAME_SUBJECT * found.share(match.terms_around)
    on_subject = {each.id: each for each in found.matches if found.share(each.terms_around) >= least}
    turns = messages.by_id(found.store, on_subject)
    said = sorted((turn for turn in turns.values() if turn.is_own), key=lambda turn: turn.sent_at)
    if (held := turns.get(match.id)) is None:
        return None
    earlier = None
    if _changes(found, held, None):
        before = (turn for turn in reversed(said) if turn.sent_at < held.sent_at)
        earlier = next((turn for turn in before if _states_it(found, on_subject[turn.id])), None)
    while True:
        following = _with_what_follows(found, held)[1:]
        next_turn = next((turn for turn in following if turn.is_own), None)
        changes = (turn for turn in said if turn.sent_at > held.sent_at and _changes(found, turn, None))
        change = next_turn if next_turn and _changes(found, next_turn, held) else next(changes, None)
        if not change:
            break
        earlier, held = held, change
    if not earlier:
        return None
    # A turn such as 改成五万吧 has none of the question's words, so the ranking did not find it.
    unranked = match._replace(id=held.id, said=None, reply=None, entries=[])
    told = on_subject.get(earlier.id)
    old = found.quotes(told)[-1] if told and not _states_it(found, told) else Quote.of_message(earlier)
    return Change(old, found.passage(on_subject.get(held.id, unranked)))


def remedy(found: Retrieval, match: Match) -> Quote | None:
    """Return the reply that says how the trouble was mended, unless the person then said that it was still there."""
    talk = [m for turn in messages.by_id(found.store, [match.id]).values() for m in _with_what_follows(found, turn)]
    known = {exchange.id: exchange for exchange in exchanges.by_id(found.store, (message.id for message in talk))}
    worths, best, most = found.ranking.worths | {CUE: sum(found.ranking.worths.values())}, None, _NAMES_THE_TROUBLE
    for message in talk[1:]:
        passage = best_passage(message, worths, re.compile(_MENDED))
        share, exchange = found.share(passage.words), known.get(message.id)
        if message.role == "assistant":
            if CUE in passage.words and share >= most and not only_announces(message.text):
                best, most = passage.quote(), share
        elif not exchange or (share < _NAMES_THE_TROUBLE and not exchange.shows(Sign.BARE)):
            break
        elif exchange.shows(Sign.STILL):
            best, most = None, _NAMES_THE_TROUBLE
    return best


def at_the_remedy(found: Retrieval, fix: tuple[Quote, ...]) -> tuple[Quote, ...]:
    """Return the fix with a second quote of its reply, if that names the cause or the remedy only further down."""
    advice, *outcome = fix
    cue = re.search(_MENDED, fold(advice.text)) if advice.role == "assistant" else None
    if not cue or cue.start() < _AN_OPENING or not (message := messages.by_key(found.store, advice.message)):
        return fix
    later = Passage(message, cue.start(), frozenset()).quote()
    return advice._replace(text=advice.text[: message.text.find(later.text)] or advice.text), later, *outcome


def _with_what_follows(found: Retrieval, turn: Message) -> list[Message]:
    return [turn, *messages.after(found.store, turn, _MESSAGES_FOLLOWED)]


def _wants_a_figure(found: Retrieval) -> bool:
    return bool(re.search("多[少久长大]|几[^个]|how (?:much|many|long)", found.question.rest))


def _states_it(found: Retrieval, match: Match) -> bool:
    """Return whether the person's own words name the subject, and give a figure if one is wanted."""
    has_figure = match.said and re.search(_FIGURE, match.said.message.text[:_TURN_READ])
    return found.share(match.typed) >= _NAMES_THE_TROUBLE and bool(has_figure or not _wants_a_figure(found))


def _changes(found: Retrieval, turn: Message, just_before: Message | None) -> bool:
    """Return whether the turn gives the subject a new value: 预算改成五万 does, and 预算表改成横版 does not."""
    names = "|".join(re.escape(term.text) for term in found.question.terms if len(term.text) > 1)
    for clause in re.findall(r"(?:[^,。;!?\n]|(?<=\d),(?=\d))+\??", fold(turn.text[:_TURN_READ])):
        if not (change := re.search(_CHANGE, clause)) or re.search(_NOT_DONE, clause):
            continue
        what = re.sub("从.*", "", change["what"] or clause[: change.start()])
        figure = re.search(_FIGURE, clause[change.end() :])
        if _wants_a_figure(found) and not figure:
            continue
        if names and re.search(f"(?:{names})(?:{_FILLERS})*$", what):
            return True
        if just_before and re.fullmatch(f"(?:{_FILLERS})*", what):
            # With no subject of its own, it must have the unit of the turn before, or a choice must be asked for.
            units = re.findall(f"(?:{names}).{{0,3}}?{_FIGURE}", fold(just_before.text))
            return bool(figure and figure[1] in units) if _wants_a_figure(found) else wants_the_latest(found.question)
    return False

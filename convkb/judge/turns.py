"""A conversation as the person's turns, each with what surrounds it."""

import re
from functools import cached_property
from itertools import pairwise

from convkb.judge.criteria import Criteria
from convkb.judge.cues import Hit
from convkb.judge.evidence import Evidence, evidence_in_each
from convkb.judge.own_words import Speech, speech_in
from convkb.origins import Origin
from convkb.store.messages import Message
from convkb.store.tool_calls import ToolCall
from convkb.text import similarity
from convkb.text.fold import fold
from convkb.text.times import days_between
from convkb.text.words import content_words, words_of_folded

_LOOK_BACK = 12
CONTEXT = 2 * _LOOK_BACK
"""Messages before a turn that can bear on it. With that many, a turn is read the same wherever mining starts."""
_REPLY_OPENING, _LONGEST_QUOTE = 60, 200
_PAUSE_DAYS = 3 / 24
_ONLY_A_GO_AHEAD = 20
_OWN_STRETCH = re.compile(r"\S(?:[^\n]|\n(?!\n\n))*")
_CALLS_REVIEW = re.compile(r"convkb(?:\W.{0,300}?\s|_+)(?:submit_)?review\b|convkb review", re.DOTALL)


class Turn:
    def __init__(self, messages: list[Message], place: int, criteria: Criteria) -> None:
        self.message, self.criteria, self.place = messages[place], criteria, place
        self._before = messages[max(0, place - _LOOK_BACK) : place]
        self._moves: dict[str, list[Hit]] = {}
        self.replies: list[Message] = []
        self.earlier: list[Turn] = []
        """The person's turns within reach before this one, latest first."""
        self.failures: list[ToolCall] = []
        """Tools that failed since the turn before."""
        self.calls: list[ToolCall] = []
        """Of those that followed it, the ones that failed or wrote a file."""
        self.previous: Turn | None = None
        self.called_review = False
        self.hurt = self.instructs = 0.0
        """The models' chances that it belongs to a trouble, and that it lays down a rule."""

    @cached_property
    def speech(self) -> Speech:
        if self.called_review and len(self.message.text) <= _ONLY_A_GO_AHEAD:
            return Speech("")
        return speech_in(self.message.text, (message.text for message in self._before if message.role == "assistant"))

    @cached_property
    def evidence(self) -> Evidence:
        return evidence_in_each([self.speech], self.criteria)[0]

    @cached_property
    def own(self) -> str:
        return self.speech.own

    @property
    def is_exchange(self) -> bool:
        """Whether it is mined and reviewed. A turn that only sets convkb to work is neither."""
        return self.own != ""

    @property
    def is_typed(self) -> bool:
        return self.message.origin == Origin.TYPED

    @property
    def opens_a_sitting(self) -> bool:
        """Whether it is among the first turns of a session, or of the person's return to one."""
        times = [message.sent_at for message in (*self._before, self.message)]
        is_early = len(self._before) < _LOOK_BACK
        return is_early or any(days_between(one, later) >= _PAUSE_DAYS for one, later in pairwise(times))

    @cached_property
    def pairs(self) -> set[tuple[str, str]]:
        return similarity.wording("".join(self.message.text[:200].split()))

    @property
    def quote(self) -> str:
        """The first stretch of the person's own words, or else of what they pasted."""
        own = _OWN_STRETCH.search(self.own)
        start, end = own.span() if own else self.speech.error or (0, len(self.message.text))
        return self.message.text[start : min(end, start + _LONGEST_QUOTE)].strip()

    @cached_property
    def words(self) -> list[str]:
        error = self.speech.error
        pasted_error = fold(self.message.text[slice(*error)]) if error else ""
        return words_of_folded(f"{self.own[:600]}\n{pasted_error}", self.criteria.user_dictionary)

    @cached_property
    def reply_words(self) -> list[str]:
        return self.words_of_replies(_REPLY_OPENING)

    def words_of_replies(self, length: int) -> list[str]:
        """Return the words that the replies open with, less the lines that the assistant ends every reply with."""
        before = "\n".join(message.text[-400:] for message in self._before[-4:] if message.role == "assistant")
        lines = (line for reply in self.answers for line in reply.text[:length].split("\n") if line not in before)
        return content_words("\n".join(lines), self.criteria.user_dictionary)

    @cached_property
    def answers(self) -> list[Message]:
        """The first and last of the replies that say something: not 我先看看文件 before the work begins."""
        longest = max((len(reply.text) for reply in self.replies), default=0)
        full = [reply for reply in self.replies if len(reply.text) >= min(_REPLY_OPENING, 0.6 * longest)]
        return list(dict.fromkeys(full[:1] + full[-1:]))

    @property
    def prompt(self) -> Message | None:
        """The assistant's message that this turn answers."""
        return self._before[-1] if self._before and self._before[-1].role == "assistant" else None

    def moves(self, move: str) -> list[Hit]:
        if move not in self._moves:
            self._moves[move] = self.evidence.shortlist.hits(self.own[:300].rstrip(), (move,))
        return self._moves[move]

    def shows(self, move: str) -> bool:
        return bool(self.moves(move))

    @property
    def is_order(self) -> bool:
        return self.shows("order")

    @cached_property
    def is_confirmed(self) -> bool:
        return any(self.criteria.cues.shows(fold(reply.text[:20]), "confirmation") for reply in self.replies[:1])

    @cached_property
    def is_diagnosed(self) -> bool:
        return any(self.criteria.cues.shows(fold(reply.text[:120]), "diagnosis") for reply in self.answers)


def read_together(turns: list[Turn], criteria: Criteria) -> None:
    """Work out ahead what mining asks of every turn."""
    for turn, evidence in zip(turns, evidence_in_each([turn.speech for turn in turns], criteria), strict=True):
        turn.evidence = evidence
    for name in ("words", "is_diagnosed"):
        for turn in turns:
            getattr(turn, name)


def turns_in(messages: list[Message], calls: list[ToolCall], criteria: Criteria) -> list[Turn]:
    turns: list[Turn] = []
    answered: Turn | None = None
    after: dict[int | None, list[ToolCall]] = {}
    for call in calls:
        after.setdefault(call.message_id, []).append(call)
    for place, message in enumerate(messages):
        if message.is_own:
            answered = Turn(messages, place, criteria)
            answered.earlier = [turn for turn in reversed(turns[-_LOOK_BACK:]) if place - turn.place <= _LOOK_BACK]
            answered.previous = next(iter(answered.earlier), None)
            since = answered.previous.place if answered.previous else max(0, place - _LOOK_BACK)
            before = (call for earlier in messages[since:place] for call in after.get(earlier.id, ()))
            answered.failures = [call for call in before if call.outcome == "failed"]
            turns.append(answered)
        elif message.role == "user" or message.text.startswith("[convkb]"):
            answered = None  # what follows a machine's prompt, a guest's turn or a report is no reply to the person
        elif answered:
            answered.replies.append(message)
        for call in after.get(message.id, ()):
            if answered and _CALLS_REVIEW.search(f"{call.name} {call.target}"):
                answered.called_review, answered = True, None
            elif answered:
                answered.calls.append(call)
    return turns

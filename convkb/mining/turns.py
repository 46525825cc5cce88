"""A conversation as the person's turns, each with what surrounds it."""

from functools import cached_property

from convkb.judge.criteria import Criteria
from convkb.judge.cues import Hit
from convkb.judge.evidence import Evidence, evidence_in_each
from convkb.judge.own_words import Speech, speech_in
from convkb.store.messages import Message
from convkb.store.tool_calls import ToolCall
from convkb.text.fold import fold
from convkb.text.words import content_words, words_of_folded

_LOOK_BACK = 12
CONTEXT = 2 * _LOOK_BACK
"""Messages before a turn that can bear on it. With that many, a turn is read the same wherever mining starts."""
_REPLY_OPENING = 60


class Turn:
    def __init__(self, messages: list[Message], place: int, rules: Criteria) -> None:
        self.message, self.rules, self.place = messages[place], rules, place
        self._before = messages[max(0, place - _LOOK_BACK) : place]
        self._moves: dict[str, list[Hit]] = {}
        self.replies: list[Message] = []
        self.earlier: list[Turn] = []
        """The person's turns within reach before this one, latest first."""
        self.failures: list[ToolCall] = []
        """Tools that failed since the turn before."""

    @cached_property
    def speech(self) -> Speech:
        return speech_in(self.message.text, (message.text for message in self._before if message.role == "assistant"))

    @cached_property
    def evidence(self) -> Evidence:
        return evidence_in_each([self.speech], self.rules)[0]

    @cached_property
    def own(self) -> str:
        return self.speech.own

    @property
    def own_text(self) -> str:
        """The turn from where the person's own words begin."""
        return self.message.text[len(self.own) - len(self.own.lstrip()) :] or self.message.text

    @cached_property
    def words(self) -> list[str]:
        error = self.speech.error
        pasted_error = fold(self.message.text[slice(*error)]) if error else ""
        return words_of_folded(f"{self.own[:600]}\n{pasted_error}", self.rules.user_dictionary)

    @cached_property
    def reply_words(self) -> list[str]:
        return self.words_of_replies(_REPLY_OPENING)

    def words_of_replies(self, length: int) -> list[str]:
        """Without the lines that the assistant ends every reply with."""
        before = "\n".join(message.text[-400:] for message in self._before[-4:] if message.role == "assistant")
        lines = (line for reply in self.answers for line in reply.text[:length].split("\n") if line not in before)
        return content_words("\n".join(lines), self.rules.user_dictionary)

    @cached_property
    def answers(self) -> list[Message]:
        """The first and last of the replies that say something: not 我先看看文件 before the work begins."""
        longest = max((len(reply.text) for reply in self.replies), default=0)
        telling = [reply for reply in self.replies if len(reply.text) >= min(_REPLY_OPENING, 0.6 * longest)]
        return list(dict.fromkeys(telling[:1] + telling[-1:]))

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
        return any(self.rules.cues.shows(fold(reply.text[:20]), "confirmation") for reply in self.replies[:1])

    @cached_property
    def is_diagnosed(self) -> bool:
        return any(self.rules.cues.shows(fold(reply.text[:120]), "diagnosis") for reply in self.answers)


def read_together(turns: list[Turn], rules: Criteria) -> None:
    """Work out ahead what mining asks of every turn."""
    for turn, evidence in zip(turns, evidence_in_each([turn.speech for turn in turns], rules), strict=True):
        turn.evidence = evidence
    for name in ("words", "is_diagnosed"):
        for turn in turns:
            getattr(turn, name)


def turns_in(messages: list[Message], failures: list[ToolCall], rules: Criteria) -> list[Turn]:
    turns: list[Turn] = []
    answered: Turn | None = None
    failed_after: dict[int | None, list[ToolCall]] = {}
    for call in failures:
        failed_after.setdefault(call.message_id, []).append(call)
    for place, message in enumerate(messages):
        if message.is_own:
            answered = Turn(messages, place, rules)
            answered.earlier = [turn for turn in reversed(turns[-_LOOK_BACK:]) if place - turn.place <= _LOOK_BACK]
            since = answered.earlier[0].place if answered.earlier else max(0, place - _LOOK_BACK)
            answered.failures = [call for before in messages[since:place] for call in failed_after.get(before.id, ())]
            turns.append(answered)
        elif message.role == "user":
            answered = None  # what follows a machine's prompt or a guest's turn is no reply to the person
        elif answered:
            answered.replies.append(message)
    return turns

"""An exchange cut down to what a judge needs of it."""

import re
from collections import Counter
from typing import NamedTuple

from convkb.judge.own_words import speech_in
from convkb.language import tr
from convkb.origins import Event
from convkb.store import insights, messages, tool_calls
from convkb.store.connection import Store
from convkb.store.exchanges import Exchange
from convkb.text.display import one_line, without_markup
from convkb.text.fold import fold

_READ = 4000
_PASTE_SHOWN, _ERROR_SHOWN, _FILES_SHOWN, _A_BARE_CHOICE = 60, 50, 3, 4
_PICK_SHOWN, _PICKS_SHOWN = 70, 6
_LIKE_A_RULE = 0.2
"""From this chance of a rule on, the person's words get twice the room, as half a rule is worse than none."""
_LAYOUT = re.compile(r"[|\s:-]{6,}|[─━═]+|[☀-➿\U0001f300-\U0001faff]️?(?<![✅❌])")


class Excerpt(NamedTuple):
    exchange: Exchange
    words: str
    """The person's, with what they pasted shortened and marked."""
    replies: list[str]
    """The first and the last."""
    failed: str
    wrote: str
    picks: list[str]
    """The person's answers to the pop-up questions that followed, each after its question."""

    def said(self, room: int) -> str:
        words = _both_ends(self.words, room * (2 if self.exchange.instructs >= _LIKE_A_RULE else 1), 0.7)
        return words + "".join(tr("〔随后选了：{}〕", " [then picked: {}]").format(pick) for pick in self.picks)

    def reply(self, room: int) -> str:
        """Its opening owns up or names a cause, and its end says how things were left."""
        if len(self.replies) < 2:
            return _both_ends("".join(self.replies), room, 0.65)
        first = one_line(self.replies[0], room // 4)
        return f"{first} … {_both_ends(self.replies[1], room - len(first), 0.6)}"


def excerpt_of(store: Store, exchange: Exchange) -> Excerpt:
    said = messages.by_id(store, [exchange.id])[exchange.id]
    replies = messages.after(store, said, exchange.replies)
    calls = tool_calls.after_messages(store, [exchange.id, *(reply.id for reply in replies)])
    failures = [call for call in calls if call.outcome == "failed"]
    failed = " ".join(f"{name}×{count}" for name, count in Counter(call.label for call in failures).most_common(2))
    if failures and calls[-1] is failures[-1]:  # the others were got past
        failed += f" {one_line(failures[-1].error or '', _ERROR_SHOWN)}"
    written = (path for call in calls if call.writes and call.outcome != "failed" for path in call.target.split("\n"))
    files = list(dict.fromkeys(one_line(re.split(r"[\\/]", path)[-1], 30) for path in written))
    texts = [reply.text for reply in dict.fromkeys(replies[:1] + replies[-1:])]
    words = _marked(said.text) if said.origin == "typed" else f"[{said.speaker}] {_marked(said.text)}"
    for decision in insights.of_messages(store, [said.id]) if len(words) <= _A_BARE_CHOICE else ():
        if decision.kind == "decision" and decision.origin == "rules" and decision.subject:
            words += tr("〔指的是：{}〕", " [meaning: {}]").format(_plain(decision.subject)[:_PASTE_SHOWN])
    return Excerpt(
        exchange,
        words,
        [_plain(text if len(text) <= 1600 else f"{text[:800]} … {text[-800:]}") for text in texts],
        _inert(one_line(failed, 120)),
        _inert(" ".join(files[:_FILES_SHOWN])),
        [_both_ends(_plain(call.target), _PICK_SHOWN, 0.5) for call in calls if call.name == Event.PICKED][
            -_PICKS_SHOWN:
        ],
    )


def _marked(text: str) -> str:
    own, folded = speech_in(text).own, fold(text[:_READ])
    parts, start = list[str](), 0
    for blank in re.finditer(r"\n{8,}", own):
        if folded[slice(*blank.span())].strip():
            pasted = _both_ends(_plain(text[slice(*blank.span())]), _PASTE_SHOWN * (1 if own.strip() else 3), 0.6)
            parts += (text[start : blank.start()], tr("〔像是粘贴：{}〕", "[seems pasted: {}]").format(pasted))
            start = blank.end()
    return _inert(one_line(" ".join([*parts, text[start:_READ]]), _READ))


def _plain(text: str) -> str:
    return _inert(one_line(_LAYOUT.sub(" ", without_markup(text)), _READ))


def _inert(line: str) -> str:
    return line.replace("<", "‹").replace(">", "›")


def _both_ends(line: str, room: int, opening: float) -> str:
    head = int(room * opening)
    return line if len(line) <= room else f"{line[:head]}…{line[head + 1 - room :]}"

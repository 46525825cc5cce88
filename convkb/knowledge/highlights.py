"""The person's own longer or marked turns, without pastes, paths, commands and logs."""

import re
from collections.abc import Callable
from typing import NamedTuple

from convkb.config.settings import Settings
from convkb.judge import own_words
from convkb.kinds import Basis
from convkb.language import tr
from convkb.store import messages, own_turns
from convkb.store.connection import Store
from convkb.store.items import Item
from convkb.store.messages import Message
from convkb.text.fold import HAN, fold
from convkb.text.times import Period

SCHEMA = "user-highlights/v1"
_READ = 4000
_LONG, _LONG_COPY = 200, 40
_SCORE = re.compile(
    r"(?:得分|评分|总分|分数|score|rating)\W{0,4}\d|\d ?/ ?(?:5|10|100)(?![\d/])|\d ?分(?![钟之类])|[★⭐]{2}"
)
_EVALUATION = re.compile(
    r"(?:评[估测审分]|测评|打分)(?:结果|报告|维度|明细)|综合(?:得分|评分|评价)|总分|overall score"
    r"|evaluation (?:result|report)"
)
_PASTE_SIGNS = re.compile(
    r"```|https?://|<long_text_quote>|(?:对话|会话|聊天)(?:摘要|总结|记录)|conversation summary"
    r"|summary of (?:the|our) conversation"
)
_LONG_ENGLISH = re.compile(r"[a-z][a-z ,.'-]{120}")
_NOT_PROSE = re.compile(
    r"\[(?:image|media|file|pasted)[^\]\n]*\]|<[^>\n]{1,200}>|@\S+|[!-~]*[\\/=_][!-~]*|(?<!\w)--?[a-z][!-~]*"
)
_UNIT_OF_PROSE = re.compile(rf"[{HAN}]|[^\W\d{HAN}]+")
_MEASURE = re.compile(r"\d ?(?:kg|lbs?|km|kcal|公斤|公里|千卡|大卡|磅|[克组g×*])|[x×*] ?\d")
_THINKING = re.compile(
    r"我(?:觉得|认为|发现|感觉|希望|意识到|决定|打算|担心|相信|宁可|的想法)|因为|所以|其实|本质|原来|与其|而不是|但是"
    r"|\bi (?:think|feel|believe|reali[sz]ed?|noticed|decided|wonder)|\b(?:because|rather than|turns out)\b"
)
_THOUGHTS = ("lesson", "idea", "reflection", "growth", "spark")
_MOST_THOUGHTS, _SIGNS_OF_A_THOUGHT = 7, 2
_COPIED_FROM = 100
"""How many messages back a copied reply is looked for."""
_MANY_NUMBERS, _PROSE_TO_A_NUMBER = 8, 8
_CHARACTERS_TO_A_WORD, _PROSE_SHARE, _COPIED_SHARE, _PASTED_LINES = 1.8, 0.75, 0.6, 8


class Highlight(NamedTuple):
    message: Message
    reason: str
    """`long` or `trigger`."""
    dropped_by: str | None
    """The filter that dropped it."""

    def as_json(self) -> dict[str, str]:
        message = self.message
        fields = {"id": message.key, "text": message.text, "reason": self.reason, "session": message.session}
        return fields | {"ts": message.sent_at} | ({"dropped_by": self.dropped_by} if self.dropped_by else {})


def highlights(store: Store, settings: Settings, period: Period | None) -> list[Highlight]:
    """Return them in time order."""
    return [candidate for candidate in candidates(store, settings, period) if not candidate.dropped_by]


def thoughts(found: list[Highlight], statements: list[Item]) -> list[Highlight]:
    """Return the few in which the person reasons or asks for something to be kept, in time order."""
    stated = {
        said.key
        for item in statements
        if item.kind in (_THOUGHTS if item.basis == Basis.GUESS else (*_THOUGHTS, "decision"))
        for said in item.said
    }

    def signs(turn: Highlight) -> int:
        reasoning = set(_THINKING.findall(own_words.speech_in(turn.message.text).own))
        return len(reasoning) + _SIGNS_OF_A_THOUGHT * (turn.message.key in stated or turn.reason == "trigger")

    chosen = sorted((turn for turn in found if signs(turn) >= _SIGNS_OF_A_THOUGHT), key=signs, reverse=True)[
        :_MOST_THOUGHTS
    ]
    return [turn for turn in found if turn in chosen]


def candidates(store: Store, settings: Settings, period: Period | None) -> list[Highlight]:
    """Return the long or marked turns, with those that a filter dropped."""
    triggers = [fold(trigger) for trigger in settings["highlights.triggers"]]
    found, seen, untyped = [], set(), own_turns.untyped(store)
    for message in messages.within(store, period, "user"):
        folded = fold(message.text[:_READ])
        is_marked = _has_trigger(folded, triggers)
        if not is_marked and len(message.text) <= settings["highlights.min_length"]:
            continue

        def replies(turn: Message = message) -> list[str]:
            return [m.text for m in messages.before(store, turn, _COPIED_FROM) if m.role == "assistant"]

        same = "".join(fold(message.text).split())
        dropped_by = "untyped" if message.key in untyped else _filter(message.text, folded, is_marked, replies)
        if not (dropped_by or is_marked):
            dropped_by = _no_thought(message.text, settings["highlights.min_length"])
        dropped_by = dropped_by or ("duplicate" if same in seen else None)
        seen.update([] if dropped_by else [same])
        found.append(Highlight(message, "trigger" if is_marked else "long", dropped_by))
    return found


def reason_label(reason: str) -> str:
    """Return the words for a highlight's reason, or for the filter that dropped it."""
    return {
        "long": tr("长发言", "long"),
        "trigger": tr("触发词", "trigger"),
        "untyped": tr("整理时发现不是你打的", "a review found that nobody typed it"),
        "continuation": tr("程序插入的续写提示", "an injected continuation prompt"),
        "evaluation": tr("粘贴的评估或打分结果", "pasted evaluation results"),
        "own_report": tr(
            "抄自 convkb 的纪要，或是让它运行的话", "copied from convkb's reports, or a request to run it"
        ),
        "assistant_copy": tr("大段照抄助手之前的话", "a long copy of the assistant's earlier words"),
        "paste": tr("很长，像是粘贴的", "long, with signs of pasting"),
        "no_prose": tr("主要是路径、链接、命令或报错", "mostly paths, links, commands or errors"),
        "log": tr("一串数字记录", "a log of numbers"),
        "duplicate": tr("和前面的一条重复", "the same as an earlier one"),
    }[reason]


def _has_trigger(folded: str, triggers: list[str]) -> bool:
    """Return whether a trigger is said, and not denied or asked about as in 没记住 and 记住了吗."""
    return any(
        trigger in folded and re.search(rf"(?<![没别])(?<!不用|不要|没有){re.escape(trigger)}(?!了?[吗没])", folded)
        for trigger in triggers
    )


def _prose(own: str) -> float:
    """Return how much is said outside paths and commands, in Chinese characters. An English word counts for more."""
    units = _UNIT_OF_PROSE.findall(_NOT_PROSE.sub(" ", own))
    return len(units) * (_CHARACTERS_TO_A_WORD if all(map(str.isascii, units)) else 1)


def _no_thought(text: str, min_length: int) -> str | None:
    own, error = own_words.speech_in(text)
    if error and own[slice(*error)].isascii() and "\n" in own.strip():
        own = own[: error[0]] + own[error[1] :]
    prose, numbers = _prose(own), len(re.findall(r"\d[\d.]*", own))
    if (len(_MEASURE.findall(own)) >= 2 or numbers >= _MANY_NUMBERS) and prose < _PROSE_TO_A_NUMBER * numbers:
        return "log"
    return "no_prose" if prose < _PROSE_SHARE * min_length else None


def _filter(text: str, folded: str, is_marked: bool, replies: Callable[[], list[str]]) -> str | None:
    if own_words.is_continuation(folded):
        return "continuation"
    scores = len(_SCORE.findall(folded))
    if (scores >= 3 and folded.count("\n") >= 2) or (scores and len(folded) > 40 and _EVALUATION.search(folded)):
        return "evaluation"
    if own_words.is_own_output(folded) or own_words.runs_convkb(folded):
        return "own_report"
    if len(text) >= _LONG_COPY:
        copied = sum(end - start for start, end in own_words.copied_spans(text[:_READ], replies()))
        if copied >= max(_LONG_COPY, _COPIED_SHARE * len(folded)):
            return "assistant_copy"
    if len(text) > _LONG and not is_marked:
        # For someone who writes English, long English is no sign of anything.
        is_foreign = _LONG_ENGLISH.search(folded) and (not folded.isascii() or tr("zh", "en") == "zh")
        if _PASTE_SIGNS.search(folded) or folded.count("\n") >= _PASTED_LINES or is_foreign:
            return "paste"
    return None

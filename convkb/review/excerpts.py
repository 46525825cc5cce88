"""An exchange cut down to what a reviewer needs of it.

Paths, addresses and what the app marked as pasted are shortened first. If the text is still too long, whole sentences
are chosen by what they tell: the person's requests and complaints wherever they stand, and a reply's results and causes
before its announcements and offers. Nothing is labelled as pasted on a guess, since a reviewer sees that better.
"""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from convkb.judge.instructions import instructs, looks_ahead
from convkb.judge.quoting import chosen_option, is_bare_choice
from convkb.language import tr
from convkb.origins import Event
from convkb.store import messages, tool_calls
from convkb.store.connection import Store
from convkb.store.exchanges import Exchange
from convkb.store.messages import Message
from convkb.text.display import as_prose, one_line
from convkb.text.fold import fold

# How many characters, or items, of each part are read or shown.
_TURN_READ, _REPLY_READ, _REPLIES_READ = 3000, 800, 3
_PASTE_SHOWN, _ERROR_SHOWN, _NAME_SHOWN, _PICK_SHOWN = 60, 50, 30, 70
_FILES_SHOWN, _PICKS_SHOWN, _TOOLS_SHOWN = 3, 6, 2
_LIKE_A_RULE = 0.2
"""From this chance of a rule on, the person's words get twice the room, as half a rule is worse than none."""
_LEAST_ROOM = 25
"""Less room than this would be filled with a heading or other scrap."""
_OPENING_SHARE = 0.6
"""Of a line that is cut in the middle."""

_MARKED_PASTE = re.compile(
    r"(?:@long-text:\"[^\"\n]{0,200}\"\s*)?<(long_text|selection)_quote>(.*?)(?:</\1_quote>|\Z)|```\w*(.*?)```",
    re.DOTALL,
)
# Chinese has no spaces, so the words between two paths could pass for a folder's name. A drive's colon ends a
# Windows path, and other paths are shortened only where their folders are in ASCII.
_FOLDERS = re.compile(
    r"(?:[A-Za-z]:)?(?:\\[^\\/\s，。；：,;:\"<>|]{1,40}){2,}(?=\\[\w.])"
    r"|(?<![A-Za-z0-9/])(https?://[a-z0-9.:-]+)?(?:/[A-Za-z0-9_.@%-]{1,40}){2,}(?=/[\w.])"
)
_LAYOUT = re.compile(
    r"(?m)^[ \t]*(?:-+|\d+\.) |[| \t:-]{6,}|[─━═`]+|---"
    r"|[☀-➿\U0001f300-\U0001faff]️?(?<![✅❌])"
)
_JSON_AROUND_ERROR = re.compile(r'(?s)^\s*\{.{0,200}"(?:error|message)": *"|"\s*\}\s*$')
_SENTENCE = re.compile(r"〔[^〕\n]*〕\s*|[^\n].*?(?:[。！？；]+|[.!?](?=\s)|(?=〔)|$)\s*", re.MULTILINE)
_ASKS_OR_COMPLAINS = re.compile(
    r"帮我|给我|请你?|我[要想需希]|需要|为什么|为啥|怎么|咋|[不没][对行能有了]|还是|错|失败|问题|\?"
    r"|\b(?:please|i (?:want|need)|why|how|still|wrong|fix|failed|error)\b"
)
_TELLS_THE_OUTCOME = re.compile(
    r"已|完成|成功|好了|失败|无法|不能|没有|找不到|原因|因为|问题|抱歉|你说得对|错|❌"
    r"|\b(?:done|fixed|created|failed|error|cannot|can't|because|cause|sorry|successfully)\b"
)
_ASKS_TO_CHOOSE = re.compile(r"\?|选|哪|告诉我|\b(?:choose|pick|which|let me know)\b")
_ANNOUNCES_OR_OFFERS = re.compile(
    r"让我|我[来先将]|需要我|要不要|告诉我|告知|随时|如[果需有]|还有什么|^\W*(?:好的?|收到|明白)\W*$"
    r"|^no_reply|^.{0,8}: *$"
    r"|\b(?:let me|i'll|would you like|if you|anything else|feel free)\b"
)


class Sentence(NamedTuple):
    text: str
    """With the space that follows it, if any."""
    worth: int


class Excerpt(NamedTuple):
    exchange: Exchange
    sentences: list[Sentence]
    choices: str
    """What the person picked from a list or in pop-up questions."""
    replies: list[Sentence]
    failed: str
    wrote: str

    @property
    def words(self) -> str:
        """All that was read of the person's turn."""
        return "".join(sentence.text for sentence in self.sentences)

    def said(self, room: int) -> str:
        """Return the person's words in about `room` characters, or twice that for a likely rule or a long brief."""
        is_brief = sum(len(sentence.text) for sentence in self.sentences if sentence.worth) > room
        return (
            _best(self.sentences, room * (2 if is_brief or self.exchange.instructs >= _LIKE_A_RULE else 1))
            + self.choices
        )

    def reply(self, room: int) -> str:
        return _best(self.replies, room)


def excerpt_of(store: Store, exchange: Exchange) -> Excerpt:
    said = messages.by_id(store, [exchange.id])[exchange.id]
    replies = messages.after(store, said, exchange.replies)
    calls = tool_calls.after_messages(store, [exchange.id, *(reply.id for reply in replies)])
    failures = [call for call in calls if call.outcome == "failed"]
    counts = Counter(call.label for call in failures).most_common(_TOOLS_SHOWN)
    failed = " ".join(f"{name}×{count}" for name, count in counts)
    if failures and calls[-1] is failures[-1]:  # The others were got past.
        failed += " " + one_line(_JSON_AROUND_ERROR.sub("", failures[-1].error or ""), _ERROR_SHOWN)
    written = (path for call in calls if call.writes and call.outcome != "failed" for path in call.target.split("\n"))
    files = list(dict.fromkeys(one_line(re.split(r"[\\/]", path)[-1], _NAME_SHOWN) for path in written))
    picks = [_both_ends(_line(call.target), _PICK_SHOWN) for call in calls if call.name == Event.PICKED]
    picked = "".join(tr("〔随后选了：{}〕", " [then picked: {}]").format(pick) for pick in picks[-_PICKS_SHOWN:])
    return Excerpt(
        exchange,
        _persons_sentences(said),
        _option_meant(store, said) + picked,
        _reply_sentences([reply.text for reply in replies]),
        _line(failed),
        _line(" ".join(files[:_FILES_SHOWN])),
    )


def _persons_sentences(said: Message) -> list[Sentence]:
    def labelled(paste: re.Match[str]) -> str:
        shown = _both_ends(_line(paste[2] or paste[3] or ""), _PASTE_SHOWN).replace("〕", ")")
        return tr("〔粘贴：{}〕", "〔pasted: {}〕").format(shown)

    speaker = "" if said.origin == "typed" else f"[{said.speaker}] "
    texts = _sentences(_both_ends(speaker + _MARKED_PASTE.sub(labelled, said.text), _TURN_READ))
    found = []
    for place, text in enumerate(texts):
        is_request = bool(_ASKS_OR_COMPLAINS.search(fold(text))) or instructs(text)
        found.append(Sentence(text, 3 * (place in (0, len(texts) - 1)) + is_request + 2 * looks_ahead(text)))
    return found


def _reply_sentences(replies: list[str]) -> list[Sentence]:
    """Return the sentences of the first reply and the last few, where the work is summed up."""
    read = replies[:1] + replies[1:][-_REPLIES_READ:]
    found: dict[str, Sentence] = {}
    for number, reply in enumerate(read, 1):
        for place, text in enumerate(_sentences(_LAYOUT.sub(" ", as_prose(_both_ends(reply, _REPLY_READ))) + "\n")):
            if _ANNOUNCES_OR_OFFERS.search(folded := fold(text)):
                worth = 0
            else:
                worth = 1 + 2 * bool(_TELLS_THE_OUTCOME.search(folded)) + (place < 2) + (number == len(read))
            found[text] = Sentence(text, worth)
    return list(found.values())


def _option_meant(store: Store, said: Message) -> str:
    """Return a note of the option that a turn such as "2" picks, if the reply before it offered just one such."""
    choice = fold(said.text).strip()
    for reply in messages.before(store, said, 1) if is_bare_choice(choice) else ():
        is_offer = reply.role == "assistant" and _ASKS_TO_CHOOSE.search(fold(reply.text[-_REPLY_READ:]))
        if is_offer and (option := chosen_option(choice, reply.text, fold(reply.text))):
            earlier = reply.text[: reply.text.rfind(option)]
            if not chosen_option(choice, earlier, fold(earlier)):
                return tr("〔指的是：{}〕", " [meaning: {}]").format(
                    one_line(_line(option.replace("**", "")), _PASTE_SHOWN)
                )
    return ""


def _sentences(text: str) -> list[str]:
    """Return the sentences, each on one line and with the folders of its paths and addresses left out."""
    shortened = _FOLDERS.sub(lambda folders: f"{folders[1] or ''}…", text)
    found = [_line(each) + " " * each[-1].isspace() for each in _SENTENCE.findall(shortened) if each.strip()]
    return found or [_line(text)]


def _best(sentences: Sequence[Sentence], room: int) -> str:
    """Return the worthiest sentences that fit, in their own order and with an ellipsis for each gap."""
    if sum(len(sentence.text) for sentence in sentences) <= room:
        return "".join(sentence.text for sentence in sentences).strip()
    chosen, left = dict[int, str](), room
    ranked = sorted(range(len(sentences)), key=lambda place: -sentences[place].worth)
    for rank, place in enumerate(ranked):
        # A long sentence leaves up to half of the room to those after it.
        wanted = sum(len(sentences[later].text) for later in ranked[rank + 1 :])
        text = _both_ends(sentences[place].text, min(left, max(room // 2, left - wanted)))
        chosen[place], left = text, left - len(text) - 1
        if left < _LEAST_ROOM:
            break
    parts = (chosen.get(place, "…" * (place == 0 or place - 1 in chosen)) for place in range(len(sentences)))
    return re.sub(r" ?…+", "…", "".join(parts)).strip()


def _line(text: str) -> str:
    """Return the text on one line, and with nothing that could pass for a tag."""
    return one_line(text, _TURN_READ).replace("<", "‹").replace(">", "›")


def _both_ends(text: str, room: int) -> str:
    head = int(room * _OPENING_SHARE)
    return text if len(text) <= room else f"{text[:head]}…{text[head + 1 - room :]}"

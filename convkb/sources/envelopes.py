"""Taking off what OpenClaw, its chat channels and its plugins put around a person's words."""

import json
import re
from typing import NamedTuple

from convkb.origins import Origin
from convkb.sources import fields
from convkb.sources.records import Sender

_TAGS = ("skill", "relevant-memories", "cognee_memories", "active_memory_plugin")
_STAMP = r"[A-Z][a-z]{2} \d{4}-\d\d-\d\d \d\d:\d\d[^\]\n]{0,30}\]"
_HEADING = r"[^\n]{0,200}(?:\(untrusted metadata\):|\(untrusted, for context\):|⟦openclaw:ctx⟧:?)"
_SYSTEM = r"System(?: \(untrusted\))?:"
_ATTACHED = r"\[media attached(?:[^\[\]\n]|\[[^\]\n]{0,200}\]){0,2000}+\]"
_FEISHU_ID = r"ou_[0-9a-f]{20,40}"

# These start a run of their own, so what the assistant says next answers nobody.
_RUN_OPENINGS = (
    "Read HEARTBEAT.md",
    "[OpenClaw heartbeat poll]",
    "[System Message]",
    "[Inter-session message]",
    "[Queued announce messages while agent was busy]",
    "A scheduled reminder has been triggered",
    "Pre-compaction memory flush",
    "A new session was started",
)
# These report on work that the person asked for, so the exchange goes on after them.
_NOTICE_OPENINGS = (
    "An async command you ran earlier has completed",
    'A background task "',
    "[System] Your previous turn was interrupted",
    "<<<BEGIN_OPENCLAW_INTERNAL_CONTEXT>>>",
    "OpenClaw runtime context (internal):",
)
SUB_AGENT = ("[Subagent Context]", "Write a dream diary entry from these memory fragments")
"""These open a session in which nobody types, and whose replies are for no person."""

_METADATA = re.compile(rf"\s*+(?P<heading>{_HEADING})\s*+```[^\n]*+(?P<json>(?:\n(?!```)[^\n]*+)*+)\n```")
_NOTICE = re.compile(rf"\s*+{_SYSTEM} \[\d{{4}}-[^\]\n]*+\] ?(?P<says>[^\n]*+)(?:\n{_SYSTEM}(?! \[\d{{4}}-)[^\n]*+)*+")
_DIRECT_MESSAGE = re.compile(r"\w+\[[^\]]*\] DM (?:from (?P<id>[^\s:]+):|\| (?P<name>.+?) \((?P<named_id>[^\s()]+)\))")
_RUNS_TO_BLANK_LINE = ("Exec finished", "Gateway restart")
_NEXT_PIECE = re.compile(
    rf"\n(?=(?:{_SYSTEM} \[\d{{4}}-|\[{_STAMP}|{_HEADING}\s*```|\[media attached"
    rf"|{'|'.join(map(re.escape, _RUN_OPENINGS + _NOTICE_OPENINGS))}))"
)
_CHANNEL_HEADING = re.compile(rf"\s*+\[(?:Feishu|DingTalk|Telegram|WhatsApp|Discord|Slack) [^\]\n]{{1,200}}? {_STAMP}")
_NAME = re.compile(r" ?([^\n:]{1,60}):(?:\s|$)")
_PLAIN_PIECE = re.compile(
    rf"\s*+(?:\[{_STAMP}"
    rf"|(?:Process the attached file\(s\)\. )?{_ATTACHED}(?:\nTo send [^\n]*+)?"
    r"|\[message_id: [^\]\n]{0,200}\]"
    r"|\[System: [^\n]*\](?=\n|$)"
    r'|\[Replying to: "[\s\S]{0,2000}?"\]'
    r"|\[QQBot\] to=\S+"
    r"|(?:Untrusted c|C)ontext[^\n]{0,200}:\s*+(?=<active_memory_plugin>)"
    r"|你正在通过 QQ 与用户对话。[\s\S]*?以下是用户输入】)"
)
_RECALL_ENDS = re.compile("user\u200b原\u200b始\u200bquery\u200b：\u200b*")
_LAST_LINE = re.compile(r"\[(?:message_id|System): .*\]")
_QUEUE = "[Queued messages while agent was busy]"
_QUEUED = re.compile(r"^---\r?\nQueued #\d+[^\n]*", re.MULTILINE)
_MEDIA_SECTION = re.compile(r"^\[(?:Audio|Image|Video)(?: \d+/\d+)?\]\n(?=User text:|Transcript:|Description:)", re.M)
_MEDIA_PART = re.compile(r"^(User text|Transcript|Description):\n", re.MULTILINE)
_ATTACHMENT = re.compile(
    rf"<media:\w+>(?: \([^\n]*\))?|{_ATTACHED}$"
    r"|^(?:/|[A-Za-z]:\\)[^\n]{0,200}[\\/]media[\\/]inbound[\\/][^\s\\/]+\.[A-Za-z0-9]{1,5}$"
    r'|^\{"(?:image|file)_key":[^\n]*\}$'
    r"|^\[reacted with \w+ to message \w+\]$"
    r'|<file name="[^"\n]*" mime="[^"\n]*">[\s\S]*?(?:</file>|\Z)',
    re.MULTILINE,
)
_MENTION = re.compile(r'<at user_id="[^"\n]*">([^<\n]*)</at>')
_GROUP_CHAT = re.compile(r'"is_group_chat": ?true|"chat_type": ?"group"|"group_subject"')
_LOCAL_CLIENT = re.compile(r"openclaw-[\w-]+|gateway-client|webchat(?:-ui)?|cli|system")


class Unwrapped(NamedTuple):
    words: str
    origin: Origin
    sender: Sender


def unwrapped(text: str, own_tags: tuple[str, ...]) -> Unwrapped:
    """Return the words, and who sent them. A machine's prompt keeps only its first line, and a notice nothing."""
    envelope = _Envelope(_TAGS + own_tags)
    words = envelope.opened(text)
    if words.startswith(_QUEUE):
        queued = map(envelope.opened, _QUEUED.split(words[len(_QUEUE) :]))
        words = "\n".join(part for part in queued if part and not part.startswith(_RUN_OPENINGS + _NOTICE_OPENINGS))
    if words.startswith("[cron:"):
        return Unwrapped(words, Origin.SCHEDULED, Sender())
    if words.startswith(_RUN_OPENINGS):
        return Unwrapped(words.partition("\n")[0], Origin.MACHINE, Sender())
    if not words or words.startswith((*_NOTICE_OPENINGS, *SUB_AGENT)):
        return Unwrapped(words if words.startswith(SUB_AGENT) else "", Origin.NOTICE, Sender())
    return Unwrapped(words, Origin.GROUP if envelope.in_group else Origin.TYPED, envelope.sender)


def after_headless_notice(text: str) -> str:
    """Return what follows the rest of a notice. Format 1 cut only a notice's first line, and stored the others."""
    piece = None if text.startswith((_QUEUE, *_RUN_OPENINGS)) else _NEXT_PIECE.search(text)
    return text[piece.end() :] if piece and not _RECALL_ENDS.search(text) else text


class _Envelope:
    """Cuts the pieces around a person's words, and collects what they say of the sender."""

    def __init__(self, tags: tuple[str, ...]) -> None:
        self._tags, self._id, self._name = tags, "", ""
        self.in_group = False

    @property
    def sender(self) -> Sender:
        if _LOCAL_CLIENT.fullmatch(self._id or self._name):
            return Sender()  # only the owner can use the gateway's own clients
        return Sender(self._id or self._name, "" if self._name == self._id else self._name)

    def opened(self, text: str) -> str:
        recall = _RECALL_ENDS.search(text.partition(_QUEUE)[0])
        words = self._without_ends(text[recall.end() :] if recall else text)
        if _MEDIA_SECTION.match(words) or words.startswith("User text:\n"):
            _, *parts = _MEDIA_PART.split(_MEDIA_SECTION.sub("", words))
            spoken = (part for label, part in zip(parts[::2], parts[1::2], strict=True) if label != "Description")
            words = "\n".join(filter(None, (_without_attachments(self._without_ends(part)) for part in spoken)))
        return words if words.startswith(_QUEUE) else _without_attachments(words)

    def _without_ends(self, text: str) -> str:
        start, plainly_spaced = 0, text.replace("\xa0", " ")
        while (end := self._after_piece(plainly_spaced, start)) > start:
            start = end
        lines = text[start:].strip().split("\n")
        while lines and (not lines[-1].strip() or _LAST_LINE.fullmatch(lines[-1].strip())):
            lines.pop()
        return "\n".join(lines).strip()

    def _after_piece(self, text: str, start: int) -> int:
        if (end := fields.after_wrappers(text, self._tags, start)) > start:
            return end
        if notice := _NOTICE.match(text, start):
            return self._after_notice(text, notice)
        if metadata := _METADATA.match(text, start):
            self._read_metadata(metadata["heading"], metadata["json"])
            return metadata.end()
        if heading := _CHANNEL_HEADING.match(text, start):
            name = _NAME.match(text, heading.end()) if "[Feishu " in heading[0] else None
            return (name or heading).end()
        if piece := _PLAIN_PIECE.match(text, start):
            return piece.end()
        # Any other "name: " is the person's own.
        label = _NAME.match(text, len(text) - len(text[start:].lstrip()))
        if label and re.fullmatch(_FEISHU_ID, label[1]):
            self._id = self._id or label[1]
        return label.end() if label and label[1] in (self._id, self._name) else start

    def _after_notice(self, text: str, notice: re.Match[str]) -> int:
        says, end = notice["says"], notice.end()
        if direct := _DIRECT_MESSAGE.match(says):
            self._id, self._name = direct["id"] or direct["named_id"], direct["name"] or ""
            return end
        if text.startswith("\n\n", end) or says.startswith("Exec completed"):
            return end
        # Its further lines have no prefix, and may hold blank ones.
        if piece := _NEXT_PIECE.search(text, end):
            return piece.start()
        return (text + "\n\n").find("\n\n", end) if says.startswith(_RUNS_TO_BLANK_LINE) else end

    def _read_metadata(self, heading: str, written: str) -> None:
        self.in_group |= bool(_GROUP_CHAT.search(written))
        try:
            facts = fields.object_of(json.loads(written))
        except (ValueError, RecursionError):
            return
        if heading.startswith("Sender"):
            self._id = fields.id_of(facts.get("id")) or self._id
            self._name = fields.text_of(facts.get("name")) or self._name
        elif heading.startswith("Conversation"):
            sender = fields.id_of(facts.get("sender"))
            self._id = fields.id_of(facts.get("sender_id")) or sender or self._id
            self._name = sender or self._name


def _without_attachments(words: str) -> str:
    return _MENTION.sub(r"@\1", _ATTACHMENT.sub("", words)).strip()

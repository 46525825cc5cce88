"""The part that all readers share: keys, times, and state that survives between appends."""

import re
from collections import Counter
from collections.abc import Iterable
from itertools import islice
from pathlib import Path
from typing import Any, ClassVar

from convkb.origins import Event, Origin
from convkb.sources.fields import id_of, joined_text, moment_of, object_of, objects_of, parsed, text_of
from convkb.sources.projects import repository_of
from convkb.sources.records import Batch, Call, CatalogEntry, Json, Outcome, Said, Sender, Title, TitleRank
from convkb.text.keys import CALL, MESSAGE, make_key

_SURROGATE = re.compile("[\ud800-\udfff]")
_REMEMBERED, _RESENDS = 64, 20
_NOBODY = Sender()
_WORD_FIELDS = frozenset(("role", "speaker", "content", "text", "message", "body", "words", "prompt"))
_LONGEST_FIELD, _LONGEST_PATH, _LONGEST_NAME, _LONGEST_TYPE = 2000, 1000, 100, 60
_RANDOM_LENGTH, _RANDOM_VARIETY = 20, 10
_LONGEST_QUESTION = 250
"""A call's target is cut short, and the option that follows the question must survive that."""


class Reader:
    """Turns the records of one file into a `Batch`. A subclass implements `read`.

    Whatever a later line depends on belongs in `state`, which is stored with the cursor as JSON.
    """

    family: ClassVar[str]
    """Apps that copy records to each other share a family, and so their keys."""
    bookkeeping: ClassVar[tuple[str, ...]] = ()
    """The types of record that never hold words."""

    def __init__(self, source: str, path: Path, state: Json, wrapper_tags: tuple[str, ...], modified_at: str) -> None:
        self.source, self.path, self.state, self.wrapper_tags = source, path, state, wrapper_tags
        self.modified_at = modified_at
        self.line = 0
        self.messages: dict[str, Said] = {}
        self.retracted: list[str] = []
        self.notices: list[str] = []
        self.rewound: dict[str, int] = {}
        self.calls: list[Call] = []
        self.outcomes: list[Outcome] = []
        self.title: Title | None = None
        self.unknown: Counter[str] = Counter()
        self.passed_over: list[int] = []
        self.timestamp: Any = None
        self._opens_file = not state.get("understood")
        self._undated: list[str] = []
        self.questions: dict[str, Any] = {}
        """The arguments of the pop-up questions in this stretch, by call."""
        state.setdefault("session", self.session_in_name())

    def read(self, record: Json) -> None:
        raise NotImplementedError

    @staticmethod
    def recognises(record: Json) -> bool:
        """Return whether only this app writes such a record."""
        raise NotImplementedError

    @staticmethod
    def read_catalog(path: Path) -> list[CatalogEntry]:
        return []

    @staticmethod
    def mended(stored: Said, opening: str) -> Said:
        """Return what an earlier reader stored as it would be read today. `opening` is its session's first prompt."""
        return stored

    @staticmethod
    def agent_of(path: str) -> str | None:
        """Return the name of the agent that a transcript or a working directory belongs to."""
        return None

    def session_in_name(self) -> str:
        return self.path.name.partition(".jsonl")[0]

    def feed(self, record: Json, line: int) -> None:
        self.line, self.timestamp = line, self.timestamp_of(record)
        if not self.state.get("sub_agent"):
            self.read(record)

    def timestamp_of(self, record: Json) -> Any:
        return record.get("timestamp")

    def batch(self) -> Batch:
        state = self.state
        if state.get("sub_agent"):
            return Batch(self.source, valid(state["session"]), retracted=self.retracted)
        return Batch(
            self.source,
            valid(state["session"]),
            state.get("cwd"),
            state.get("parent"),
            self.title,
            state.get("rewritten_ids", False),
            list(self.messages.values()),
            self.retracted,
            self.calls,
            self.outcomes,
            self._opens_file,
            self.agent_of(valid(str(self.path))),
            tuple(self.rewound.items()),
            tuple(self.notices),
        )

    def key(self, role: str, record_id: Any, is_copied_by_forks: bool = False) -> str:
        """Return a message's key, made from the app's id. A short id is joined by the message's time.

        A message with no id is known by its time and role, and by its place among those that share them.
        """
        identifier = id_of(record_id)
        if is_unique(identifier):
            return make_key(MESSAGE, self.family, role, identifier)
        moment = moment_of(self.timestamp)
        if identifier:
            return make_key(MESSAGE, self.family, role, identifier, moment or self.state["session"])
        table, equals = "places" if moment else "untimed", f"{moment} {role}"
        place = self.state.get(table, {}).get(equals, 0) + 1
        self.remember(table, equals, place)
        session = "" if is_copied_by_forks and moment else self.state["session"]
        return make_key(MESSAGE, self.family, session, moment, role, place)

    def say(self, key: str, role: str, text: str, origin: Origin = Origin.TYPED, sender: Sender = _NOBODY) -> None:
        """Add a message. With no text it is noted as the app's own notice instead."""
        self.state["understood"] = True
        text = text.strip()
        if not text:
            # Not while appending: a notice can share its id with the reply that came before it.
            if self._opens_file:
                self.notices.append(key)
            return
        moment = moment_of(self.timestamp)
        if moment and self._undated:
            self._date_opening(moment)
        elif not moment and (self._undated or "time" not in self.state):
            self._undated.append(key)
        sent_at = self.state["time"] = moment or self.state.get("time") or self.modified_at
        sender = Sender(*(valid(part[:_LONGEST_NAME]) for part in sender)) if sender.id else _NOBODY
        self.messages[key] = Said(key, role, origin, sent_at, self.line, valid(text), (), moment is None, sender)
        self.state["last"] = key

    def extend_branch(self, key: str, anchor: str = "") -> None:
        """Note a turn that was just said, so that `rewind` can find it by `anchor` or by counting back."""
        resends = self.state.pop("resends", [])
        if resends and key in self.messages:
            self.messages[key] = self.messages[key]._replace(resends=tuple(resends))
        branch = self.state.setdefault("branch", [])
        if not branch or branch[-1][1] != key:
            branch.append([anchor, key, *resends[:_RESENDS]])
            del branch[:-_REMEMBERED]

    def join_last_turn(self, key: str) -> None:
        """Count an answer with the turn that it was given in, so that a rewind takes back both."""
        if key in self.messages and self.state.get("branch"):
            self.state["branch"][-1].append(key)

    def turns_back_to(self, anchor: str) -> int:
        """Return how many turns a rewind to `anchor` takes back, or 0 if it is not on the branch."""
        branch = self.state.get("branch", [])
        return next((count for count, turn in enumerate(reversed(branch), 1) if anchor and turn[0] == anchor), 0)

    def rewind(self, turns: int) -> None:
        """Take back the last `turns` turns. The next one counts as sent in place of the first of them."""
        branch = self.state.get("branch", [])
        if turns > 0 and branch:
            self.rewound |= {key: self.line for _, *keys in branch[-turns:] for key in keys}
            self.state["resends"] = branch[-turns:][0][1:]
            del branch[-turns:]

    def call(self, call_id: Any, name: Any, *targets: str) -> None:
        """Add a tool call. One on several files is a call for each, so that no path is cut short."""
        called_at, identifier = self._now(), id_of(call_id)
        if is_unique(identifier):
            key = make_key(CALL, self.family, identifier)
        else:
            # Some models number their calls anew in every turn (call_0).
            key = make_key(CALL, self.family, identifier, self.state.get("last") or self.state["session"], called_at)
            self.remember("open_calls", identifier, key)
        if len(targets) > 1:
            self.remember("files", key, len(targets))
        for part, target in zip(_parts_of(key, len(targets)), targets or [""], strict=True):
            self.calls.append(Call(part, self.state.get("last"), called_at, _short(text_of(name)), _short(target)))

    def outcome(self, call_id: Any, error: str | None) -> None:
        if error is not None:
            error = _short(error.strip())
        identifier = id_of(call_id)
        key = self.state.get("open_calls", {}).get(identifier) or make_key(CALL, self.family, identifier)
        self.outcomes += (Outcome(part, error) for part in _parts_of(key, self.state.get("files", {}).get(key, 1)))

    def answered(self, key: str, answers: Iterable[tuple[Json, str]]) -> str:
        """Keep each picked option with its question, and return what was typed. A pick is the assistant's wording."""
        typed = []
        for number, (question, answer) in enumerate(answers):
            labels = (re.escape(text_of(option.get("label"))) for option in objects_of(question.get("options")))
            picks = re.match(f"(?:(?:{'|'.join(sorted(filter(None, labels), key=len)[::-1])})(?:, |$))*", answer)
            picked = picks[0] if picks else ""
            typed.append(answer[len(picked) :].strip())
            if answer:
                self.pick(key, number, question, picked.removesuffix(", "))
        return "\n".join(filter(None, typed))

    def pick(self, key: str, number: int, question: Json, option: str) -> None:
        """Add the answer to one pop-up question. With no option, the person typed the turn that follows."""
        asked = " ".join(text_of(question.get("question")).split())
        if len(asked) > _LONGEST_QUESTION:  # The cut is never inside a Latin word, which may be a secret.
            asked = re.sub(r"[!-~]*$", "", asked[:_LONGEST_QUESTION], count=1)
        self._add_event(Event.PICKED, f"{key} {number}", f"{asked} → {option or '…'}")

    def questions_of(self, call_id: Any) -> list[Json]:
        """Return what a call asked. The state is never masked or forgotten, so an earlier one is read from the file."""
        identifier = id_of(call_id)
        if identifier and identifier not in self.questions:
            with open(self.path, encoding="utf-8-sig", errors="replace", newline="\n") as file:
                for record in (object_of(parsed(line)) for line in islice(file, self.line) if identifier in line):
                    if arguments := (object_of(record.get("payload")) or record).get("arguments"):
                        self.questions[identifier] = arguments
        return objects_of(parsed(object_of(parsed(self.questions.get(identifier))).get("questions")))

    def model_failed(self, key: str, notice: str) -> None:
        """Add a quota or server error, which `key` names, to the exchange that it ended."""
        self._add_event(Event.NO_REPLY, key, "", _short(notice.strip()))

    def start_run(self, key: str, prompt: str, automation: str, name: str, schedule: str = "") -> None:
        """Add a scheduled prompt with its automation. A session that opens with it takes the automation's name."""
        if "last" not in self.state:
            self.set_title(name, TitleRank.CUSTOM)
        self.say(key, "user", prompt.strip() or name, Origin.SCHEDULED)
        if name:
            lines = (" ".join(part.split()) for part in (automation or name, name, schedule))
            self._add_event(Event.RUN, key, "\n".join(lines))

    def _add_event(self, event: Event, place: str, target: str, error: str | None = None) -> None:
        key = make_key(CALL, self.family, event.value, place)
        self.calls.append(Call(key, self.state.get("last"), self._now(), event.value, _short(target)))
        self.outcomes.append(Outcome(key, error))

    def _now(self) -> str:
        return moment_of(self.timestamp) or self.state.get("time") or self.modified_at

    def remember(self, table: str, name: str, value: Any) -> None:
        """Keep the latest few values in the state, which must not grow with the file."""
        recent = self.state.setdefault(table, {})
        recent.pop(name, None)
        recent[name] = value
        if len(recent) > _REMEMBERED:
            del recent[next(iter(recent))]

    def set_title(self, text: Any, rank: int) -> None:
        title = title_of(text, rank)
        if title and (self.title is None or rank >= self.title.rank):
            self.title = title

    def set_cwd(self, cwd: Any) -> None:
        if "cwd" not in self.state and cwd and isinstance(cwd, str):
            self.state["cwd"] = repository_of(valid(cwd[:_LONGEST_PATH]))

    def set_parent(self, session: Any) -> None:
        if session and isinstance(session, str):
            self.state["parent"] = valid(session)

    @property
    def is_lost(self) -> bool:
        """Return whether no message was understood, although some record may have held one."""
        return "doubted" in self.state and not (self.state.get("understood") or self.state.get("sub_agent"))

    def not_understood(self, kind: Any, may_hold_words: bool = True) -> None:
        if may_hold_words:
            self.state["doubted"] = True
        self.unknown[valid(text_of(kind)[:_LONGEST_TYPE]) or "?"] += 1

    def unknown_speaker(self, role: Any, content: Any) -> None:
        """Count a message of an unknown role. If it has words, its line is reported too."""
        self.not_understood(f"message/{text_of(role)}")
        if joined_text(content).strip():
            self.passed_over.append(self.line)

    def unknown_type(self, record: Json) -> None:
        if record.get("type") in self.bookkeeping:
            return
        # New kinds of metadata appear with every release. Such a record has a type, and is flat.
        is_flat = not any(isinstance(value, dict | list) for value in record.values())
        self.not_understood(record.get("type"), not (is_flat and "type" in record and _WORD_FIELDS.isdisjoint(record)))
        message = object_of(record.get("message") or record.get("payload")) or record
        if message.get("role") in ("user", "assistant") and joined_text(message.get("content")).strip():
            self.passed_over.append(self.line)

    def _date_opening(self, moment: str) -> None:
        """Give the first known time to the undated messages before it, in place of the file's last change."""
        for key in self.messages.keys() & self._undated:
            self.messages[key] = self.messages[key]._replace(sent_at=moment)
        self._undated = []


def is_unique(identifier: str) -> bool:
    """Return whether an id is long and varied enough to be random, as a UUID is and `message-000042` is not."""
    return len(identifier) >= _RANDOM_LENGTH and len(set(identifier)) >= _RANDOM_VARIETY


def valid(text: str) -> str:
    """Return the text without unpaired surrogates, which SQLite refuses."""
    try:
        text.encode()
    except UnicodeEncodeError:
        return _SURROGATE.sub("\ufffd", text)
    return text


def title_of(text: Any, rank: int) -> Title | None:
    cleaned = _short(text_of(text).strip())
    return Title(cleaned, int(rank)) if cleaned else None


def _parts_of(key: str, count: int) -> list[str]:
    return [key, *(make_key(CALL, key, number) for number in range(1, count))]


def _short(text: str) -> str:
    # Ingest cuts it shorter after masking, so that half a secret is not left unrecognised.
    return valid(text[:_LONGEST_FIELD])

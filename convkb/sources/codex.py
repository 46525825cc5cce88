"""Codex CLI rollouts.

Most messages are written twice, as a `response_item` and as an event. Each role has a preferred form; the other is
kept provisionally until the preferred one shows up in the file. A message is keyed by its turn and its place in it,
so twins share a key, and so do a parent's turns and their replay in a fork.
"""

import re
from pathlib import Path
from typing import Any

from convkb.origins import Origin
from convkb.sources import fields
from convkb.sources.fields import object_of, text_of
from convkb.sources.reader import Reader, is_unique, title_of, valid
from convkb.sources.records import CatalogEntry, Json, Said, TitleRank
from convkb.text.keys import MESSAGE, make_key

_INJECTED = (
    "# AGENTS.md instructions",
    "<environment_context>",
    "<user_instructions>",
    "<turn_aborted>",
    "<recommended_plugins>",
    "<skill>",
    "<user_shell_command>",
    "<hook_prompt",
    "<subagent_notification>",
)
_OTHER_ITEMS = ("reasoning", "web_search_call", "local_shell_call", "ghost_snapshot", "compaction")
_APPROVED_PLAN = "PLEASE IMPLEMENT THIS PLAN:"
_ASKS_THE_PERSON, _TYPED_ANSWER = "request_user_input", "user_note:"
_AUTOMATION = re.compile(r"Automation: (?P<name>.*)\nAutomation ID: (?P<id>.*)(?:\n(?:Automation memory|Last run):.*)*")
# The app draws these as a citation or a button.
_MARKUP = re.compile(
    r"<oai-mem-citation>.*?</oai-mem-citation>|^::[a-z][a-z-]+\{[^\n]*\}[ \t]*$\n?", re.DOTALL | re.MULTILINE
)
_IDE_CONTEXT = ("# Context from my IDE setup:", "# Files mentioned by the user:")
_REQUEST = re.compile(r"^## My request(?: for Codex)?:", re.MULTILINE)
_FILE_NAME = re.compile(r"rollout-[\dT-]{19}-(?P<session>[^_.]+)(?:_(?P<segment>[^.]+))?")
_PATCHED_FILE = re.compile(r"^\*\*\* (?:Add|Update) File: (.+)$", re.MULTILINE)
_EXIT_CODE = re.compile(r"(?:Exit code:|exited with code) (-?\d{1,9})")
_EXIT_CODE_REACH = 300


class CodexReader(Reader):
    family = "codex"
    bookkeeping = ("compacted", "world_state", "reasoning")

    @staticmethod
    def recognises(record: Json) -> bool:
        return record.get("type") in ("session_meta", "response_item", "event_msg") and "payload" in record

    @staticmethod
    def read_catalog(path: Path) -> list[CatalogEntry]:
        rows = (object_of(fields.parsed(line)) for line in path.read_text("utf-8-sig", "replace").split("\n"))
        return [
            CatalogEntry(valid(text_of(row.get("id"))), title_of(row.get("thread_name"), TitleRank.CUSTOM))
            for row in rows
        ]

    @staticmethod
    def mended(stored: Said, opening: str) -> Said:
        if stored.role == "user" and (run := _AUTOMATION.match(stored.text)):
            return stored._replace(origin=Origin.SCHEDULED, text=stored.text[run.end() :].strip() or run["name"])
        is_plan = stored.role == "user" and stored.text.startswith(_APPROVED_PLAN)
        return stored._replace(origin=Origin.NOTICE) if is_plan else stored

    def session_in_name(self) -> str:
        name = _FILE_NAME.match(self.path.name)
        self.state["segment"] = name and name["segment"]
        return name["session"] if name else super().session_in_name()

    def read(self, record: Json) -> None:
        kind, payload = record.get("type"), object_of(record.get("payload"))
        if kind == "session_meta":
            self._describe(payload)
        elif kind == "turn_context":
            self.set_cwd(payload.get("cwd"))
            self._start_turn(payload.get("turn_id"), is_announced=False)
        elif kind == "response_item":
            self._response_item(payload)
        elif kind == "event_msg":
            self._event(payload)
        elif kind == "message":  # the oldest rollouts have no envelope
            self._response_item(record)
        else:
            self.unknown_type(record)

    def _describe(self, meta: Json) -> None:
        if self.state.get("described"):
            return  # a fork replays its parent's
        self.state["described"] = True
        if text_of(meta.get("id")) and not self.state["segment"]:
            self.state["session"] = meta["id"]
        self.set_cwd(meta.get("cwd"))
        self.set_parent(meta.get("forked_from_id"))
        if "subagent" in object_of(meta.get("source")) or meta.get("thread_source") in ("subagent", "guardian_review"):
            self.state["sub_agent"] = True

    def _start_turn(self, turn_id: Any, is_announced: bool) -> None:
        turn, state = text_of(turn_id), self.state
        if not turn or turn == state.get("turn_id"):
            return
        # A segment can open in the middle of a turn whose first places are taken in the file before.
        continues = state["segment"] and "turn_id" not in state and not is_announced
        state["turn_id"], state["turn_ended"] = turn, False
        state["turn"] = (f"{turn} {state['segment']}" if continues else turn) if is_unique(turn) else None

    def _response_item(self, item: Json) -> None:
        kind, role = item.get("type"), item.get("role")
        if kind == "message" and role in ("user", "assistant"):
            blocks = fields.text_blocks(item.get("content"))
            if not (blocks or fields.is_known_content(item.get("content"), ("input_image",))):
                self.not_understood("response_item/content")
            elif role == "user":
                own = (block for block in blocks if not block.lstrip().startswith(_INJECTED))
                self._message("user", "\n".join(own), is_preferred=False)
            else:
                self._message("assistant", "\n".join(blocks), is_preferred=True)
        elif kind in ("function_call", "custom_tool_call"):
            arguments = fields.parsed(item.get("arguments") or item.get("input"))
            patched = _PATCHED_FILE.findall(text_of(arguments) or text_of(object_of(arguments).get("input")))
            self.call(item.get("call_id"), item.get("name"), *(patched or fields.targets_of(arguments)))
            if item.get("name") == _ASKS_THE_PERSON:
                self.remember("questions", text_of(item.get("call_id")), True)
                self.questions[text_of(item.get("call_id"))] = arguments
        elif kind in ("function_call_output", "custom_tool_call_output"):
            self.outcome(item.get("call_id"), _failure(item.get("output")))
            if text_of(item.get("call_id")) in self.state.get("questions", ()):
                self._answers(item["call_id"], item.get("output"))
        elif kind == "message":
            if role not in ("developer", "system"):
                self.unknown_speaker(role, item.get("content"))
        elif kind not in _OTHER_ITEMS:
            self.not_understood(f"response_item/{text_of(kind)}")

    def _event(self, event: Json) -> None:
        kind, item = event.get("type"), object_of(event.get("item"))
        failure = object_of(event.get("error")) if kind == "task_complete" else event if kind == "error" else {}
        if failure:
            self.model_failed(self.state.get("turn") or self.key("error", None), text_of(failure.get("message")))
        if kind == "task_started":
            self._start_turn(event.get("turn_id"), is_announced=True)
        elif kind in ("task_complete", "turn_aborted"):
            self.state["turn_ended"] = True
        elif kind == "thread_rolled_back" and type(event.get("num_turns")) is int:
            self.rewind(event["num_turns"])
        elif kind == "user_message":
            self._message("user", text_of(event.get("message")), is_preferred=True)
        elif kind == "agent_message":
            self._message("assistant", text_of(event.get("message")), is_preferred=False)
        elif kind == "item_completed" and item.get("type") == "UserMessage":
            self._message("user", fields.joined_text(item.get("content")), is_preferred=True)
        elif kind == "item_completed" and item.get("type") == "AgentMessage":
            self._message("assistant", fields.joined_text(item.get("content")), is_preferred=False)
        elif kind == "item_completed" and item.get("type") == "CommandExecution" and item.get("exit_code"):
            self.outcome(item.get("id"), text_of(item.get("aggregated_output")) or text_of(item.get("stderr")))

    def _message(self, role: str, text: str, is_preferred: bool) -> None:
        text = self._own_words(text) if role == "user" else _MARKUP.sub("", text).strip()
        provisional = self.state.setdefault("provisional", {}).setdefault(role, [])
        if not text or (provisional is None and not is_preferred):
            return
        if is_preferred and provisional is not None:
            self.retracted += provisional
            for key in provisional:
                self.messages.pop(key, None)
            self.state["provisional"][role] = None
            self.state["branch"] = [turn for turn in self.state.get("branch", []) if turn[1] not in provisional]
        key = self._key_in_turn(role, is_preferred)
        if not is_preferred:
            provisional.append(key)
        if role == "assistant":
            self.say(key, role, text)
            return
        if run := _AUTOMATION.match(text):
            self.start_run(key, text[run.end() :], run["id"], run["name"])
        else:
            origin = Origin.SCHEDULED if text.startswith("<heartbeat>") else Origin.TYPED
            self.say(key, role, "" if text.startswith(_APPROVED_PLAN) else text, origin)
        self.extend_branch(key)

    def _answers(self, call_id: str, output: Any) -> None:
        """Keep the picked options with their questions, and the notes that were typed as one turn."""
        key, notes = self.key("user", call_id), list[str]()
        questions = {text_of(question.get("id")): question for question in self.questions_of(call_id)}
        for number, (name, given) in enumerate(object_of(object_of(fields.parsed(output)).get("answers")).items()):
            answers = fields.text_blocks(object_of(given).get("answers"))
            notes += (each.removeprefix(_TYPED_ANSWER).strip() for each in answers if each.startswith(_TYPED_ANSWER))
            if answers and name in questions:
                picked = (each for each in answers if not each.startswith((_TYPED_ANSWER, "None of the above")))
                self.pick(key, number, questions[name], ", ".join(picked))
        if notes:
            self.say(key, "user", "\n".join(notes))
            self.join_last_turn(key)

    def _key_in_turn(self, role: str, is_preferred: bool) -> str:
        turn = self.state.get("turn")
        if not turn or (role == "user" and self.state["turn_ended"]):
            return self.key(role, None)
        counter = f"{turn} {role} {is_preferred}"
        place = self.state.get("turn_places", {}).get(counter, 0) + 1
        self.remember("turn_places", counter, place)
        return make_key(MESSAGE, self.family, turn, role, place)

    def _own_words(self, text: str) -> str:
        text = fields.without_wrappers(fields.without_blocks(text, "in-app-browser-context"), self.wrapper_tags)
        if text.startswith(_IDE_CONTEXT):
            request = _REQUEST.search(text)
            return text[request.end() :].strip() if request else ""
        return text


def _failure(output: Any) -> str | None:
    text = fields.joined_text(output)
    if text.startswith("{") and '"exit_code"' in text[-_EXIT_CODE_REACH:] + text[:_EXIT_CODE_REACH]:
        wrapped = object_of(fields.parsed(text))
        return text_of(wrapped.get("output")) if object_of(wrapped.get("metadata")).get("exit_code") else None
    code = _EXIT_CODE.search(text, 0, _EXIT_CODE_REACH)
    has_failed = int(code[1]) if code else fields.reads_as_error(text)
    return (text.partition("Output:\n")[2] or text) if has_failed else None

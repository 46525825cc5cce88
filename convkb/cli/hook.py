"""Running as a hook. Whatever goes wrong, and however long it would take, the host sees silence and status 0."""

import json
import os
import sys
import threading
from contextlib import suppress
from contextvars import copy_context
from typing import Any

import click

from convkb.cli.base import Command
from convkb.config.environment import Environment
from convkb.hosts.descriptions import IN_REVIEW

_PATIENCE_SECONDS = 3
_LARGEST_EVENT, _CHUNK = 1 << 25, 1 << 16


class HookCommand(Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        is_hook = "--hook" in args
        try:
            return super().parse_args(ctx, args)
        except click.UsageError:
            if is_hook:
                ctx.exit(0)  # a host takes status 2 as an order to block the person's prompt
            raise


def run_hook(env: object, depth: str) -> None:
    """Answer one event of the host. `env` is an error when the settings are broken."""
    said: list[str] = []

    def work() -> None:
        with suppress(Exception):
            event = _event()
            if isinstance(env, Environment) and isinstance(event, dict) and not env.variables.get(IN_REVIEW):
                said.append(_answer(env, event, depth))

    # A daemon thread, so that neither an input that never ends nor a slow disk can hold the host up.
    worker = threading.Thread(target=copy_context().run, args=(work,), daemon=True)
    worker.start()
    worker.join(_PATIENCE_SECONDS)
    if said and said[0]:
        try:
            click.echo(said[0])
        except OSError:  # the host has hung up; Python would try again as it exits, and fail
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _answer(env: Environment, event: dict[str, Any], depth: str) -> str:
    """Return the hosts' JSON, in ASCII so that no code page can spoil it. Only what is already stored is read."""
    # Imported here, where a failure is silent and the time is limited.
    from convkb.assistant.context_pack import context_pack, reminder
    from convkb.store.connection import ReadOnlyStore

    name, prompt, text = event.get("hook_event_name"), event.get("prompt"), ""
    with ReadOnlyStore(env.home) as store:
        if name == "SessionStart":
            text = context_pack(store, env, depth).text
        elif name == "UserPromptSubmit" and isinstance(prompt, str):
            text = reminder(store, env, _last_query(prompt), event.get("session_id")).text
    return json.dumps({"hookSpecificOutput": {"hookEventName": name, "additionalContext": text}}) if text else ""


def _last_query(prompt: str) -> str:
    """Return what was just typed. WorkBuddy can send every turn of the session, each behind a long wrapper."""
    from convkb.sources.fields import without_blocks

    # The wrappers go first, since they mention and quote the query's tag.
    before, closing, after = without_blocks(prompt, "system-reminder").rpartition("</user_query>")
    is_bare = not closing or (after.strip() and not after.lstrip().startswith("<"))
    return (after if is_bare else before.rpartition("<user_query>")[2]).strip()


def _event() -> Any:
    """Read until the JSON is whole: a host need not close the pipe."""
    data = bytearray()
    while len(data) < _LARGEST_EVENT and (more := _read()):
        data += more
        if more.rstrip().endswith(b"}"):
            with suppress(ValueError):
                return json.loads(data)
    return None


def _read() -> bytes:
    try:
        descriptor = sys.stdin.fileno()
    except OSError:  # a stream in memory
        return sys.stdin.buffer.read(_CHUNK)
    # Unbuffered: Python aborts at exit if a thread still waits inside the buffer.
    return b"" if os.isatty(descriptor) else os.read(descriptor, _CHUNK)

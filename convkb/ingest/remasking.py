"""Masking what is already stored: after an upgrade or a merge, or when a later turn shows a value to be a secret."""

import json
import mmap
import os
import sqlite3
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from convkb.config.environment import Environment
from convkb.errors import ConvkbError
from convkb.ingest.progress import Progress
from convkb.language import tr
from convkb.store import copies, derived, masking, outside, pages, state
from convkb.store.connection import Store
from convkb.store.masking import Row
from convkb.text.secrets.conversation import Conversation

_UNTOLD, _UNMASKED_BACKUPS = "masked untold", "unmasked backups"
_MOST_TRACES, _TRACE_MARGIN, _SHORTEST_TRACE = 200, 12, 8


def catch_up(store: Store, env: Environment, progress: Progress) -> None:
    if owed := masking.owed(store):
        with store.transaction():
            remasker = Remasker(store)
            for done, session_id in enumerate(owed, 1):
                remasker.mask_session(session_id)
                progress.step(tr("遮盖密码和密钥", "Masking secrets"), done, len(owed))
            remasker.finish(env)


def tell(store: Store, progress: Progress) -> None:
    if count := state.get(store, _UNTOLD):
        news = tr(
            f"在已存的 {count} 条记录里发现了密码或密钥，已经遮住。",
            f"Passwords or keys were found in {count} stored records, and are now masked.",
        )
        progress.warn("\n".join(filter(None, [news, backups_notice(store)])))
        with store.transaction():
            state.clear(store, _UNTOLD)


def backups_notice(store: Store) -> str | None:
    """Return a notice that names the backups which still hold what has since been masked, if any exist."""
    if not (paths := _unmasked_backups(store)):
        return None
    advice = tr(
        "这些备份里还有没遮住的密码或密钥。请先运行 convkb backup 做一份新的，再删掉它们：",
        "These backups still hold passwords or keys unmasked. Run convkb backup for a new one, then delete them:",
    )
    return "\n  ".join([advice, *paths])


def note_unmasked(store: Store, backups: Iterable[Path]) -> None:
    state.extend(store, _UNMASKED_BACKUPS, backups)


class Remasker:
    """Masks stored rows. It lives inside one transaction of the caller's, which must end with `finish`."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._secrets: dict[str, None] = {}
        self._traces: dict[str, None] = {}
        """Pieces of the old text, by which a backup that has it is known."""
        self._masked: dict[str, str] = {}
        """What each changed text has become."""
        self._has_looked = False
        self._changed = 0

    def hide(self, session: str, secrets: list[str]) -> None:
        if session_id := masking.session_id(self._store, session):
            self.mask_session(session_id, secrets)

    def mask_session(self, session_id: int, secrets: Iterable[str] = ()) -> None:
        self._has_looked = True
        conversation = Conversation(secrets)
        self._mask(conversation, masking.of_session(self._store, session_id))
        self._secrets |= conversation.secrets

    def finish(self, env: Environment) -> None:
        store = self._store
        if self._has_looked:
            self._mask(Conversation(self._secrets), masking.own_rows(store))
            self._mask_own_copies(env)
        masking.settle(store)
        if not self._changed:
            return
        derived.drop(store)
        state.put(store, state.PURGE_OWED, "1")
        state.put(store, state.PAGES_OWED, "1")
        elsewhere = outside.backups(store)
        traces = [trace.encode() for trace in self._traces][:_MOST_TRACES]
        note_unmasked(store, (path for path in (*env.backups.rglob("*"), *elsewhere) if _may_hold(path, traces)))
        state.extend(
            store, state.PAGES_UNMASKED, (p.path for p in pages.everything(store) if _may_hold(p.path, traces))
        )
        state.put(store, _UNTOLD, str(self._changed + int(state.get(store, _UNTOLD) or 0)))

    def _mask_own_copies(self, env: Environment) -> None:
        """Mask snapshots and upgrade copies before the commit, so that a run that is killed does it all again.

        A copy that cannot be read or written stays as it is, and is named like the person's own backups.
        """
        named = _unmasked_backups(self._store)
        own = [path for start in outside.OWN_COPIES for path in env.backups.glob(f"{start}-*.db")]
        for path in (path for path in own if self._changed or str(path) in named):
            with suppress(ConvkbError, OSError, sqlite3.Error), copies.private_copy(path) as copy:
                if not copy.losses and self._mask_copy(copy):
                    copies.write(copy, path)
                    named = [name for name in named if name != str(path)]
        state.put_list(self._store, _UNMASKED_BACKUPS, named)

    def _mask_copy(self, copy: Store) -> bool:
        """Return whether anything in it had to be masked."""
        with copy.transaction():
            # The copy may be older than the turn that showed a value to be a secret, so rules alone would miss it.
            replaced = masking.replace_everywhere(copy, self._masked)
            by_rules = Remasker(copy)
            masking.owe_everything(copy)
            for session_id in masking.owed(copy):
                by_rules.mask_session(session_id)
            by_rules._mask(Conversation(self._secrets | by_rules._secrets), masking.own_rows(copy))
        return bool(replaced or by_rules._changed)

    def _mask(self, conversation: Conversation, rows: list[Row]) -> None:
        once = [_heard(conversation, row) if row.role else _each(conversation.read, row) for row in rows]
        for old, new in zip(rows, (_each(conversation.without_repeats, row) for row in once), strict=True):
            if new != old:
                masking.rewrite(self._store, new)
                self._changed += 1
                for before, after in zip(old.texts, new.texts, strict=True):
                    if before and after and before != after:
                        self._masked[before] = after
                        self._note_traces(before, after, conversation)

    def _note_traces(self, before: str, after: str, conversation: Conversation) -> None:
        if len(self._traces) < _MOST_TRACES:
            at = next((n for n, (old, new) in enumerate(zip(before, after, strict=False)) if old != new), 0)
            gone = [value for value in conversation.secrets if len(value) >= _SHORTEST_TRACE and value in before]
            self._traces |= dict.fromkeys(gone or [before[max(0, at - _TRACE_MARGIN) : at + _TRACE_MARGIN]])


def _heard(conversation: Conversation, message: Row) -> Row:
    masked = iter(conversation.hear(message.role or "", *(text for text in message.texts if text is not None)))
    return message._replace(texts=[None if text is None else next(masked) for text in message.texts])


def _each(mask: Callable[[str], str], row: Row) -> Row:
    columns = zip(masking.COLUMNS[row.table], row.texts, strict=True)
    texts = [text and (_in_json(mask, text) if name in masking.JSON_COLUMNS else mask(text)) for name, text in columns]
    return row._replace(texts=texts)


def _in_json(mask: Callable[[str], str], text: str) -> str:
    def masked(value: Any, name: str) -> Any:
        if isinstance(value, dict):
            return {key: masked(inner, key) for key, inner in value.items()}
        if isinstance(value, list):
            return [masked(inner, name) for inner in value]
        # A password is known by the name that stands before it.
        return mask(f"{name}: {value}").removeprefix(f"{name}: ") if isinstance(value, str) else value

    try:
        old = json.loads(text)
    except ValueError:  # edited in a SQLite browser
        return mask(text)
    return text if (new := masked(old, "")) == old else json.dumps(new, ensure_ascii=False, sort_keys=True)


def _unmasked_backups(store: Store) -> list[str]:
    return list(filter(os.path.isfile, state.get_list(store, _UNMASKED_BACKUPS)))


def _may_hold(path: Path, traces: list[bytes]) -> bool:
    if not os.path.isfile(path):
        return False
    try:
        with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
            return any(data.find(trace) >= 0 for trace in traces)
    except ValueError:  # it is empty
        return False
    except OSError:
        return True

"""The one way in which convkb changes an assistant's memory, skills and settings, and takes a change back.

The caller shows the diff and gets a yes. A change is backed up and put in the journal before any file is touched, so
that one cut short by a kill can still be undone.
"""

import os
import stat
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from convkb.config.environment import Environment
from convkb.edits import documents
from convkb.edits.backups import backup_file, backups_of, home_file, relocated, reversal
from convkb.edits.edit import Edit, diff_of, digest, edit_for, token_of
from convkb.errors import ConvkbError
from convkb.files import retry_while_held, write_atomically
from convkb.language import tr
from convkb.store import changes
from convkb.store.changes import Change, ChangedFile
from convkb.store.connection import Store
from convkb.text.display import one_line
from convkb.text.keys import bare, make_key, short
from convkb.text.times import stamp

__all__ = ["Change", "Edit", "UndoPreview", "apply", "diff_of", "edit_for", "preview_undo", "token_of", "undo"]


class UndoPreview(NamedTuple):
    change: Change
    edits: list[Edit]
    partly: list[Path]
    """Files in which lines of the change were rewritten or removed since. Those stay as they are."""

    @property
    def token(self) -> str:
        return self.change.key + token_of(self.edits)

    @property
    def outcome(self) -> str:
        """What to tell the person afterwards."""
        if self.partly:
            return tr("只撤销了一部分，后来被改过的地方没有动。", "Undone only in part; what was edited since stays.")
        return tr("已撤销。", "Undone.")


def apply(
    store: Store,
    env: Environment,
    edits: Sequence[Edit],
    purpose: str,
    record: Callable[[Change], None] = lambda change: None,
) -> Change:
    """Make all the edits or none, and return the change as the journal has it.

    `record` writes the caller's own rows, in one transaction with the journal's. Call this outside any transaction: the
    journal must be committed before the first file is written.
    """
    edits = [edit for edit in edits if edit.changes_anything]
    if not edits:
        raise ConvkbError(tr("文件已经是这样了，不用改。", "The files are already like that; nothing to change."))
    if len({edit.real_path for edit in edits}) < len(edits):
        raise ConvkbError(
            tr(
                "这些改动里有两处指向同一个文件，请分开做。",
                "Two of these edits lead to one file. Make them one by one.",
            )
        )
    with store.locked():
        _settle_unfinished(store, env)
        for edit in edits:
            _check(edit)
        key = make_key("u", os.urandom(16).hex())
        files = tuple(_back_up(env, key, place, edit) for place, edit in enumerate(edits))
        write_atomically(home_file(env, key), os.fsencode(documents.real(env.user_home)))
        change = Change(key, purpose, "begun", stamp(env.now), files)
        with store.transaction():
            changes.add(store, change)
            record(change)
        try:
            _write_all(edits)
        finally:
            _settle(store, change)
        return _mark(store, change, "applied")


def preview_undo(store: Store, env: Environment, change_id: str | None = None) -> UndoPreview:
    """Return what undoing the last change, or a named one, would do. Raise if nothing can be taken back."""
    with store.locked():
        for unfinished in changes.unfinished(store):
            _settle(store, relocated(env, unfinished))
    change = relocated(env, _named(store, change_id))
    planned = [reversal(env, change, file) for file in change.files]
    edits = [edit for edit, _ in planned if edit.changes_anything]
    partly = [edit.path for edit, is_whole in planned if not is_whole]
    if partly and not edits:
        raise _out_of_reach(env, change, partly)
    if not edits:
        _mark(store, change, "undone")
        raise ConvkbError(
            tr(
                "没有可撤销的内容：文件里已经没有这次改动了。已把它从撤销列表里去掉。",
                "Nothing to take back: the files no longer have this change. It is now off the list.",
            )
        )
    return UndoPreview(change, edits, partly)


def undo(store: Store, env: Environment, change_id: str | None = None, token: str | None = None) -> Change:
    """Take a change back, byte for byte where nobody has edited since. A preview's `token` must still hold."""
    with store.locked():
        undoing = preview_undo(store, env, change_id)
        if token not in (None, undoing.token):
            raise changed_since_preview()
        for edit in undoing.edits:
            _check(edit)
        _write_all(undoing.edits)
        recreated = {edit.path for edit in undoing.edits if edit.before is None}
        for file in undoing.change.files:
            if file.mode is not None and Path(file.path) in recreated:
                Path(file.path).chmod(file.mode)
        return _mark(store, undoing.change, "undone")


def changed_since_preview(path: Path | None = None) -> ConvkbError:
    return ConvkbError(
        tr(
            f"预览之后{f' {path} ' if path else '内容'}又变了，所以没有做任何改动。请重新运行一次，看新的预览。",
            f"{path or 'Something'} changed after the preview, so nothing was written. Run it again for a new one.",
        )
    )


def _out_of_reach(env: Environment, change: Change, paths: list[Path]) -> ConvkbError:
    listed, folder = "".join(f"  {path}\n" for path in paths), backups_of(env, change.key)
    return ConvkbError(
        tr(
            f"没能撤销，文件没有动：当时写的内容后来被改过或删了，或者文件被移走了。\n{listed}"
            f"请手动修改，改动前后的备份在 {folder}。要撤销更早的改动，请用 convkb undo --list 查编号。",
            f"Nothing was taken back: the lines were edited or removed since, or the file was moved.\n{listed}"
            f"Edit it by hand; the backups are in {folder}. For an earlier change, see convkb undo --list.",
        )
    )


def _check(edit: Edit) -> None:
    path = edit.real_path
    if documents.real(edit.path) != path or documents.bytes_of(path) != edit.before:
        raise changed_since_preview(edit.path)
    # Replacing a file needs no permission on it, so its read-only flag has to be honoured here.
    if edit.before is not None and not (path.stat().st_mode & stat.S_IWUSR and os.access(path, os.W_OK)):
        raise ConvkbError(
            tr(
                f"{edit.path} 是只读的，没有做任何改动。要改的话，请先去掉它的只读属性。",
                f"{edit.path} is read-only, so nothing was written. Make it writable first.",
            )
        )


def _back_up(env: Environment, key: str, place: int, edit: Edit) -> ChangedFile:
    folder, path = backups_of(env, key), edit.real_path
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    for side, data in (("before", edit.before), ("after", edit.after)):
        if data is not None:
            _put(backup_file(env, key, place, side, path), data)
    mode = None if edit.before is None else stat.S_IMODE(path.stat().st_mode)
    new_folders = sum(not parent.exists() for parent in path.parents)
    return ChangedFile(place, str(path), digest(edit.before), digest(edit.after), mode, new_folders, edit.is_private)


def _write_all(edits: Sequence[Edit]) -> None:
    begun: list[Edit] = []
    try:
        # Deletions come last, so that a rollback seldom has to make a file anew.
        for edit in sorted(edits, key=lambda edit: edit.after is None):
            _check(edit)
            begun.append(edit)
            _put(edit.real_path, edit.after)
    except BaseException:
        for edit in reversed(begun):
            with suppress(OSError, ConvkbError):  # what cannot be put back now stays in the journal for `undo`
                if documents.bytes_of(edit.real_path) == edit.after:
                    _put(edit.real_path, edit.before)
        raise


def _put(path: Path, data: bytes | None) -> None:
    if data is None:
        retry_while_held(lambda: path.unlink(missing_ok=True))
    else:
        write_atomically(path, data)
    if documents.bytes_of(path) != data:
        raise ConvkbError(
            tr(
                f"{path} 写完后核对不上，可能有别的程序也在改它。请先关掉那个程序，再试一次。",
                f"{path} does not hold what was written; another program may be changing it. Close that and retry.",
            )
        )


def _settle_unfinished(store: Store, env: Environment) -> None:
    for change in changes.unfinished(store):
        if not _settle(store, relocated(env, change)):
            raise ConvkbError(
                tr(
                    f"上一次改动做到一半被打断了。请先运行 convkb undo {short(change.key)} 恢复原样。",
                    f"An earlier change was cut short. Run convkb undo {short(change.key)} first to put it back.",
                )
            )


def _settle(store: Store, change: Change) -> bool:
    """Close the journal's entry if all of its files were written, or none, and return whether it was closed."""
    found = [digest(documents.bytes_of(Path(file.path))) for file in change.files]
    if found == [file.after_hash for file in change.files]:
        _mark(store, change, "applied")
    elif found == [file.before_hash for file in change.files]:
        _mark(store, change, "undone")
    else:
        return False
    return True


def _mark(store: Store, change: Change, state: str) -> Change:
    with store.transaction():
        changes.set_state(store, change.key, state)
    for file in change.files if state == "undone" else ():
        with suppress(OSError):  # a folder that has something in it by now stays
            for folder in Path(file.path).parents[: file.new_folders]:
                folder.rmdir()
    return change._replace(state=state)


def _named(store: Store, change_id: str | None) -> Change:
    found = changes.starting_with(store, bare(change_id).lower()) if change_id else changes.undoable(store)[:1]
    if not found and not change_id:
        raise ConvkbError(tr("没有可以撤销的改动。", "There is no change to undo."))
    if len(found) != 1:
        shown = one_line(change_id or "", 40)
        raise ConvkbError(
            tr(
                f"找不到编号为 {shown} 的那一次改动。用 convkb undo --list 可以看到编号。",
                f"No single change has the id {shown}. convkb undo --list shows the ids.",
            )
        )
    if found[0].state == "undone":
        raise ConvkbError(tr("这次改动已经撤销过了。", "That change has already been undone."))
    return found[0]

"""What the person can change. Each is a POST that ends in a redirect, so reloading a page never repeats it."""

from urllib.parse import urlencode

from flask import Blueprint, redirect, request
from flask.typing import ResponseReturnValue

from convkb.edits import safe_edit
from convkb.knowledge import strategies
from convkb.knowledge.marking import mark
from convkb.language import tr
from convkb.memory import promotion
from convkb.pages.dashboard.rendering import Site
from convkb.web.visit import Notice, Visit, visited

routes = Blueprint("actions", __name__)
_SEE_OTHER = 303
_PATIENCE_SECONDS = 5


@routes.post("/ask")
@visited
def ask_action(visit: Visit) -> ResponseReturnValue:
    kept = visit.run.questions.put(request.form["question"].strip())
    return redirect(visit.run.site().url("answer", to=kept), _SEE_OTHER)


@routes.post("/mark")
@visited
def mark_action(visit: Visit) -> ResponseReturnValue:
    id_, verdict, site = request.form["id"], request.form["verdict"], visit.run.site()
    with visit.store.locked(_PATIENCE_SECONDS):
        mark(visit.store, visit.env, id_, verdict, request.form.get("value", ""))
    said = {
        "accept": tr("已确认。", "Accepted."),
        "dismiss": tr("已忽略，以后不再显示。", "Dismissed; it will not be shown again."),
        "done": tr("已标为完成。", "Marked as done."),
        "reopen": tr("已恢复。", "Reopened."),
        "same": tr("已合并。", "Merged."),
        "split": tr("已拆开。", "Split off."),
    }.get(verdict, tr("已记下。", "Recorded."))
    # Reopening a strategy that was only proposed would adopt it; the timeline offers that under its own name.
    is_undoable = verdict in ("dismiss", "done") and not id_.startswith(strategies.LETTER)
    notice = Notice(said, "mark", {"id": id_, "verdict": "reopen"}) if is_undoable else Notice(said)
    # Merging or splitting may end the very item whose page the person came from.
    return _telling(visit, site.url("inbox") if verdict in ("same", "split") else way_back(site), notice)


@routes.post("/apply")
@visited
def apply_action(visit: Visit) -> ResponseReturnValue:
    with visit.store.locked(_PATIENCE_SECONDS):
        change = promotion.apply(visit.store, visit.env, [request.form["id"]], request.form["token"])
        undoing = safe_edit.preview_undo(visit.store, visit.env, change.key)
    said = tr("已写入助手的记忆，原文件有备份。", "Written to the assistant's memory; the old file is backed up.")
    notice = Notice(said, "undo", {"id": change.key, "token": undoing.token})
    return _telling(visit, visit.run.site().url("inbox"), notice)


@routes.post("/undo")
@visited
def undo_action(visit: Visit) -> ResponseReturnValue:
    with visit.store.locked(_PATIENCE_SECONDS):
        undoing = safe_edit.preview_undo(visit.store, visit.env, request.form["id"])
        safe_edit.undo(visit.store, visit.env, request.form["id"], request.form["token"])
    return _telling(visit, way_back(visit.run.site()), Notice(undoing.outcome))


def way_back(site: Site) -> str:
    """The page that a form names, if it is one of the dashboard's."""
    back = request.form.get("back", "")
    return back if back.startswith(site.url("")) and back.isprintable() else site.url("")


def _telling(visit: Visit, address: str, notice: Notice) -> ResponseReturnValue:
    query = urlencode({"notice": visit.run.notices.put(notice)})
    return redirect(f"{address}{'&' if '?' in address else '?'}{query}", _SEE_OTHER)

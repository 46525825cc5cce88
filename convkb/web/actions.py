"""What the person can change. Each is a POST that ends in a redirect, so reloading a page never repeats it."""

from collections.abc import Callable
from functools import wraps
from urllib.parse import urlencode

from flask import Blueprint, redirect, request
from flask.typing import ResponseReturnValue

from convkb.edits import safe_edit
from convkb.knowledge.marking import mark
from convkb.language import tr
from convkb.memory import promotion
from convkb.memory.proposals import amendments
from convkb.pages.dashboard.rendering import Site, without_commands
from convkb.pages.remaking import refresh_judged
from convkb.profile import habits
from convkb.profile.portrait import mark_habit
from convkb.review.reviewers import agreed_duties
from convkb.review.running import review_period
from convkb.store import insights, items
from convkb.text import keys
from convkb.text.periods import parse_when
from convkb.web.visit import Notice, Outcome, Visit, visited

routes = Blueprint("actions", __name__)
_SEE_OTHER = 303
_PATIENCE_SECONDS = 5


def _once(action: Callable[[Visit], Outcome]) -> Callable[[], ResponseReturnValue]:
    """Return a view that acts once: the same form again, as from a double click, ends as it did the first time."""

    @visited
    @wraps(action)
    def answer(visit: Visit) -> ResponseReturnValue:
        run, asked = visit.run, (request.path, request.form.to_dict())
        with run.acting:
            if not run.last_action or run.last_action[0] != (asked, run.revisions.current()):
                with visit.store.locked(_PATIENCE_SECONDS):
                    outcome = action(visit)
                run.last_action = (asked, run.revisions.current()), outcome
            address, notice = run.last_action[1]
        return _led_to(visit, address, notice)

    return answer


def _led_to(visit: Visit, address: str, notice: Notice) -> ResponseReturnValue:
    query = urlencode({"notice": visit.run.notices.put(notice)})
    return redirect(f"{address}{'&' if '?' in address else '?'}{query}", _SEE_OTHER)


@routes.post("/ask")
@visited
def ask_action(visit: Visit) -> ResponseReturnValue:
    kept = visit.run.questions.put(request.form["question"].strip())
    return redirect(visit.run.site().url("search" if "literal" in request.form else "answer", to=kept), _SEE_OTHER)


@routes.post("/mark")
@_once
def mark_action(visit: Visit) -> Outcome:
    id_, verdict, site = request.form["id"], request.form["verdict"], visit.run.site()
    if id_.startswith(habits.PREFIX):
        decided = mark_habit(visit.store, visit.env, id_, verdict)
    else:
        decided = mark(visit.store, visit.env, id_, verdict, request.form.get("value", ""))
    said = {
        "accept": tr("已确认。", "Accepted."),
        "dismiss": tr("已作废。", "Dropped.")
        if id_.startswith(keys.REVIEW)
        else tr("已忽略，可以在“已了结”里找回。", "Dismissed; it can be restored under Closed."),
        "done": tr("已标为完成。", "Marked as done."),
        "reopen": tr("已恢复。", "Reopened."),
        "same": tr("已合并。", "Merged."),
        "split": tr("已拆开。", "Split off."),
        "rename": tr("已改好。", "Reworded."),
        "undo": tr("已撤销。", "Undone."),
    }.get(verdict, tr("已记下。", "Recorded."))
    said = " ".join([said, *map(without_commands, refresh_judged(visit.store, visit.env))])
    # An item keeps each mark, so that the last can be undone. Anything else is only dismissed or restored.
    is_item = not id_.startswith(habits.PREFIX) and bool(
        items.by_key(visit.store, [decided.target]) or insights.by_key(visit.store, decided.target)
    )
    undoing = (
        "undo" if is_item and verdict != "undo" and "merges" not in request.form else "reopen" * (verdict == "dismiss")
    )
    notice = Notice(said, "mark", {"id": decided.target, "verdict": undoing}) if undoing else Notice(said)
    if verdict in ("rename", "dismiss") and decided.target in (each.id for each in amendments(visit.store, visit.env)):
        offer = tr("助手的记忆里还是原来那句，要一起改吗？", "Memory still has the old line. Change that too?")
        return site.url("proposal", id=decided.target), notice._replace(text=f"{said} {offer}")
    return site.url("inbox") if verdict == "same" else way_back(site), notice


@routes.post("/review")
@visited
def review_action(visit: Visit) -> ResponseReturnValue:
    """Review a period. It takes minutes, so unlike the other actions it leaves the store open to other writers."""
    store, env = visit.store, visit.env
    period = parse_when([request.form["day"], request.form["until"]], env.now)
    done = review_period(store, env, period, visit.run.progress, agreed_duties(env))
    said = [tr("整理了 {} 轮对话。", "Reviewed {} exchanges.").format(done.exchanges), *done.failures]
    if done.is_over_budget:
        said.append(tr("今天能发的字数用完了，明天可以继续。", "Today's budget is spent; go on tomorrow."))
    said += map(without_commands, refresh_judged(store, env))
    return _led_to(visit, way_back(visit.run.site()), Notice(" ".join(said)))


@routes.post("/apply")
@_once
def apply_action(visit: Visit) -> Outcome:
    """Write what the person saw. If they typed other words, or the file has changed, show the new change instead."""
    id_, token = request.form["id"], request.form["token"]
    again, planned = visit.run.site().url("proposal", id=id_), promotion.preview(visit.store, visit.env, [id_])
    if (typed := request.form.get("value", planned.proposals[0].text)) != planned.proposals[0].text:
        mark(visit.store, visit.env, id_, "rename", typed)
        refresh_judged(visit.store, visit.env)
        said = tr(
            "已换成你的说法，还没有写入。请再看一眼改动。",
            "Your words are saved, but not written yet. Check the change.",
        )
        return again, Notice(said)
    if planned.token != token:
        return again, _changed_meanwhile()
    change = promotion.apply(visit.store, visit.env, [id_], token)
    undoing = safe_edit.preview_undo(visit.store, visit.env, change.key)
    said = tr("已写入助手的记忆，原文件有备份。", "Written to the assistant's memory; the old file is backed up.")
    return visit.run.site().url("inbox"), Notice(said, "undo", {"id": change.key, "token": undoing.token})


@routes.post("/undo")
@_once
def undo_action(visit: Visit) -> Outcome:
    undoing = safe_edit.preview_undo(visit.store, visit.env, request.form["id"])
    if undoing.token != request.form["token"]:
        return visit.run.site().url("undo", id=request.form["id"]), _changed_meanwhile()
    safe_edit.undo(visit.store, visit.env, request.form["id"], request.form["token"])
    return way_back(visit.run.site()), Notice(undoing.outcome)


def _changed_meanwhile() -> Notice:
    return Notice(
        tr(
            "内容刚才又变了，所以没有做任何改动。下面是现在的样子，请再看一眼。",
            "It changed a moment ago, so nothing was written. This is how it would be now.",
        )
    )


def way_back(site: Site) -> str:
    """Return the page that a form names, if it is one of the dashboard's."""
    back = request.form.get("back", "")
    return back if back.startswith(site.url("")) and back.isprintable() else site.url("")

"""The pages. None of them changes anything of the person's."""

from datetime import date

from flask import Blueprint, abort, request
from flask.typing import ResponseReturnValue

from convkb.edits import safe_edit
from convkb.errors import ConvkbError
from convkb.language import tr
from convkb.memory import promotion
from convkb.pages.dashboard.conversation import conversations, opened
from convkb.pages.dashboard.diaries import diaries, html_of, pick, text_of
from convkb.pages.dashboard.history import history
from convkb.pages.dashboard.inbox import inbox
from convkb.pages.dashboard.loose_ends import loose_ends
from convkb.pages.dashboard.merging import merge_choice
from convkb.pages.dashboard.plans import plan_charts
from convkb.pages.dashboard.portrait import portrait
from convkb.pages.dashboard.week import week_of
from convkb.recall.ask import ask
from convkb.web.visit import Visit, visited

routes = Blueprint("pages", __name__)
_YEARS = range(1971, 3000)


@routes.get("/")
@visited
def week_page(visit: Visit) -> str:
    return visit.page("week", week=week_of(visit.store, visit.env, _day()))


@routes.get("/answer")
@visited
def answer_page(visit: Visit) -> str:
    question = visit.run.questions.get(request.args["to"])
    if question is None:
        raise ConvkbError(tr("这个问题已经过期了，请再问一次。", "That question has expired; ask it again."))
    return visit.page("answer", question=question, answer=ask(visit.store, visit.env, question))


@routes.get("/conversations")
@visited
def conversations_page(visit: Visit) -> str:
    return visit.page("conversations", days=conversations(visit.store, visit.env, _day()))


@routes.get("/show")
@visited
def show_page(visit: Visit) -> str:
    return visit.page("show", under="conversations", opened=opened(visit.store, visit.env, request.args["id"]))


@routes.get("/open")
@visited
def open_page(visit: Visit) -> str:
    return visit.page("open", piles=loose_ends(visit.store, visit.env), plans=plan_charts(visit.store, visit.env))


@routes.get("/inbox")
@visited
def inbox_page(visit: Visit) -> str:
    return visit.page("inbox", inbox=inbox(visit.store, visit.env))


@routes.get("/merge")
@visited
def merge_page(visit: Visit) -> str:
    choice = merge_choice(visit.store, visit.env, request.args["id"])
    return visit.page("merge", under="inbox", follows=False, choice=choice)


@routes.get("/proposal")
@visited
def proposal_page(visit: Visit) -> str:
    id_ = request.args["id"]
    preview = promotion.preview(visit.store, visit.env, [id_])
    return visit.page("proposal", under="inbox", follows=False, id=id_, preview=preview)


@routes.get("/undo")
@visited
def undo_page(visit: Visit) -> str:
    undoing = safe_edit.preview_undo(visit.store, visit.env, request.args["id"])
    return visit.page("undo", under="timeline", follows=False, undoing=undoing)


@routes.get("/profile")
@visited
def profile_page(visit: Visit) -> str:
    return visit.page("profile", portrait=portrait(visit.store, visit.env))


@routes.get("/timeline")
@visited
def timeline_page(visit: Visit) -> str:
    skipped = max(0, request.args.get("skip", 0, type=int))
    return visit.page("timeline", history=history(visit.store, skipped))


@routes.get("/diaries")
@visited
def diaries_page(visit: Visit) -> str:
    written = diaries(visit.store, visit.env)
    if not written:
        return visit.page("diaries", diaries=[])
    diary, shelf = pick(written, request.args.get("name", written[0].name))
    return visit.page("diaries", diaries=[(diary, html_of(visit.store, text_of(diary), visit.run.site()))], shelf=shelf)


@routes.get("/pulse")
@visited
def pulse(visit: Visit) -> ResponseReturnValue:
    """An open page calls this every few seconds, and that is what takes in new turns."""
    return {"revision": visit.revision, "stale": visit.stale}


def _day() -> date | None:
    day = request.args.get("day", type=date.fromisoformat)
    if "day" in request.args and not (day and day.year in _YEARS):
        abort(404)
    return day

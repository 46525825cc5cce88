"""The pages. None of them changes anything of the person's."""

import re
from datetime import date

from flask import Blueprint, abort, redirect, request
from flask.typing import ResponseReturnValue

from convkb.edits import safe_edit
from convkb.errors import ConvkbError
from convkb.language import tr
from convkb.memory import promotion
from convkb.memory.proposals import proposals
from convkb.pages.brief import brief
from convkb.pages.dashboard.conversation import opened
from convkb.pages.dashboard.days import days_beside, days_until, one_day
from convkb.pages.dashboard.diaries import diary_html, period_named, shelf_of
from convkb.pages.dashboard.history import history
from convkb.pages.dashboard.inbox import inbox
from convkb.pages.dashboard.lists import closed, search_hits
from convkb.pages.dashboard.loose_ends import loose_ends
from convkb.pages.dashboard.merging import merge_choice
from convkb.pages.dashboard.plans import plan_charts
from convkb.pages.dashboard.portrait import portrait
from convkb.pages.dashboard.week import week_of
from convkb.pages.reporting import check_length
from convkb.recall.ask import ask
from convkb.recall.question import period_of_brief
from convkb.review.reviewers import agreed_duties
from convkb.store import changes, exchanges, messages, promotions, sessions
from convkb.text.times import END_OF_TIME, Period, local
from convkb.web.visit import Visit, visited

routes = Blueprint("pages", __name__)
_SPAN = re.compile(r"([0-9]{1,9})-([0-9]{1,9})")
_YEARS = range(1971, 3000)


@routes.get("/")
@visited
def week_page(visit: Visit) -> str:
    return visit.page("week", week=week_of(visit.store, visit.env, _day()))


@routes.get("/answer")
@visited
def answer_page(visit: Visit) -> ResponseReturnValue:
    question = _question(visit)
    if period := period_of_brief(question, visit.env.now):
        return redirect(visit.run.site().url("brief", day=period.first_day, until=period.last_day))
    answer, found = ask(visit.store, visit.env, question), search_hits(visit.store, question)
    is_empty = not (answer.items or found.paged.total or sessions.coverage(visit.store).sessions)
    return visit.page(
        "beginning" if is_empty else "answer", question=question, answer=answer, literal=found, to=request.args["to"]
    )


@routes.get("/search")
@visited
def search_page(visit: Visit) -> str:
    words = _question(visit)
    found = search_hits(visit.store, words, _page())
    is_empty = not (found.paged.total or sessions.coverage(visit.store).sessions)
    return visit.page("beginning" if is_empty else "search", question=words, found=found, to=request.args["to"])


@routes.get("/conversations")
@visited
def conversations_page(visit: Visit) -> str:
    store, env, day = visit.store, visit.env, _day()
    days = one_day(store, env, day) if day else days_until(store, env, _day("until") or env.now.date())
    return visit.page("conversations", days=days, is_one_day=bool(day))


@routes.get("/show")
@visited
def show_page(visit: Visit) -> str:
    at = _SPAN.fullmatch(request.args.get("at", ""))
    span, searched = (int(at[1]), int(at[2])) if at else None, visit.run.questions.get(request.args.get("to", ""))
    found = opened(visit.store, visit.env, request.args["id"], span, _day(), searched or "")
    return visit.page("show", under="conversations" if found.days else "inbox", opened=found)


@routes.get("/open")
@visited
def open_page(visit: Visit) -> str:
    return visit.page("open", piles=loose_ends(visit.store, visit.env), plans=plan_charts(visit.store, visit.env))


@routes.get("/closed")
@visited
def closed_page(visit: Visit) -> str:
    dismissed = request.args.get("how") == "dismissed"
    return visit.page("closed", dismissed=dismissed, paged=closed(visit.store, visit.env, dismissed, _page()))


@routes.get("/inbox")
@visited
def inbox_page(visit: Visit) -> str:
    return visit.page("inbox", inbox=inbox(visit.store, visit.env))


@routes.get("/merge")
@visited
def merge_page(visit: Visit) -> str:
    choice = merge_choice(visit.store, visit.env, request.args["id"], _page())
    return visit.page("merge", under="inbox", follows=False, choice=choice)


@routes.get("/proposal")
@visited
def proposal_page(visit: Visit) -> str:
    id_ = request.args["id"]
    is_written = any(written.proposal == id_ for written in promotions.within(visit.store, None))
    if is_written and all(offered.id != id_ for offered in proposals(visit.store, visit.env)):
        return visit.page("settled", under="inbox", said=tr("这一条已经写进记忆了", "This is in memory already"))
    preview = promotion.preview(visit.store, visit.env, [id_])
    return visit.page("proposal", under="inbox", follows=False, id=id_, preview=preview)


@routes.get("/undo")
@visited
def undo_page(visit: Visit) -> str:
    if [change.state for change in changes.starting_with(visit.store, request.args["id"])] == ["undone"]:
        return visit.page("settled", under="timeline", said=tr("这次改动已经撤销了", "This change is undone already"))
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
    return visit.page("timeline", history=history(visit.store, visit.env, skipped))


@routes.get("/diaries")
@visited
def diaries_page(visit: Visit) -> str:
    store, env = visit.store, visit.env
    period = period_named(store, env, request.args["name"]) if "name" in request.args else _period(visit)
    html, in_full = diary_html(store, env, period, visit.run.site(store))
    return visit.page("diaries", shelf=shelf_of(store, env, period), html=html, in_full=in_full)


@routes.get("/brief")
@visited
def brief_page(visit: Visit) -> str:
    store, env, period = visit.store, visit.env, _period(visit)
    whole = brief(store, env, period)
    places = sorted({line.project for line in (*whole.lines, *whole.left_out) if line.project})
    # By number, since a name stays out of the browser's history.
    project = dict(enumerate(places)).get(request.args.get("project", -1, type=int))
    made, beside = brief(store, env, period, project) if project else whole, days_beside(store, period)
    reviewers = [duty.reviewer.label for duty in agreed_duties(env) if exchanges.unreviewed(store, period, duty.apps)]
    return visit.page(
        "brief", under="diaries", brief=made, beside=beside, places=places, project=project, reviewers=reviewers
    )


@routes.get("/pulse")
@visited
def pulse(visit: Visit) -> ResponseReturnValue:
    """Take in new turns. An open page calls this every few seconds."""
    return {"revision": visit.revision, "stale": visit.stale}


def _question(visit: Visit) -> str:
    question = visit.run.questions.get(request.args["to"])
    if question is None:
        raise ConvkbError(tr("这个问题已经过期了，请再问一次。", "That question has expired; ask it again."))
    return question


def _period(visit: Visit) -> Period:
    """Return the week or the days asked for, or else the last day with conversations."""
    env = visit.env
    if week := _day("week"):
        return Period.week_of(week, env.zone)
    last = messages.last_turn_before(visit.store, END_OF_TIME)
    day = _day() or (local(last.sent_at, env.zone) if last else env.now).date()
    period = Period.of_days(day, max(day, _day("until") or day), env.zone)
    check_length(env, period)
    return period


def _page() -> int:
    return request.args.get("page", 1, type=int)


def _day(name: str = "day") -> date | None:
    day = request.args.get(name, type=date.fromisoformat)
    if name in request.args and not (day and day.year in _YEARS):
        abort(404)
    return day

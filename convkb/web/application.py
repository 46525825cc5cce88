"""The Flask application: its routes, its headers, and failures as pages."""

from flask import Flask, Response, request
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import HTTPException

from convkb.errors import ConvkbError
from convkb.failures import explain
from convkb.knowledge.identify import Unknown
from convkb.language import speaking, tr
from convkb.pages.dashboard.rendering import STATIC, render, without_commands
from convkb.web import actions, guard, pages
from convkb.web.visit import Run, this_run

# Named here because Windows' registry may call a script text/plain, which the browser would then refuse.
_TYPES = {"css": "text/css", "js": "text/javascript"}


def application(run: Run) -> Flask:
    app = Flask(__name__, static_folder=None)
    app.extensions["convkb"] = run
    app.register_blueprint(pages.routes)
    app.register_blueprint(actions.routes)
    app.add_url_rule("/static/dashboard.<any(css, js):kind>", view_func=_static)
    app.before_request(_refuse_forgery)
    app.after_request(_with_headers)
    app.register_error_handler(Exception, _problem)
    return app


def _static(kind: str) -> Response:
    return Response((STATIC / f"dashboard.{kind}").read_bytes(), mimetype=_TYPES[kind])


def _refuse_forgery() -> Response | None:
    run = this_run()
    with speaking(run.env.settings["language"]):
        return guard.refusal() if guard.is_forged(request, run.csrf) else None


def _with_headers(response: Response) -> Response:
    response.headers.update(guard.HEADERS)
    return response


def _problem(error: Exception) -> ResponseReturnValue:
    """Needs no store, since the store may be what failed."""
    run = this_run()
    with speaking(run.env.settings["language"]):
        if isinstance(error, HTTPException):
            problem, status = tr("没有这个页面。", "There is no such page."), error.code or 400
        elif isinstance(error, Unknown):
            problem, status = tr("找不到这条内容，它可能已经被删掉了。", "That is not stored, or no longer."), 404
        elif isinstance(error, ConvkbError):
            problem, status = without_commands(str(error)), 400
        else:
            problem, status = explain(error), 500  # a full disk or a damaged store cannot be mended from here
        site = run.site()
        state = {"revision": "", "stale": False, "follows": False, "notice": None, "page": ""}
        back = actions.way_back(site)
        return render(run.env, site, "served", section="problem", problem=problem, back=back, **state), status

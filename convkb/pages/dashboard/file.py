"""diary/dashboard.html: every page in one read-only file, with no script and nothing to load. It needs no extra."""

from base64 import b64encode
from datetime import timedelta
from hashlib import sha256
from pathlib import Path

from markupsafe import Markup

from convkb.config.environment import Environment
from convkb.pages.brief import brief
from convkb.pages.dashboard.diaries import diaries, html_of
from convkb.pages.dashboard.history import history
from convkb.pages.dashboard.inbox import inbox
from convkb.pages.dashboard.loose_ends import loose_ends
from convkb.pages.dashboard.plans import plan_charts
from convkb.pages.dashboard.portrait import portrait
from convkb.pages.dashboard.rendering import STATIC, Site, render
from convkb.pages.dashboard.week import week_of
from convkb.pages.diary.material import Material, page_name
from convkb.pages.diary.texts import diary_text
from convkb.pages.writing import write_file
from convkb.store.connection import Store
from convkb.text.times import Period

FILE_NAME, RECIPE = "dashboard.html", "dashboard"
_DIARIES = 4
_LONGEST_DIARY_DAYS = 7


def write_dashboard(store: Store, env: Environment) -> Path:
    style, week = (STATIC / "dashboard.css").read_text("utf-8"), week_of(store, env)
    if not week.session_count and week.earlier:
        # The file has no way to turn back a week. Scheduled tasks go on while the person is away.
        week = week_of(store, env, week.earlier)._replace(automations=week.automations)
    last_week = Period.week_of(env.now.date() - timedelta(weeks=1), env.zone)
    briefs = (brief(store, env, period) for period in dict.fromkeys((week.period, last_week)))
    page = render(
        env,
        Site(),
        "still",
        style=Markup(style),
        style_hash=b64encode(sha256(style.encode()).digest()).decode(),
        week=week,
        piles=loose_ends(store, env),
        plans=plan_charts(store, env),
        inbox=inbox(store, env),
        briefs=[made for made in briefs if made.lines],
        diaries=_latest_diaries(store, env, last_week),
        portrait=portrait(store, env),
        history=history(store, env),
    )
    return write_file(store, env.diary / FILE_NAME, page, RECIPE).path


def _latest_diaries(store: Store, env: Environment, last_week: Period) -> list[tuple[Period, Markup]]:
    """Make them from the store, since their files may hold words that were forgotten since."""
    latest = [diary.period for diary in diaries(store, env) if diary.period.days <= _LONGEST_DIARY_DAYS][:_DIARIES]
    periods = dict.fromkeys([*latest, last_week])
    texts = ((each, diary_text(Material(store, env, each, env.diary), env.diary / page_name(each))) for each in periods)
    return [(period, html_of(text, Site())) for period, text in texts if text]

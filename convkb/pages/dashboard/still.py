"""Every page in one file, with no script and nothing to load."""

from base64 import b64encode
from hashlib import sha256

from markupsafe import Markup

from convkb.config.environment import Environment
from convkb.pages.dashboard.diaries import Diary, html_of
from convkb.pages.dashboard.history import history
from convkb.pages.dashboard.inbox import inbox
from convkb.pages.dashboard.loose_ends import loose_ends
from convkb.pages.dashboard.plans import plan_charts
from convkb.pages.dashboard.portrait import portrait
from convkb.pages.dashboard.rendering import STATIC, Site, render
from convkb.pages.dashboard.week import week_of
from convkb.store.connection import Store


def still_page(store: Store, env: Environment, diaries: dict[Diary, str]) -> str:
    """`diaries` holds the Markdown of each."""
    style, week = (STATIC / "dashboard.css").read_text("utf-8"), week_of(store, env)
    if not week.session_count and week.earlier:
        week = week_of(store, env, week.earlier)  # the file has no way to turn back a week
    return render(
        env,
        Site(),
        "still",
        style=Markup(style),
        style_hash=b64encode(sha256(style.encode()).digest()).decode(),
        week=week,
        piles=loose_ends(store, env),
        plans=plan_charts(store, env),
        inbox=inbox(store, env),
        diaries=[(diary, html_of(markdown, Site())) for diary, markdown in diaries.items()],
        portrait=portrait(store, env),
        history=history(store),
    )

"""diary/dashboard.html: the dashboard as one read-only file. It needs no extra."""

from pathlib import Path

from convkb.config.environment import Environment
from convkb.pages.dashboard.diaries import Diary, diaries
from convkb.pages.dashboard.still import still_page
from convkb.pages.diary.material import Material
from convkb.pages.diary.page import diary_text
from convkb.pages.writing import write_file
from convkb.store.connection import Store
from convkb.text.times import Period

FILE_NAME, RECIPE = "dashboard.html", "dashboard"
_DIARIES = 4
_LONGEST_DIARY_DAYS = 7


def write_dashboard(store: Store, env: Environment) -> Path:
    page = still_page(store, env, _latest_diaries(store, env))
    return write_file(store, env, env.diary / FILE_NAME, page, RECIPE).path


def _latest_diaries(store: Store, env: Environment) -> dict[Diary, str]:
    """Made from the store, not copied from their files, which may hold words that were forgotten since."""
    periods = {diary: Period.of_days(diary.first_day, diary.last_day, env.zone) for diary in diaries(store, env)}
    latest = [diary for diary, period in periods.items() if period.days <= _LONGEST_DIARY_DAYS][:_DIARIES]
    texts = {diary: diary_text(Material(store, env, periods[diary], env.diary), diary.path) for diary in latest}
    return {diary: text for diary, text in texts.items() if text}

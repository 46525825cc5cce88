"""diary/dashboard.html: the dashboard as one read-only file. It needs no extra."""

from pathlib import Path

from convkb.config.environment import Environment
from convkb.store.connection import Store
from convkb.views.dashboard.still import still_page
from convkb.views.pages import write_file

FILE_NAME = "dashboard.html"


def write_dashboard(store: Store, env: Environment) -> Path:
    return write_file(store, env, env.diary / FILE_NAME, still_page(store, env), "dashboard").path

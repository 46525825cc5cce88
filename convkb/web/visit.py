"""What one request works with: the store, caught up, and what the server keeps for as long as it runs."""

import secrets
import threading
from collections import OrderedDict
from collections.abc import Callable, Mapping
from functools import wraps
from typing import Any, Generic, NamedTuple, TypeVar

from flask import current_app, request
from flask.typing import ResponseReturnValue

from convkb.config.environment import Environment
from convkb.ingest.progress import Progress
from convkb.language import speaking
from convkb.pages.dashboard.rendering import Site, render
from convkb.store.connection import Revisions, Store
from convkb.upkeep.catch_up import current

Kept = TypeVar("Kept")
_MOST_KEPT = 200


class Stash(Generic[Kept]):
    """Holds what must stay out of addresses, which a browser records and may sync: questions and notices."""

    def __init__(self) -> None:
        self._kept: OrderedDict[str, Kept] = OrderedDict()
        self._in_use = threading.Lock()

    def put(self, value: Kept) -> str:
        key = secrets.token_hex(4)
        with self._in_use:
            self._kept[key] = value
            if len(self._kept) > _MOST_KEPT:
                self._kept.popitem(last=False)
        return key

    def get(self, key: str) -> Kept | None:
        return self._kept.get(key)

    def take(self, key: str) -> Kept | None:
        with self._in_use:
            return self._kept.pop(key, None)


class Notice(NamedTuple):
    text: str
    undo: str = ""
    """The action that takes it back, and that action's fields."""
    fields: Mapping[str, str] = {}


Outcome = tuple[str, Notice]
"""Where an action leads, and what is said there."""


class Run:
    def __init__(self, env: Environment, revisions: Revisions, progress: Progress) -> None:
        self.env, self.revisions, self.progress = env, revisions, progress
        self.csrf = secrets.token_hex(16)
        self.questions: Stash[str] = Stash()
        self.notices: Stash[Notice] = Stash()
        self.acting = threading.Lock()
        self.last_action: tuple[object, Outcome] | None = None
        """What was last asked for and the revision that it left, with how it ended."""

    def site(self, store: Store | None = None) -> Site:
        query = {name: value for name, value in request.args.items() if name != "notice"}
        site = Site(request.script_root, self.csrf, store=store)
        return site._replace(here=site.url(request.path.removeprefix("/"), **query))


class Visit(NamedTuple):
    run: Run
    store: Store
    env: Environment
    stale: bool
    revision: str
    """Differs whenever a page might: after any write, and on a new day."""

    def page(self, section: str, under: str = "", follows: bool = True, **data: Any) -> str:
        """Render a page.

        `under` is its entry in the navigation, and one that asks for a decision does not follow changes.
        """
        notice = self.run.notices.take(request.args.get("notice", ""))
        state = {"revision": self.revision, "stale": self.stale, "follows": follows, "notice": notice}
        return render(
            self.env, self.run.site(self.store), "served", section=section, page=under or section, **state, **data
        )


def this_run() -> Run:
    run: Run = current_app.extensions["convkb"]
    return run


def visited(view: Callable[[Visit], ResponseReturnValue]) -> Callable[[], ResponseReturnValue]:
    @wraps(view)
    def answer() -> ResponseReturnValue:
        run = this_run()
        run.env = run.env.again()
        with speaking(run.env.settings["language"]), current(run.env, run.progress) as (store, env, stale):
            return view(Visit(run, store, env, stale, f"{env.now.date()}.{run.revisions.current()}"))

    return answer

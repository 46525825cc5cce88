"""Listening on this machine only."""

import logging
import socket
import sys
from collections.abc import Callable
from contextlib import closing

from waitress.server import create_server

from convkb.config.environment import Environment
from convkb.errors import ConvkbError
from convkb.ingest.progress import Progress
from convkb.language import tr
from convkb.store.connection import Revisions
from convkb.upkeep.catch_up import current
from convkb.web.application import application
from convkb.web.guard import Guard
from convkb.web.visit import Run

_LOOPBACK = "127.0.0.1"
_PORTS_TRIED = 20
_LAST_PORT = 65535
_LARGEST_REQUEST = 1 << 16


class _WarningOnce(Progress):
    """An open page catches up every few seconds, and would repeat the same warning each time."""

    def __init__(self, progress: Progress) -> None:
        self._progress, self._last = progress, ""

    def warn(self, message: str) -> None:
        if message != self._last:
            self._last = message
            self._progress.warn(message)


def serve(env: Environment, port: int, progress: Progress, on_ready: Callable[[str, str, int], None]) -> None:
    """Serve the dashboard until interrupted.

    `on_ready` is given the address, another that works only once, and the port that was free.
    """
    # The first catch-up can be long, and only the terminal can show its progress.
    with current(env, progress) as (store, _, _):
        revisions = Revisions(store.path)
    with closing(revisions), _listening(port) as listener:
        port = listener.getsockname()[1]
        guard = Guard(application(Run(env, revisions, _WarningOnce(progress))), port, env.settings["language"])
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)
        server = create_server(guard, sockets=[listener], max_request_body_size=_LARGEST_REQUEST)
        root = f"http://{_LOOPBACK}:{port}"
        on_ready(f"{root}/{guard.token}/", f"{root}/{guard.ticket}/", port)
        server.run()


def _listening(first: int) -> socket.socket:
    for port in range(first, min(first + _PORTS_TRIED, _LAST_PORT + 1)):
        listener = socket.socket()
        try:
            # On Windows SO_REUSEADDR would let another program take the port over.
            option = socket.SO_REUSEADDR
            if sys.platform == "win32":
                option = socket.SO_EXCLUSIVEADDRUSE
            listener.setsockopt(socket.SOL_SOCKET, option, 1)
            listener.bind((_LOOPBACK, port))
            listener.listen()
            return listener
        except OSError:
            listener.close()
    raise ConvkbError(
        tr(
            f"端口 {first} 和它后面的都用不了。请换一个再试，或让系统来挑：convkb serve --port 0",
            f"Port {first} and those after it cannot be used. Name another, or take any: convkb serve --port 0",
        )
    )

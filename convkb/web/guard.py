"""Who may talk to the dashboard: this machine's browser, at the address that `serve` printed."""

import secrets
import threading
from collections.abc import Iterable
from typing import TYPE_CHECKING

from flask import Request, Response

from convkb.language import speaking, tr

if TYPE_CHECKING:
    from _typeshed.wsgi import StartResponse, WSGIApplication, WSGIEnvironment

HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src data:; "
    "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    "Cache-Control": "no-store",
    # Not no-referrer: with that, a browser sends the dashboard's own forms with "Origin: null".
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class Guard:
    """The token is the first part of every path. A cookie would also go to any other server on this machine."""

    def __init__(self, app: "WSGIApplication", port: int, language: str) -> None:
        self._app, self._language = app, language
        self._hosts = {f"{name}:{port}".removesuffix(":80") for name in ("127.0.0.1", "localhost")}
        self.token = secrets.token_hex(16)
        self.ticket = secrets.token_hex(16)
        """Leads to the token, once. It is for the browser's command line, which other users can read."""
        self._ticket_used = threading.Lock()

    def __call__(self, environ: "WSGIEnvironment", start_response: "StartResponse") -> Iterable[bytes]:
        token, _, rest = environ.get("PATH_INFO", "").removeprefix("/").partition("/")
        host = environ.get("HTTP_HOST", "")
        is_own_origin = environ.get("HTTP_ORIGIN") in (None, f"http://{host}")
        is_local = host in self._hosts and is_own_origin
        if is_local and same(token, self.ticket) and self._ticket_used.acquire(blocking=False):
            return Response("", 303, HEADERS | {"Location": f"/{self.token}/"})(environ, start_response)
        if not is_local or not same(token, self.token):
            with speaking(self._language):
                return refusal()(environ, start_response)
        return self._app(environ | {"SCRIPT_NAME": f"/{token}", "PATH_INFO": f"/{rest}"}, start_response)


def is_forged(request: Request, csrf: str) -> bool:
    return request.method == "POST" and not same(request.form.get("csrf", ""), csrf)


def same(given: str, secret: str) -> bool:
    return secrets.compare_digest(given.encode(errors="replace"), secret.encode())


def refusal() -> Response:
    text = tr(
        "这个地址打不开看板。请用 convkb serve 这一次显示的完整地址，它每次启动都会变。",
        "This address does not open the dashboard. Use the whole address that convkb serve printed; "
        "it changes with every run.",
    )
    return Response(text, 403, HEADERS, mimetype="text/plain")

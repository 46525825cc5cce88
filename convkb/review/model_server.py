"""One request to an OpenAI-compatible server. http.client knows no proxy and follows no redirect."""

import http.client
import ipaddress
import json
import socket
import threading
from contextlib import closing, suppress
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from convkb.config.settings import Settings
from convkb.errors import ConvkbError
from convkb.language import tr
from convkb.text.display import one_line

_LARGEST_REPLY = 1 << 20
_MOST_TOKENS = 1000
_CONNECT_SECONDS = 5
_LONGEST_WAIT = 86_400


class ServerFailed(ConvkbError):
    """It is down, too slow, or refuses."""


class Server(NamedTuple):
    is_https: bool
    host: str
    port: int
    path: str
    model: str
    timeout: int

    @classmethod
    def of(cls, settings: Settings) -> "Server":
        """Refuses an address off this machine before anything is looked up or sent."""
        try:
            url = urlsplit(settings["local_model.url"])
            if url.scheme not in ("http", "https") or not url.hostname or url.username is not None:
                raise ValueError(url.scheme)
            port = url.port or (443 if url.scheme == "https" else 80)
        except ValueError as error:
            raise ConvkbError(
                tr(
                    "local_model.url 不是有效的地址，请写成 http://127.0.0.1:1234/v1 这样。",
                    "local_model.url is no valid address; write it like http://127.0.0.1:1234/v1.",
                )
            ) from error
        if not _is_loopback(url.hostname) and not settings["local_model.allow_remote"]:
            raise ConvkbError(
                tr(
                    f"{url.hostname} 不是这台电脑，所以没有发送任何对话。"
                    "确实要发过去，请运行 convkb config local_model.allow_remote true",
                    f"{url.hostname} is not this machine, so nothing was sent. "
                    "To allow it: convkb config local_model.allow_remote true",
                )
            )
        path, timeout = f"{url.path.rstrip('/') or '/v1'}/chat/completions", settings["local_model.timeout_seconds"]
        model = settings["local_model.model"]
        return cls(url.scheme == "https", url.hostname, port, path, model, min(timeout, _LONGEST_WAIT))

    def complete(self, instructions: str, data: str, schema: dict[str, Any]) -> str:
        """What the model said; empty if the reply is not a chat completion."""
        said = [{"role": "system", "content": instructions}, {"role": "user", "content": data}]
        request = {"model": self.model, "messages": said, "temperature": 0, "max_tokens": _MOST_TOKENS, "stream": False}
        shape = {"type": "json_schema", "json_schema": {"name": "notes", "strict": True, "schema": schema}}
        status, body = self._post(request | {"response_format": shape})
        if status in (400, 422):  # an older server, which knows no schemas
            status, body = self._post(request)
        if status != 200:
            raise self._failure(f"HTTP {status}")
        try:
            content = json.loads(body)["choices"][0]["message"]["content"]
        except (ValueError, LookupError, TypeError, RecursionError):
            return ""
        return content if isinstance(content, str) else ""

    def _post(self, request: dict[str, Any]) -> tuple[int, bytes]:
        kind = http.client.HTTPSConnection if self.is_https else http.client.HTTPConnection
        is_late = threading.Event()
        try:
            with closing(kind(self.host, self.port, timeout=min(self.timeout, _CONNECT_SECONDS))) as connection:
                connection.connect()
                connection.sock.settimeout(self.timeout + 1)
                # A socket's own time-out starts again with every byte that trickles in.
                alarm = threading.Timer(self.timeout, _cut_off, (connection.sock, is_late))
                alarm.start()
                try:
                    connection.request("POST", self.path, json.dumps(request), {"Content-Type": "application/json"})
                    with connection.getresponse() as response:
                        reply = response.status, response.read(_LARGEST_REPLY)
                finally:
                    alarm.cancel()
        except (OSError, http.client.HTTPException, UnicodeError) as error:
            if not is_late.is_set():
                raise self._failure(one_line(str(error), 80)) from error
        if is_late.is_set():
            raise self._failure(tr(f"等了 {self.timeout} 秒", f"waited {self.timeout} s"))
        return reply

    def _failure(self, cause: str) -> ServerFailed:
        return ServerFailed(
            tr(
                f"本地模型（{self.host}:{self.port}）没有正常回答：{cause}。已有的结果不受影响，下次会接着来。"
                "请确认模型程序开着，并检查 local_model.url 和 local_model.model。",
                f"The local model ({self.host}:{self.port}) did not answer properly: {cause}. The rules' results stand "
                "and the next run resumes. Check that it is running, and local_model.url and local_model.model.",
            )
        )


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _cut_off(connected: socket.socket, is_late: threading.Event) -> None:
    is_late.set()
    with suppress(OSError):
        connected.shutdown(socket.SHUT_RDWR)

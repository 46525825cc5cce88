"""An OpenAI-compatible server as the reviewer. http.client knows no proxy and follows no redirect."""

import http.client
import ipaddress
import json
import re
import socket
import threading
from contextlib import closing, suppress
from typing import Any, NamedTuple
from urllib.parse import urlsplit

import msgspec

from convkb.config.environment import Environment
from convkb.errors import ConvkbError
from convkb.files import drafted
from convkb.language import tr
from convkb.review.answers import Answer
from convkb.review.batches import CHARACTERS, smallest_batch
from convkb.text.display import one_line

# Chinese takes up to a token a character, and the answer and any thinking need room too.
_SHARE_OF_CONTEXT = 0.6
_KEY_FILE = "model-key.json"
_LARGEST_REPLY = 1 << 20
_CONNECT_SECONDS = 5
_LONGEST_WAIT = 86_400


class ServerFailed(ConvkbError):
    """It is down, too slow, or refuses."""


class Unusable(ServerFailed):
    """It answers, but not with a review."""


class ModelServer(NamedTuple):
    """The server that the settings under `local_model` name. A fault in those shows only once it is asked."""

    env: Environment
    key: str = ""
    """One to try, in place of the one that is kept."""
    name: str = "local_model"

    @property
    def label(self) -> str:
        address = re.sub(r"^.*(?://|@)", "", self.env.settings["local_model.url"]).partition("/")[0]
        return tr(f"模型服务 {address}", f"the model server {address}")

    @property
    def batch_size(self) -> int:
        room = int(self.env.settings["local_model.context_tokens"] * _SHARE_OF_CONTEXT)
        return min(CHARACTERS, max(smallest_batch(), room))

    def ask(self, system: str, text: str) -> str:
        said = [{"role": "system", "content": system}, {"role": "user", "content": text}]
        return Server.of(self.env, self.key).complete(said, msgspec.json.schema(Answer))

    def unusable(self, cause: str) -> ConvkbError:
        return Server.of(self.env, self.key).unusable(cause)


def keep_key(env: Environment, url: str, key: str) -> None:
    """Keep a key for that address alone. It is not among the settings, which are shown and copied into snapshots."""
    with drafted(env.home / _KEY_FILE) as draft:
        draft.write_text(json.dumps({url: key}), "utf-8")


def _kept_key(env: Environment) -> str:
    with suppress(OSError, ValueError, LookupError, TypeError):
        return str(json.loads((env.home / _KEY_FILE).read_bytes())[env.settings["local_model.url"]])
    return ""


class Server(NamedTuple):
    is_https: bool
    host: str
    port: int
    path: str
    model: str
    timeout: int
    key: str

    @classmethod
    def of(cls, env: Environment, key: str = "") -> "Server":
        """Return the server of the settings. One off this machine is refused before anything is looked up or sent."""
        settings = env.settings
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
        model, variable = settings["local_model.model"], settings["local_model.key_variable"]
        key = key or (env.variables.get(variable, "").strip() if variable else _kept_key(env))
        if variable and not key:
            raise ConvkbError(
                tr(
                    f"环境变量 {one_line(variable, 12)} 是空的。"
                    "local_model.key_variable 要写变量的名字，密钥放在那个变量里。",
                    f"The variable {one_line(variable, 12)} is empty. "
                    "local_model.key_variable names the variable that holds the key.",
                )
            )
        return cls(url.scheme == "https", url.hostname, port, path, model, min(timeout, _LONGEST_WAIT), key)

    def complete(self, said: list[dict[str, str]], schema: dict[str, Any]) -> str:
        """Return what the model said. Its tokens have no limit, since a thinking model would use any up."""
        request = {"model": self.model, "messages": said, "temperature": 0, "stream": False}
        shape = {"type": "json_schema", "json_schema": {"name": "review", "schema": schema}}
        status, body = self._post(request | {"response_format": shape})
        if status in (400, 422):  # an older server, which knows no schemas
            status, body = self._post(request)
        if status != 200:
            cause = f"HTTP {status} {one_line(body.decode(errors='replace'), 200)}".strip()
            raise self.unusable(cause) if re.search(b"(?i)context|too long", body) else self._failure(cause)
        try:
            choice = json.loads(body)["choices"][0]
            message, is_cut = choice["message"], choice.get("finish_reason") == "length"
            # Some servers file a thinking model's whole answer as its thoughts.
            content = message.get("content") or message.get("reasoning_content") or message.get("reasoning")
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
            raise self._failure(tr("回答不是 OpenAI 的格式", "the reply is no chat completion")) from error
        if is_cut:
            raise self.unusable(
                tr("没答完就到了长度上限（finish_reason: length）", "it ran out of tokens (finish_reason: length)")
            )
        if not isinstance(content, str) or not content.strip():
            raise self.unusable(tr("回答是空的", "the answer was empty"))
        return content

    def _post(self, request: dict[str, Any]) -> tuple[int, bytes]:
        kind = http.client.HTTPSConnection if self.is_https else http.client.HTTPConnection
        is_late, headers = threading.Event(), {"Content-Type": "application/json"}
        headers |= {"Authorization": f"Bearer {self.key}"} if self.key else {}
        try:
            with closing(kind(self.host, self.port, timeout=min(self.timeout, _CONNECT_SECONDS))) as connection:
                connection.connect()
                connection.sock.settimeout(self.timeout + 1)
                # A socket's own time-out starts again with every byte that trickles in.
                alarm = threading.Timer(self.timeout, _cut_off, (connection.sock, is_late))
                alarm.start()
                try:
                    connection.request("POST", self.path, json.dumps(request), headers)
                    with connection.getresponse() as response:
                        reply = response.status, response.read(_LARGEST_REPLY)
                finally:
                    alarm.cancel()
        except (OSError, http.client.HTTPException, ValueError) as error:
            if not is_late.is_set():
                raise self._failure(one_line(str(error), 80)) from error
        if is_late.is_set():
            raise self._failure(tr(f"等了 {self.timeout} 秒", f"waited {self.timeout} s"))
        return reply

    def unusable(self, cause: str) -> Unusable:
        return Unusable(str(self._failure(one_line(cause, 200))))

    def _failure(self, cause: str) -> ServerFailed:
        cause = cause.replace(self.key, "…") if self.key else cause
        return ServerFailed(
            tr(
                f"模型服务（{self.host}:{self.port}）没有正常回答：{cause}。这些对话仍算没整理，下次会接着来。"
                "请确认模型程序开着，并检查 local_model.url 和 local_model.model。",
                f"The model server ({self.host}:{self.port}) did not answer properly: {cause}. "
                "Those exchanges stay unreviewed and the next run resumes. "
                "Check that it is running, and local_model.url and local_model.model.",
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

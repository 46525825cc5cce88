import json
import os
import socket
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from convkb.config.environment import Environment
from convkb.config.settings import defaults
from convkb.errors import ConvkbError
from convkb.ingest.progress import Progress
from convkb.review.model_server import Server
from convkb.review.reviewers import agreed_duties
from convkb.review.running import review_period
from convkb.text.times import Period

SAID = "仓库那把备用钥匙眼下在老周手里"
TROUBLE = {"title": "仓库的备用钥匙不在", "turns": [1], "status": "open"}


class Model(BaseHTTPRequestHandler):
    """Gives the server's `answers` in turn: what the model says, an HTTP status, or a function that does the reply."""

    def do_POST(self):
        self.server.requests.append((self.path, json.loads(self.rfile.read(int(self.headers["Content-Length"])))))
        answer = self.server.answers.pop(0) if self.server.answers else saying()
        if callable(answer):
            answer = answer(self)
        if answer is None:
            return
        choice = answer if isinstance(answer, dict) else {"message": {"content": answer}}
        body = json.dumps({"error": "model is required"} if answer == 400 else {"choices": [choice]}).encode()
        self.send_response(answer if isinstance(answer, int) else 200)
        self.send_header("Location", f"http://127.0.0.1:{self.server.server_port}/elsewhere")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


def saying(*troubles):
    return json.dumps({"troubles": troubles}, ensure_ascii=False)


@pytest.fixture
def server(machine):
    with ThreadingHTTPServer(("127.0.0.1", 0), Model) as server:
        server.requests, server.answers = [], []
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        machine.run("config", "local_model.url", f"http://127.0.0.1:{server.server_port}/v1")
        machine.run("config", "local_model.enabled", "true")
        machine.say("keys", SAID, "可以今天问他要回来。")
        yield server
        server.shutdown()


@pytest.fixture
def closed_port():
    """Ours, so that nobody else can be listening on it."""
    with socket.socket() as bound:
        bound.bind(("127.0.0.1", 0))
        yield bound.getsockname()[1]


def judge(machine):
    with machine.opened() as (store, env):
        done = review_period(store, env, Period.last_days(7, env.now), Progress(), agreed_duties(env))
    if done.failures:
        raise ConvkbError(*done.failures)
    return done


def with_settings(machine, changed):
    return Environment.read(machine.variables())._replace(settings=defaults() | changed)


def waiting(machine):
    return machine.json("review", "--status")["unreviewed"]


def test_it_is_off_by_default_and_reviews_in_the_cycle(machine, server):
    assert defaults()["local_model.enabled"] is False
    machine.run("config", "local_model.enabled", "false")
    machine.run("cycle")
    assert server.requests == []
    machine.run("config", "local_model.enabled", "true")
    server.answers = [saying(TROUBLE)]
    assert machine.json("cycle")["changed"]["model_notes"] == 1


@pytest.mark.parametrize(
    "answer",
    [
        f'<think>{{"troubles": 1}}</think>```json\n{saying(TROUBLE)}\n```',
        {"message": {"content": "", "reasoning_content": f"先想想。{saying(TROUBLE)}"}},
    ],
)
def test_its_answer_counts_like_an_assistants_and_nothing_is_asked_twice(machine, server, answer):
    server.answers = [answer]
    assert machine.json("review", "--model")["exchanges"] == 1 and judge(machine).exchanges == 0
    assert machine.rows("SELECT title, basis FROM v_troubles") == [(TROUBLE["title"], "reviewed")]
    assert [SAID in request["messages"][1]["content"] for _, request in server.requests] == [True]


def test_batches_fit_its_context(machine, server):
    machine.run("config", "local_model.context_tokens", "4096")
    machine.say("long", *(f"第 {number} 箱的货放在哪一层的货架上" * 3 for number in range(80)))
    assert judge(machine).exchanges == 41 and len(server.requests) > 1
    assert all(sum(len(said["content"]) for said in request["messages"]) < 3800 for _, request in server.requests)


def test_it_is_told_once_what_was_wrong(machine, server):
    server.answers = [saying(TROUBLE | {"turns": [7]}), saying(TROUBLE)]
    assert judge(machine).items == 1 and "1 到 1" in server.requests[1][1]["messages"][-1]["content"]


@pytest.mark.parametrize(
    ("answer", "reason"),
    [
        ("", "空的"),
        ({"message": {"content": ""}, "finish_reason": "length"}, "length"),
        ("今天天气不错", "JSON"),
        (400, "model is required"),
    ],
)
def test_a_failed_batch_stays_unreviewed_and_the_reason_reaches_cycle_and_doctor(machine, server, answer, reason):
    server.answers = [answer] * 8
    result = machine.invoke("cycle")
    assert result.exit_code == 1 and reason in result.stderr and waiting(machine) == 1
    assert reason in machine.invoke("doctor").stdout


def test_a_server_that_knows_no_schemas_is_asked_without(machine, server):
    server.answers = [400, saying(TROUBLE)]
    assert judge(machine).items == 1
    assert ["response_format" in request for _, request in server.requests] == [True, False]


def test_a_key_comes_from_the_named_variable(machine, server, monkeypatch):
    machine.run("config", "local_model.key_variable", "MODEL_KEY")
    with pytest.raises(ConvkbError, match="MODEL_KEY"):
        judge(machine)
    monkeypatch.setenv("MODEL_KEY", "invented")
    server.answers = [lambda handler: saying(TROUBLE | {"title": handler.headers["Authorization"][-8:]})]
    judge(machine)
    assert machine.rows("SELECT title FROM v_troubles") == [("invented",)]


def test_setup_takes_a_hosted_key_and_sends_it_nowhere_else(machine, server, programs, at_a_terminal):
    url, headers = f"http://127.0.0.1:{server.server_port}/v1", []
    (machine.store / "config.toml").unlink()
    server.answers = [lambda handler: headers.append(handler.headers["Authorization"]) or saying()] * 3
    asked = machine.invoke("setup", "--no-hooks", input=f"y\ny\n{url}\nsome-model\ninvented-key\n")
    assert asked.exit_code == 0 and SAID not in str(server.requests)
    machine.run("cycle")
    assert waiting(machine) == 0 and server.requests[1][1]["model"] == "some-model"
    (holder,) = [file for file in machine.store.rglob("*.*") if b"invented-key" in file.read_bytes()]
    assert "invented-key" not in asked.output + machine.run("config")
    assert os.name == "nt" or not holder.stat().st_mode & 0o077
    machine.run("config", "local_model.url", f"{url}/other")
    machine.say("more", "备用钥匙配好了吗", "配好了。")
    machine.run("cycle")
    assert headers == ["Bearer invented-key", "Bearer invented-key", None]


def test_alone_it_keeps_to_the_last_two_weeks_and_by_hand_knows_no_budget(machine, server):
    machine.say("old", "去年的合同放在哪个柜子", "二号柜。", at="2026-05-01T09:00")
    machine.run("cycle")
    machine.run("config", "review.daily_characters", "1")
    assert len(server.requests) == 1 and machine.json("review", "all", "--model")["exchanges"] == 1


def test_a_server_that_is_down_is_named(machine, server, closed_port):
    machine.run("config", "local_model.url", f"http://127.0.0.1:{closed_port}/v1")
    with pytest.raises(ConvkbError, match=str(closed_port)):
        judge(machine)


def test_no_redirect_is_followed_and_no_proxy_used(machine, server, closed_port, monkeypatch):
    monkeypatch.setenv("http_proxy", f"http://127.0.0.1:{closed_port}")
    server.answers = [307]
    with pytest.raises(ConvkbError, match="HTTP 307"):
        judge(machine)
    assert len(server.requests) == 1


def test_an_answer_that_trickles_for_ever_is_cut_off(machine, server):
    def trickle(handler):
        with suppress(OSError):
            handler.wfile.write(b"HTTP/1.0 200 OK\r\n\r\n")
            while not threading.Event().wait(0.05):
                handler.wfile.write(b" ")

    machine.run("config", "local_model.timeout_seconds", "1")
    server.answers = [trickle]
    with pytest.raises(ConvkbError, match="1 秒"):
        judge(machine)


def test_while_the_model_thinks_others_can_write_but_not_ask_it(machine, server):
    refusals = []

    def meanwhile(_):
        with machine.opened() as (store, env), store.locked(0):
            try:
                review_period(store, env, Period.last_days(7, env.now), Progress(), agreed_duties(env))
            except ConvkbError as error:
                refusals.append(error)
        return saying()

    server.answers = [meanwhile]
    assert judge(machine).exchanges == 1
    assert len(refusals) == len(server.requests) == 1


@pytest.mark.parametrize("url", ["http://model.invalid/v1", "http://127.0.0.1.invalid/v1", "https://192.0.2.1/v1"])
def test_another_host_needs_the_persons_yes(machine, url):
    """`Server.of` only reads the setting; nothing is looked up or connected to."""
    env = with_settings(machine, {"local_model.url": url})
    with pytest.raises(ConvkbError, match="allow_remote"):
        Server.of(env)
    assert Server.of(env._replace(settings=env.settings | {"local_model.allow_remote": True})).host in url


@pytest.mark.parametrize("url", ["", "file:///model", "http://[::1", "http://a:b@model.invalid", "http://a.invalid:x"])
def test_a_malformed_address_is_explained(machine, url):
    with pytest.raises(ConvkbError, match=r"local_model\.url"):
        Server.of(with_settings(machine, {"local_model.url": url}))

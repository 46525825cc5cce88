import json
import socket
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from convkb.config.settings import defaults
from convkb.errors import ConvkbError
from convkb.review.local_model import Judged, judge_new_episodes
from convkb.review.model_server import Server

SAID = "仓库那把备用钥匙眼下在老周手里"
TRUE_NOTE = {"turn": 1, "kind": "lesson", "quote": "备用钥匙眼下在老周手里"}


class Model(BaseHTTPRequestHandler):
    """Gives the server's `answers` in turn: what the model says, an HTTP status, or a function that does the reply."""

    def do_POST(self):
        self.server.requests.append((self.path, json.loads(self.rfile.read(int(self.headers["Content-Length"])))))
        answer = self.server.answers.pop(0) if self.server.answers else saying()
        if callable(answer):
            answer = answer(self)
        if answer is None:
            return
        body = json.dumps({"choices": [{"message": {"content": answer}}]}).encode()
        self.send_response(answer if isinstance(answer, int) else 200)
        self.send_header("Location", f"http://127.0.0.1:{self.server.server_port}/elsewhere")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


def saying(*notes):
    return json.dumps({"notes": notes}, ensure_ascii=False)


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
        return judge_new_episodes(store, env)


def from_model(machine):
    return machine.rows("SELECT kind, quote FROM v_insights WHERE origin = 'model'")


def test_it_is_off_by_default(machine, server):
    assert defaults()["local_model.enabled"] is False
    machine.run("config", "local_model.enabled", "false")
    assert judge(machine) == Judged() and server.requests == []


def test_a_true_quote_becomes_an_insight_and_nothing_is_asked_twice(machine, server):
    machine.say("old", "去年的台账放在二楼的铁皮柜", "知道了。", at="2026-06-01T09:00")
    server.answers = [f"<think>{{hm}}</think>```json\n{saying(TRUE_NOTE)}\n```"]
    assert judge(machine) == Judged(episodes=1, notes=1)
    machine.run("ingest", "--rebuild")
    assert judge(machine) == Judged()
    assert from_model(machine) == [("lesson", TRUE_NOTE["quote"])]
    [(path, request)] = server.requests
    assert path == "/v1/chat/completions"
    assert [SAID in message["content"] for message in request["messages"]] == [False, True]


def test_only_the_new_part_of_an_episode_is_sent(machine, server):
    judge(machine)
    machine.say("keys", SAID, "可以今天问他要回来。", "老周说钥匙下午送回仓库", "好。")
    judge(machine)
    sent = server.requests[-1][1]["messages"][1]["content"]
    assert "下午送回" in sent and SAID not in sent


def test_a_long_episode_is_read_whole_in_bounded_parts(machine, server):
    turns = [f"仓库钥匙第{number}把，" + "放在仓库钥匙柜里，" * 40 for number in range(12)]
    machine.say("long", *(text for turn in turns for text in (turn, "记下了。")), at="2026-07-31T11:00")
    assert judge(machine).waiting == 0
    sent = [request["messages"][1]["content"] for _, request in server.requests]
    assert max(map(len, sent)) < 3000
    assert all("".join(sent).count(f"第{number}把") == 1 for number in range(12))


@pytest.mark.parametrize(
    "answer",
    [
        "Sure! Here is a poem.",
        '{"notes": 3}',
        '{"notes": [{"kind": "lesson", "quo',
        saying(TRUE_NOTE | {"quote": "钥匙在老李的抽屉里"}),
        saying(TRUE_NOTE | {"quote": "可以今天问他要回来", "turn": 2}),
        saying(TRUE_NOTE | {"kind": "resolved"}),
        saying(TRUE_NOTE | {"kind": ["lesson"]}),
        saying(TRUE_NOTE, None, TRUE_NOTE | {"quote": "从来没说过的话"}),
    ],
)
def test_nonsense_changes_nothing(machine, server, answer):
    server.answers = [answer]
    assert judge(machine) == Judged(episodes=1, discarded=1)
    assert from_model(machine) == []


def test_a_server_that_knows_no_schemas_is_asked_without(machine, server):
    server.answers = [400, saying(TRUE_NOTE)]
    assert judge(machine).notes == 1
    assert ["response_format" in request for _, request in server.requests] == [True, False]


def test_a_failure_keeps_what_was_done_and_the_next_run_resumes(machine, server):
    machine.say("printer", "三楼的打印机换了新硒鼓", "好。", at="2026-07-31T10:00")
    machine.say("plants", "前台的绿萝搬到了窗边", "好。", at="2026-07-31T11:00")
    server.answers = [saying(TRUE_NOTE), 500]
    with pytest.raises(ConvkbError, match="HTTP 500"):
        judge(machine)
    assert len(from_model(machine)) == 1
    assert judge(machine).episodes == 2
    assert ["硒鼓" in str(request) for _, request in server.requests] == [False, True, False, True]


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
                judge_new_episodes(store, env)
            except ConvkbError as error:
                refusals.append(error)
        return saying()

    server.answers = [meanwhile]
    assert judge(machine).episodes == 1
    assert len(refusals) == len(server.requests) == 1


@pytest.mark.parametrize("url", ["http://model.invalid/v1", "http://127.0.0.1.invalid/v1", "https://192.0.2.1/v1"])
def test_another_host_needs_the_persons_yes(url):
    """`Server.of` only reads the setting; nothing is looked up or connected to."""
    settings = defaults() | {"local_model.url": url}
    with pytest.raises(ConvkbError, match="allow_remote"):
        Server.of(settings)
    assert Server.of(settings | {"local_model.allow_remote": True}).host in url


@pytest.mark.parametrize("url", ["", "file:///model", "http://[::1", "http://a:b@model.invalid", "http://a.invalid:x"])
def test_a_malformed_address_is_explained(url):
    with pytest.raises(ConvkbError, match=r"local_model\.url"):
        Server.of(defaults() | {"local_model.url": url})

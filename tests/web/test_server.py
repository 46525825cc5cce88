"""`serve` over plain HTTP: who is let in, ports, failures, and the review actions."""

import re
import signal
import socket
import subprocess
import sys
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from tests.support.machine import tool
from tests.web.conftest import Served

PAGES = ("", "open", "inbox", "conversations", "diaries", "profile", "timeline", "closed", "brief?week=2026-07-27")
PRIVATE = "记得提醒我明天给房东交房租"


def test_only_the_printed_address_and_the_own_forms_are_answered(machine, serve):
    machine.say("rent", PRIVATE, "好的。")
    served = serve()
    page = served.send("open")
    assert PRIVATE in page.text
    assert "default-src 'none'" in page.headers["Content-Security-Policy"]
    assert "unsafe" not in page.headers["Content-Security-Policy"]
    assert page.headers["Cache-Control"] == "no-store"
    assert served.send("open", Host=f"localhost:{served.port}").status == 200

    form = {"id": page.field("id"), "verdict": "dismiss"}
    signed = form | {"csrf": page.field("csrf")}
    refused = [
        served.send("/open"),
        served.send(f"/{'0' * 32}/open"),
        served.send("/%E4%B8%AD/open"),
        served.send("open", Host=f"other.invalid:{served.port}"),
        served.send("mark", signed, Origin="http://other.invalid"),
        served.send("mark", signed, Origin="null"),
        served.send("mark", form),
        served.send("mark", form | {"csrf": "不对"}),
    ]
    assert [reply.status for reply in refused] == [403] * len(refused)
    assert not any(PRIVATE in reply.text or served.root in reply.text for reply in refused)
    assert served.send(f"mark?id={form['id']}&verdict=dismiss&csrf={signed['csrf']}").status == 405
    assert machine.rows("SELECT * FROM verdicts") == []

    done = served.send("mark", signed | {"back": "//other.invalid/"}, Origin=f"http://127.0.0.1:{served.port}")
    assert done.status == 303 and done.headers["Location"].startswith(served.root)
    assert PRIVATE not in served.send("open").text


def test_an_empty_store_in_both_languages_and_wrong_addresses(machine, serve):
    served = serve()
    assert "convkb demo" in served.send("").text
    wrong = ("nowhere", "show", "show?id=m00000000", "?day=0001-01-01", "?day=soon", "diaries/x", "answer?to=x")
    for address in (*wrong, "proposal?id=p00000", "undo?id=u00000", "merge?id=x", "brief?week=x", "search?to=x"):
        reply = served.send(address)
        assert reply.status in (400, 404) and 'role="alert"' in reply.text, address

    machine.run("config", "language", "en")
    for name in PAGES:
        reply = served.send(name)
        assert reply.status == 200 and not re.search("[一-鿿]", reply.text), name
    assert "No conversations yet" in served.act("ask", question='" OR *').text


@pytest.mark.skipif(sys.platform == "win32", reason="Ctrl+C cannot be sent to one process")
def test_a_busy_port_gives_way_to_the_next_and_ctrl_c_ends_quietly(serve):
    with socket.create_server(("127.0.0.1", 0)) as busy:
        taken = busy.getsockname()[1]
        served = serve(taken)
    assert served.port > taken and served.send("").status == 200
    served.process.send_signal(signal.SIGINT)
    _, errors = served.process.communicate(timeout=60)
    assert errors.decode().strip() == f"端口 {taken} 被占用了，改用 {served.port}。"
    assert served.process.returncode == 0


def test_without_the_extra_it_says_what_to_install(machine, monkeypatch):
    monkeypatch.setitem(sys.modules, "flask", None)
    result = machine.invoke("serve")
    assert result.exit_code == 1
    assert "[web]" in result.stderr and "pip install flask waitress" in result.stderr


def test_accepting_merging_and_declining(machine, serve):
    machine.say("one", "我决定了，年会就在郊区的农庄办", "好的。", at="2026-07-20T09:00")
    machine.say("two", "我决定了，今年聚餐去乡下", "好的。", at="2026-07-22T09:00")
    machine.say("three", "记住，以后合同都要先给法务看一遍再寄出", "好的。")
    served = serve()
    decided = dict(machine.rows("SELECT session, id FROM v_insights WHERE kind = 'decision'"))
    farm, dinner = decided["one"], decided["two"]
    assert f'name="value" value="{farm}"' in served.send(f"merge?id={dinner}").text

    merged = served.act("mark", id=dinner, verdict="same", value=farm)
    assert "已合并" in merged.text and "说过 2 次" in merged.text
    assert "说过 2 次" not in served.act("mark", id=dinner, verdict="split", back=served.root + "inbox").text
    assert "说过 2 次" in served.act("mark", id=dinner, verdict="same", value=farm).text
    assert "农庄" not in served.act("mark", id=dinner, verdict="accept", back=served.root + "inbox").text

    proposal = machine.json("promote")["proposals"][0]["id"]
    assert "已忽略" in served.act("mark", id=proposal, verdict="dismiss").text
    assert "法务" not in served.send("inbox").text


def test_a_mark_reaches_the_written_diary_and_a_noted_trait_comes_back(machine, serve):
    machine.say("rent", PRIVATE, "好的。", "我决定了，年会就在郊区的农庄办", "好的。")
    trait = machine.json("note", "trait", "做事喜欢先列清单")["notes"][0]["id"]
    diary = Path(machine.json("report", "today")["path"])
    [(decision,)] = machine.rows("SELECT id FROM v_insights WHERE kind = 'decision'")
    assert decision[:9] in diary.read_text("utf-8")
    served = serve()
    served.act("mark", id=decision, verdict="dismiss")
    assert decision[:9] not in diary.read_text("utf-8")

    assert "先列清单" not in served.act("mark", id=trait, verdict="dismiss", back=served.root + "profile").text
    assert all(words in served.send("closed?how=dismissed").text for words in ("先列清单", "农庄"))
    assert "先列清单" in served.act("mark", id=trait, verdict="reopen", back=served.root + "profile").text
    assert served.act("mark", id="habit:none", verdict="dismiss").status == 400


def test_the_brief_can_be_narrowed_to_a_project_that_is_not_private(machine, serve):
    for project in ("仓库", "网店", "私事"):
        machine.say(
            project,
            f"写一份{project}的盘点表",
            *tool("Write", file_path=f"{project}盘点.xlsx"),
            "写好了。",
            project=project,
        )
    machine.run("config", "report.private_projects", "私事")
    served = serve()
    whole, narrowed = (served.send(f"brief?week=2026-07-31{rest}").text for rest in ("", "&project=1"))
    assert "仓库盘点" in whole and "私事" not in whole
    assert "仓库盘点" in served.send(served.act("ask", question="帮我写周报").headers["Location"]).text
    assert "网店盘点" in narrowed and "仓库盘点" not in narrowed


def test_a_file_that_changed_after_its_diff_is_left_alone(machine, serve):
    machine.say("rule", "记住，以后合同都要先给法务看一遍再寄出", "好的。")
    served, proposal = serve(), machine.json("promote")["proposals"][0]
    token = served.send(f"proposal?id={proposal['id']}").field("token")
    memory = machine.path / proposal["target"]
    memory.parent.mkdir(parents=True, exist_ok=True)
    memory.write_bytes(b"- mine\n")
    reply = served.act("apply", id=proposal["id"], token=token)
    assert "没有做任何改动" in reply.text and "运行一次" not in reply.text and reply.field("token") != token
    assert memory.read_bytes() == b"- mine\n"


def test_a_strategy_waits_in_the_inbox_and_then_stands_in_profile_and_timeline(machine, serve):
    machine.run("config", "evolution.evolution_rate", "0.9")
    for day in (20, 24, 28):
        machine.say(f"day{day}", "以后导出表格都用竖版，不要用横版", "好的。", at=f"2026-07-{day}T15:00")
    [strategy] = machine.json("profile")["strategies"]
    served = serve()
    assert strategy["id"] in served.send("inbox").text
    assert "已确认" in served.act("mark", id=strategy["id"], verdict="accept").text
    assert "建议助手今后这样做" not in served.send("inbox").text
    assert strategy["text"] in served.send("profile").text
    assert "你采纳了" in served.send("timeline").text


def test_forgetting_beside_a_running_server_leaves_no_word_and_is_noticed(machine, serve):
    machine.say("rent", PRIVATE, "好的。")
    served = serve()
    before = served.send("pulse").text
    assert served.send("pulse").text == before
    machine.run("forget", "rent", "--yes")
    assert served.send("pulse").text != before
    assert served.send("show?id=rent").status == 404
    assert not any("房东".encode() in file.read_bytes() for file in machine.store.glob("convkb.db*"))


def test_the_address_on_the_browsers_command_line_works_once(machine):
    pytest.importorskip("flask", reason="the extra [web] is not installed")
    script = "import webbrowser; webbrowser.open = print; from convkb.cli import main; main(['serve', '--port', '0'])"
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    variables = machine.variables() | {"PYTHONIOENCODING": "utf-8"}
    with subprocess.Popen([sys.executable, "-u", "-c", script], env=variables, **pipes) as process:
        try:
            served = Served(process)
            given = urlsplit(next(line for line in process.stdout if line.startswith(b"http")).decode().strip()).path
            assert given != served.root
            first = served.send(given)
            assert (first.status, first.headers["Location"]) == (303, served.root)
            assert [served.send(path).status for path in (given, f"{given}timeline", served.root)] == [403, 403, 200]
        finally:
            process.kill()

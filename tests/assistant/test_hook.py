"""What the hook reads of an event, and its deadline. test_context.py has what it says."""

import json
import subprocess
import threading

import pytest

from convkb.cli import hook

START = '{"hook_event_name": "SessionStart", "session_id": "new"}'
AGAIN, OTHER = "导出表格在 Excel 里又乱码了", "帮我订一间会议室"
WRAPPER = f'<system-reminder data-role="user-context">{"回答 <user_query> 里的问题。" * 500}</system-reminder>\n'


def wrapped(*turns):
    return "\n".join(f"{WRAPPER}<user_query>{turn}</user_query>" for turn in turns)


@pytest.mark.parametrize(
    ("prompt", "reminds"),
    [
        (AGAIN, True),
        (WRAPPER + AGAIN, True),
        (wrapped(OTHER, OTHER, AGAIN), True),
        (wrapped(*[OTHER] * 300, AGAIN), True),
        (wrapped(AGAIN) + WRAPPER, True),
        (wrapped(AGAIN, OTHER), False),
        (wrapped(AGAIN) + OTHER, False),
    ],
    ids=["bare", "no tag", "last", "long session", "wrapper behind", "earlier", "earlier than a bare one"],
)
def test_only_the_last_query_is_answered(machine, prompt, reminds):
    machine.say("old", "导出的表格用 Excel 打开全是乱码，还是不行", "换一种编码。", at="2026-07-01T09:00")
    machine.run("ingest")
    event = {"hook_event_name": "UserPromptSubmit", "session_id": "new", "prompt": prompt}
    assert bool(machine.run("context", "--hook", input=json.dumps(event))) == reminds


def test_an_answer_that_is_late_is_not_waited_for(machine, monkeypatch):
    hook_has_ended = threading.Event()
    monkeypatch.setattr(hook, "_PATIENCE_SECONDS", 0)
    monkeypatch.setattr(hook, "_event", lambda: hook_has_ended.wait() and {})
    monkeypatch.setattr(hook, "_answer", lambda *_: "late")
    assert machine.run("context", "--hook") == ""
    hook_has_ended.set()


def test_the_installed_hook_runs_with_no_path_from_any_folder(machine, tmp_path):
    (machine.path / ".workbuddy").mkdir()
    machine.store = machine.path / "我的 资料"
    machine.run("note", "todo", "给房东寄合同")
    machine.run("setup", "--hooks", "--yes")
    (machine.path / "click.py").write_text("raise SystemExit('shadowed')")
    # The hook's own process gets no deadline either, so that a busy machine cannot make it give up.
    (tmp_path / "sitecustomize.py").write_text("from convkb.cli import hook\nhook._PATIENCE_SECONDS = None\n")
    settings = json.loads((machine.path / ".workbuddy" / "settings.json").read_bytes())
    line = settings["hooks"]["SessionStart"][0]["hooks"][0]["command"]
    bare = {name: value for name, value in machine.variables().items() if name not in ("PATH", "CONVKB_HOME")}
    bare["PYTHONPATH"] = str(tmp_path)
    done = subprocess.run(line, shell=True, input=START.encode(), env=bare, cwd=machine.path, capture_output=True)
    assert "给房东寄合同" in json.loads(done.stdout)["hookSpecificOutput"]["additionalContext"]

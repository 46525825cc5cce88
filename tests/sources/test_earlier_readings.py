"""What the readers of format 2 stored wrongly is mended, although the transcripts are gone."""

import shutil

import pytest

from tests.ingest.transcripts import iso
from tests.store.sample_store import STORES


@pytest.fixture
def stored(machine):
    """Add a session to a store of format 2, as its readers would have."""
    machine.store.mkdir()
    shutil.copyfile(STORES / "format-2.db", machine.store / "convkb.db")

    def add(session, source, *texts, cwd=None, project=None, path=None):
        ((session_id,),) = machine.rows(
            """INSERT INTO sessions (session, source, cwd, project, started_at, ended_at, attended)
            VALUES (?1, ?2, ?3, ?4, ?5, ?5, 1) RETURNING id""",
            *(session, source, cwd, project, iso(0)),
        )
        for number, text in enumerate(texts):
            machine.rows(
                """INSERT INTO messages (key, session_id, role, origin, sent_at, position, text, unwrapped)
                VALUES (?, ?, ?, 'typed', ?, ?, ?, 1)""",
                *(f"m{session}{number}", session_id, ("user", "assistant")[number % 2], iso(number), number, text),
            )
        machine.rows("INSERT OR IGNORE INTO holdings SELECT id, session_id, sent_at, position FROM messages")
        if path:
            machine.rows("INSERT INTO cursors VALUES (?, -1, 0, ?, ?, 0, 0, 0, '{}')", path, source, session)

    return add


def test_workbuddys_sessions_are_known_by_their_file_or_their_folder(machine, stored):
    stored("x1", "codebuddy", "一", path="C:\\Users\\苏禾\\.workbuddy\\projects\\d-shop\\x1.jsonl")
    stored("x2", "codebuddy", "二", cwd="/Users/suhe/WorkBuddy/2026-05-12-task-3", project="2026-05-12-task-3")
    stored("x3", "codebuddy", "三", cwd="/w/shop", project="shop", path="/home/suhe/.codebuddy/projects/p/x3.jsonl")
    machine.run("ingest")
    rows = machine.rows("SELECT source, project FROM v_sessions WHERE session LIKE 'x_' ORDER BY session")
    assert rows == [("workbuddy", None), ("workbuddy", None), ("codebuddy", "shop")]


def test_prompts_that_programs_sent_stop_being_the_persons(machine, stored):
    rule = "记住，以后金额一律保留两位小数"
    stored("x1", "claude", f'<scheduled-task name="sales" file="f">\n{rule}\n</scheduled-task>', "好。", "漏了城南店")
    stored("x2", "codex", f"Automation: 查死链\nAutomation ID: links\n\n{rule}", "没有。")
    stored("x3", "openclaw", f"Write a dream diary entry from these memory fragments:\n- {rule}", "夜里……")
    stored("x4", "openclaw", f"Context:\n<active_memory_plugin>\n{rule}\n</active_memory_plugin>\n\n订多少牛奶")
    stored("x5", "workbuddy", f"<message_quote type='text'>{rule}</message_quote>\n换一个")
    machine.run("ingest")
    turns = machine.rows("SELECT text FROM v_turns WHERE session LIKE 'x_' ORDER BY session, seq")
    assert [text for (text,) in turns] == ["好。", "漏了城南店", "没有。", "订多少牛奶", "换一个"]
    assert "两位小数" not in machine.run("promote")

"""What each app does that fixtures/ingest has no case for."""

import json

import pytest
import zstandard

from tests.ingest.transcripts import (
    buddy,
    buddy_file,
    claude,
    claude_file,
    claw_file,
    codex,
    codex_file,
    codex_item,
    codex_turn,
    configure,
    encoded,
    iso,
    pi,
    pi_file,
    pi_header,
    put,
    taken_in,
    uid,
)

CALLS = "SELECT name, target, outcome, error FROM tool_calls ORDER BY called_at, id"


def test_workbuddy_selection_keeps_the_quote_and_loses_the_reminder(machine):
    quote = '@selection:"表" <selection_quote>三月 200</selection_quote>'
    typed = f"<user_query>{quote}<system-reminder>x</system-reminder> 对吗</user_query>"
    assert taken_in(machine, buddy_file(machine), buddy(1, "user", typed)) == [f"{quote} 对吗"]


def test_workbuddy_scheduled_prompt_behind_a_new_wrapper_is_marked(machine):
    reminder = "<system-reminder><automation_system_reminder>x</automation_system_reminder></system-reminder>"
    typed = f"<brand_new>x</brand_new>{reminder}<user_query>写日报</user_query>"
    assert taken_in(machine, buddy_file(machine), buddy(1, "user", typed), buddy(2, "assistant", "写好了")) == []
    assert machine.rows("SELECT origin, text FROM messages WHERE role = 'user'") == [("scheduled", "写日报")]


def test_a_notice_with_the_id_of_a_reply_does_not_remove_it(machine):
    taken_in(machine, buddy_file(machine), buddy(1, "user", "写周报"), buddy(2, "assistant", "本周"))
    notice = buddy(2, "assistant", "Interrupted by user", providerData={"skipRun": True})
    taken_in(machine, buddy_file(machine), notice, mode="ab")
    assert machine.texts("assistant") == ["本周"]


def test_workbuddy_failures_hide_behind_completed(machine):
    def run(number, name, arguments, output, **result):
        call = {"type": "function_call", "callId": f"c{number}", "name": name, "arguments": json.dumps(arguments)}
        outcome = {"type": "function_call_result", "callId": f"c{number}", "status": "completed", "output": output}
        return call, outcome | {"providerData": {"toolResult": result}}

    taken_in(
        machine,
        buddy_file(machine),
        buddy(1, "user", "跑一下"),
        *run(1, "Bash", {"command": "make"}, {"type": "text", "text": "boom"}, rawResponse={"exitCode": 2}),
        *run(2, "Read", {"file_path": "七月.csv"}, "Error: missing"),
        *run(3, "DeferExecuteTool", {"toolName": "Write", "params": {"file_path": "a.md"}}, "long output"),
        run(4, "Skill", {"skill": "周报"}, "")[0],
    )
    assert machine.rows(CALLS) == [
        ("Bash", "make", "failed", "boom"),
        ("Read", "七月.csv", "failed", "Error: missing"),
        ("Write", "a.md", "ok", None),
        ("Skill", "周报", None, None),
    ]


@pytest.mark.parametrize("copy_first", [False, True])
def test_a_branch_with_rewritten_ids_doubles_nothing(machine, copy_first):
    original = [buddy(1, "user", "继续"), buddy(2, "assistant", "好"), buddy(3, "user", "继续")]
    copy = [record | {"id": uid(record["id"]), "forkedAt": 5} for record in original[:2]] + [
        buddy(9, "user", "换个做法")
    ]
    for name, records in sorted({"a": original, "b": copy}.items(), reverse=copy_first):
        taken_in(machine, buddy_file(machine, name), *records)
    turns = machine.rows("SELECT session, text FROM v_turns ORDER BY sent_at")
    assert turns == [("a", "继续"), ("a", "好"), ("a", "继续"), ("b", "换个做法")]


def test_more_wrapper_tags_apply_to_what_was_already_read(machine):
    typed = "<公司背景>内部</公司背景>汇总报销单"
    assert taken_in(machine, buddy_file(machine), buddy(1, "user", typed), buddy(2, "user", "<memo>x</memo>")) != []
    configure(machine, '[sources]\nwrapper_tags = ["公司背景", "<memo>"]')
    machine.run("ingest")
    assert machine.texts() == ["汇总报销单"]


def test_claude_words_after_a_slash_command_are_kept_but_settings_are_not(machine):
    setting = "<command-name>/model</command-name><command-args>opus</command-args>"
    request = "<command-message>review</command-message><command-args>检查运费的算法</command-args>"
    records = (claude(1, "user", setting), claude(2, "user", request))
    assert taken_in(machine, claude_file(machine), *records) == ["检查运费的算法"]


def test_claude_reminder_in_a_block_after_the_prompt_is_cut(machine):
    blocks = [{"type": "text", "text": text} for text in ("总价算错了", "<system-reminder>x</system-reminder>")]
    assert taken_in(machine, claude_file(machine), claude(1, "user", blocks)) == ["总价算错了"]


def test_claude_queued_words_without_a_uuid_are_kept_once_across_a_fork(machine):
    def queued(prompt):
        return {"type": "attachment", "timestamp": iso(2), "attachment": {"type": "queued_command", "prompt": prompt}}

    history = [claude(1, "user", "总价算错了"), queued("运费也看"), queued([{"type": "text", "text": "还有税"}])]
    taken_in(machine, claude_file(machine, "a"), *history)
    said = taken_in(machine, claude_file(machine, "b"), *history, claude(9, "user", "重来"))
    assert said == ["总价算错了", "运费也看", "还有税", "重来"]


def test_claude_titles_rank_and_old_sub_agent_files_are_left_out(machine):
    put(claude_file(machine, "agent-a1b2"), encoded(claude(5, "user", "子任务")))
    titles = [{"type": "custom-title", "customTitle": "运费"}, {"type": "ai-title", "aiTitle": "算价"}]
    taken_in(machine, claude_file(machine), claude(1, "user", "总价算错了"), *titles)
    taken_in(machine, claude_file(machine), {"type": "summary", "summary": "旧的"}, mode="ab")
    assert machine.rows("SELECT session, title FROM v_sessions") == [("s1", "运费")]


def test_codex_event_replaces_its_provisional_twin(machine):
    said = taken_in(machine, codex_file(machine), codex_item(1, "user", "订阅源坏了 <image>"))
    assert said == ["订阅源坏了 <image>"]
    event = codex(2, "event_msg", type="user_message", message="订阅源坏了")
    assert taken_in(machine, codex_file(machine), event, mode="ab") == ["订阅源坏了"]


def test_codex_rollout_compressed_archived_and_continued(machine):
    history = encoded(codex(0, "session_meta", id="s1", cwd="/w/feed"), *codex_turn(1, "t1", "订阅源坏了", "修好了"))
    plain = put(codex_file(machine), history)
    machine.run("ingest")
    put(machine.path / ".codex/archived_sessions" / f"{plain.name}.zst", zstandard.compress(history))
    plain.unlink()
    put(codex_file(machine, "s2", ".jsonl.zst"), zstandard.compress(encoded(*codex_turn(20, "t3", "加个图标", "好"))))
    put(machine.path / ".codex/session_index.jsonl", encoded({"id": "s1", "thread_name": "修订阅"}))
    segment = [codex(9, "session_meta", id="other"), *codex_turn(10, "t2", "再试试", "行")]
    assert taken_in(machine, codex_file(machine, "s1_2"), *segment) == ["订阅源坏了", "再试试", "加个图标"]
    assert machine.rows("SELECT session, title FROM v_sessions ORDER BY 1") == [("s1", "修订阅"), ("s2", "加个图标")]


def test_codex_rollout_that_cannot_be_decompressed_is_reported(machine):
    path = put(codex_file(machine, ending=".jsonl.zst"), b"not compressed")
    assert f"[WARN-E01] {path}" in machine.invoke("ingest").stderr


def test_codex_rewriting_a_rollout_in_its_new_format_doubles_nothing(machine):
    taken_in(machine, codex_file(machine), codex_item(1, "user", "订阅源坏了"), codex_item(2, "assistant", "修好了"))
    keys = machine.rows("SELECT message, text FROM v_turns")
    taken_in(machine, codex_file(machine), *codex_turn(1, "t1", "订阅源坏了", "修好了"))
    assert machine.rows("SELECT message, text FROM v_turns") == keys


def test_codex_patches_exit_codes_and_heartbeats(machine):
    patch = "*** Begin Patch\n*** Add File: a.py\n+x\n*** Update File: b.py\n"
    said = taken_in(
        machine,
        codex_file(machine),
        codex_item(1, "user", "<heartbeat>check</heartbeat>"),
        codex_item(2, "user", "<in-app-browser-context a>x</in-app-browser-context>看看这页"),
        codex(3, "response_item", type="custom_tool_call", call_id="a", name="apply_patch", input=patch),
        codex(4, "response_item", type="function_call", call_id="b", name="exec_command", arguments='{"cmd": "make"}'),
        codex(5, "response_item", type="function_call_output", call_id="b", output="Exit code: 1\nOutput:\nboom"),
    )
    assert said == ["看看这页"]
    assert machine.rows(CALLS) == [
        ("apply_patch", "a.py", None, None),
        ("apply_patch", "b.py", None, None),
        ("exec_command", "make", "failed", "boom"),
    ]


@pytest.mark.parametrize(
    ("written", "words"),
    [
        ("[media attached: /m/a.png (image/png)]\nTo send an image back, use the tool.\n这是发票", "这是发票"),
        ("[media attached: /m/a[1].png] 看看 [这个]", "看看 [这个]"),
        ("[message_id: om_1]\n[Fri 2026-07-10 09:00 GMT+8] 带合同", "带合同"),
        (
            "[Queued messages while agent was busy]\n\n---\nQueued #1\n[message_id: 7]\n订票\n\n---\nQueued #2\n订房",
            "订票\n订房",
        ),
    ],
)
def test_openclaw_envelopes(machine, written, words):
    assert taken_in(machine, claw_file(machine), pi_header(), pi(1, "user", written)) == [words]


def test_openclaw_group_chat_is_marked_and_archived_files_are_read(machine):
    envelope = 'Conversation info (untrusted metadata):\n```json\n{"is_group_chat": true}\n```\n'
    taken_in(
        machine, claw_file(machine, "s1.jsonl.deleted.2026-08-01"), pi_header(), pi(1, "user", envelope + "几点开会")
    )
    assert machine.rows("SELECT origin, text FROM messages") == [("group", "几点开会")]


def test_openclaw_sub_agent_takes_back_its_greeting(machine):
    taken_in(machine, claw_file(machine), pi_header(), pi(1, "assistant", "开始了"))
    taken_in(machine, claw_file(machine), pi(2, "user", "[Subagent Context] 查"), pi(3, "assistant", "好"), mode="ab")
    assert machine.rows("SELECT * FROM v_turns") == machine.rows("SELECT * FROM v_sessions") == []


def test_pi_upgrading_a_file_gives_it_ids_and_doubles_nothing(machine):
    entries = [pi(1, "user", '<skill name="a">x</skill>\n继续'), pi(2, "assistant", "好"), pi(3, "user", "继续")]
    taken_in(machine, pi_file(machine), pi_header(version=1), *(entry | {"id": None} for entry in entries))
    said = taken_in(machine, pi_file(machine), pi_header(), *entries, pi(4, "user", "停"))
    assert said == ["继续", "继续", "停"]


def test_pi_short_ids_do_not_join_unrelated_messages(machine):
    taken_in(machine, pi_file(machine, "a"), pi_header("a"), pi(1, "user", "一"))
    other = pi(1, "user", "二") | {"timestamp": iso(50)}
    assert taken_in(machine, pi_file(machine, "b"), pi_header("b"), other) == ["一", "二"]


def test_a_first_message_without_a_time_stays_first(machine):
    taken_in(machine, buddy_file(machine), buddy(1, "user", "写周报", timestamp=None), buddy(2, "assistant", "好"))
    assert machine.rows("SELECT text, sent_at FROM v_turns ORDER BY seq") == [("写周报", iso(2)), ("好", iso(2))]


def test_a_file_that_holds_only_metadata_is_no_fault(machine, tmp_path):
    snapshot = {"type": "file-history-snapshot", "snapshot": {}}
    put(claude_file(machine), encoded(snapshot, {"type": "agent-name", "agentName": "shop"}))
    assert machine.json("ingest")["skipped"] == 0
    assert machine.json("ingest", put(tmp_path / "given.jsonl", encoded(snapshot)))["skipped"] == 0
    put(claude_file(machine, "new"), encoded(snapshot, {"type": "turn", "text": "总价算错了"}))
    assert machine.json("ingest")["skipped"] == 1


def test_codex_citations_and_buttons_are_no_prose(machine):
    reply = '提交了。\n\n::git-commit{cwd="/w"}\n\n<oai-mem-citation>\nMEMORY.md:1\n</oai-mem-citation>'
    taken_in(machine, codex_file(machine), *codex_turn(1, "turn", "提交", reply))
    assert machine.texts("assistant") == ["提交了。"]


def test_claudes_own_text_is_no_title_and_no_reason_for_refusing(machine):
    said = "The user doesn't want to proceed with this tool use. To tell you how to proceed, the user said:\n"
    clarify = {"type": "tool_result", "is_error": True, "content": f"{said}The user wants to clarify these questions."}
    title = {"type": "custom-title", "customTitle": "<local-command-caveat>Caveat: The messages (Branch)"}
    records = claude(1, "user", "做一张价目表"), claude(2, "user", [clarify]), title
    assert taken_in(machine, claude_file(machine), *records) == ["做一张价目表"]
    assert machine.rows("SELECT title FROM sessions") == [(None,)]


def test_codebuddy_commands_keep_only_what_was_typed_after_them(machine):
    def command(second, typed, prompt):
        block = {"type": "input_text", "text": prompt, "providerData": {"content": typed}}
        return buddy(second, "user", "", content=[block])

    records = command(1, "/init", "Please analyze"), command(2, "/review 看看运费", "You are a reviewer: 看看运费")
    assert taken_in(machine, buddy_file(machine), *records, command(3, "/tmp 满了", "/tmp 满了")) == [
        "看看运费",
        "/tmp 满了",
    ]


def test_codebuddy_branch_with_no_mark_repeats_nothing(machine):
    said = buddy(1, "user", "写价目表", providerData={"conversationRequestId": "r"})
    taken_in(machine, buddy_file(machine, "a"), said | {"sessionId": "a"})
    later = buddy(2, "user", "换个思路", sessionId="b")
    assert taken_in(machine, buddy_file(machine, "b"), said | {"id": uid("copy")}, later) == ["写价目表", "换个思路"]

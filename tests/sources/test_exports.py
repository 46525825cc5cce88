"""The exports of DeepSeek, ChatGPT and Claude.ai."""

import json

import pytest

from convkb.ingest import bundles, exports, run
from convkb.ingest.progress import Progress
from tests.ingest.transcripts import configure, contents, iso, put, uid
from tests.sources.exported import EXPORTERS, TALK, chatgpt, claude_ai, deepseek, listed, zipped

TURNS = "SELECT text, origin FROM messages WHERE role = 'user' ORDER BY sent_at"
RULE = "记住，以后周报都用英文写"
each_app = pytest.mark.parametrize("app", EXPORTERS)


def taken_in(machine, *conversations, name="conversations.json"):
    return machine.json("ingest", put(machine.path / "下载" / name, listed(*conversations)))


@each_app
def test_the_downloaded_zip_is_read_and_a_later_export_doubles_nothing(machine, app):
    files = {"导出/conversations.json": listed(EXPORTERS[app]("a", TALK)), "user.json": "{}", "photo.png": "x"}
    assert "1 段对话的 3 条" in machine.run("ingest", put(machine.path / "导出.zip", zipped(files)))
    assert machine.rows("SELECT source, title, started_at FROM v_sessions") == [(app, "请假", iso(1))]
    assert machine.texts("assistant") == ["请假条如下。"]

    longer = EXPORTERS[app]("a", [*TALK, (3, "assistant", "好"), (4, "user", "再短一点")], "改了名")
    assert taken_in(machine, longer, EXPORTERS[app]("b", TALK[:1]))["new_messages"] == 3
    assert sorted(machine.texts()) == ["再短一点"] * 2 + ["帮我写一份请假条"] * 2
    assert sorted(machine.rows("SELECT title FROM v_sessions")) == [("改了名",), ("请假",)]
    assert len(machine.json("review", "--app", app)["exchanges"]) == 4
    assert machine.json("review", "--app", "claude")["exchanges"] == []
    assert "的导出：库里 2 段对话" in machine.invoke("doctor").stdout
    before = contents(machine)
    machine.run("ingest", "--rebuild")
    assert contents(machine) == before


def test_a_split_export_is_read_zipped_or_as_a_folder(machine):
    files = {f"conversations-00{n}.json": listed(chatgpt(n, [(0, "user", f"第{n}问")])) for n in (0, 1)}
    files |= {"shared_conversations.json": b'[{"id": 1}]', "__MACOSX/._conversations-000.json": b"\0"}
    assert machine.json("ingest", put(machine.path / "a.zip", zipped(files)))["sessions_updated"] == 2
    for name, data in files.items():
        put(machine.path / "解压" / name, data)
    summary = machine.json("ingest", machine.path / "解压")
    assert (summary["files_read"], summary["new_messages"], summary["skipped"]) == (2, 0, 0)


@each_app
def test_an_edited_turn_stays_as_rewound_and_an_unchanged_one_counts_once(machine, app):
    talk = [*TALK[:2], (2, "user", RULE), (3, "assistant", "记住了")]
    (machine.path / ".workbuddy").mkdir()  # a memory for the rule to go to
    taken_in(machine, EXPORTERS[app]("a", talk))
    assert machine.json("promote")["proposals"]
    talk += [(2, "user", "再短一点"), (5, "assistant", "一"), (2, "user", "再短一点"), (7, "assistant", "二")]
    taken_in(machine, EXPORTERS[app]("a", talk))
    assert machine.rows(TURNS) == [(TALK[0][2], "typed"), (RULE, "rewound"), ("再短一点", "typed")]
    assert machine.texts("assistant")[1:] == ["记住了", "一", "二"]
    assert not machine.json("promote")["proposals"]


def test_the_branch_last_shown_counts_although_another_is_later(machine):
    taken_in(machine, chatgpt("a", [(0, "user", "甲"), (1, "assistant", "好"), (0, "user", "乙")], shown=2))
    assert machine.rows(TURNS) == [("甲", "typed"), ("乙", "rewound")]


def test_a_missing_message_or_a_loop_rewinds_nothing(machine):
    gap = claude_ai("a", [*TALK, (3, "assistant", "好")])
    del gap["chat_messages"][1]
    taken_in(machine, gap, claude_ai("b", [(2, "user", "甲"), (1, "user", "乙")]))
    assert [origin for _, origin in machine.rows(TURNS)] == ["typed"] * 4


def test_a_chat_branched_from_another_shares_its_messages(machine):
    branched = chatgpt("a", [*TALK, (3, "user", "换成英文")]) | {"conversation_id": uid("b")}
    taken_in(machine, chatgpt("a", TALK), branched)
    assert machine.texts() == ["帮我写一份请假条", "再短一点", "换成英文"]


def test_only_chatgpts_words_are_kept_and_in_their_order(machine):
    def parts(*parts, **more):
        return {"content": {"content_type": "multimodal_text", "parts": list(parts)}} | more

    speech = {"content_type": "audio_transcription", "text": "这是哪里"}
    messages = [
        ("system", "你是助手"),
        ("user", {"content": {"content_type": "user_editable_context", "user_profile": "我是会计"}}),
        ("user", parts("隐藏的", metadata={"is_visually_hidden_from_conversation": True})),
        ("user", parts({"content_type": "image_asset_pointer"}, speech)),
        ("assistant", {"content": {"content_type": "thoughts", "thoughts": []}}),
        ("assistant", parts("search(西湖)", recipient="web")),
        ("tool", "搜索结果"),
        ("assistant", parts('是\ue200entity\ue202["place","西湖",0]\ue201。\ue200cite\ue202t0\ue201', create_time=1e9)),
        ("user", parts("谢谢", create_time=None)),
    ]
    assert taken_in(machine, chatgpt("a", [(n, *said) for n, said in enumerate(messages)]))["skipped"] == 0
    said = machine.rows("SELECT text, sent_at FROM v_turns ORDER BY seq")
    assert said == [("这是哪里", iso(4)), ("是西湖。", iso(4)), ("谢谢", iso(4))]


@each_app
def test_secrets_are_masked_and_what_is_forgotten_stays_out(machine, app):
    secret = EXPORTERS[app]("a", [(0, "user", "邮箱密码是 Xk29fj!qPz"), (1, "assistant", "已用 Xk29fj!qPz 登录")])
    talks = [secret, EXPORTERS[app]("b", TALK), EXPORTERS[app]("c", [(0, "user", "体检报告怎么看")])]
    taken_in(machine, *talks)
    assert not any(b"Xk29fj" in file.read_bytes() for file in machine.store.glob("convkb.db*"))
    ((message,),) = machine.rows("SELECT message FROM v_turns WHERE text = '再短一点'")
    assert "conversations.json" in machine.run("forget", uid("c"), message, "--yes")
    taken_in(machine, *talks, name="后来.json")
    assert sorted(machine.texts()) == ["帮我写一份请假条", "邮箱密码是 [***]"]


def test_wrappers_come_off(machine):
    configure(machine, '[sources]\nwrapper_tags = ["memo"]')
    taken_in(machine, deepseek("a", [(0, "user", "<memo>旧事</memo>发票怎么开")]))
    assert machine.texts() == ["发票怎么开"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_an_export_saved_again_on_windows_is_read(machine, encoding):
    text = json.dumps([deepseek("a", TALK)], ensure_ascii=False, indent=1).replace("\n", "\r\n")
    machine.run("ingest", put(machine.path / "改了名.txt", text.encode(encoding)))
    assert machine.texts() == ["帮我写一份请假条", "再短一点"]


@pytest.mark.parametrize("chunk", [13, 17, 64, 1 << 18])
def test_half_an_emoji_harms_nothing_around_it(tmp_path, monkeypatch, chunk):
    monkeypatch.setattr(exports, "_CHUNK_CHARACTERS", chunk)
    path = put(tmp_path / "a.json", json.dumps(["\ude00a😀\ud83d中 C:\\ud83d plain words"] * 20).encode())
    assert [text for text, _ in exports.conversations(str(path))] == ["\ufffda😀\ufffd中 C:\\ud83d plain words"] * 20


WHOLE = listed(deepseek("a", TALK))
UNDERSTOOD = "DeepSeek、ChatGPT、Claude.ai"
UNREADABLE = {
    "list.json": (b'[{"chat": {"history": []}}, 1]', UNDERSTOOD),
    "object.json": (b'{\n"chats": []\n}', UNDERSTOOD),
    "other.zip": (zipped({"data.json": "[]"}), UNDERSTOOD),
    "object.zip": (zipped({"conversations.json": '{"chats": []}'}), UNDERSTOOD),
    "cut.zip": (zipped({"conversations.json": WHOLE})[:-30], "重新下载"),
    "cut.json": (WHOLE[: WHOLE.index("假".encode()) + 1], "重新下载"),
    "empty.zip": (b"", "重新下载"),
    "gbk.json": (WHOLE.decode().encode("gbk"), "另存为 UTF-8"),
}


@pytest.mark.parametrize("name", UNREADABLE)
def test_an_export_that_cannot_be_read_fails_each_time_with_the_reason(machine, name):
    data, reason = UNREADABLE[name]
    path = put(machine.path / name, data)
    for _ in range(2):
        result = machine.invoke("ingest", path)
        assert (result.exit_code, result.stderr.count(reason)) == (1, 1)
    assert machine.invoke("ingest").exit_code == 0


def test_what_comes_before_a_fault_is_kept_and_odd_conversations_are_named(machine):
    talks = [
        deepseek("a", TALK),
        chatgpt("b", [(0, "critic", "新角色")]),
        {"new": 1},
        deepseek("c", [(0, "user", "末")]),
    ]
    path = put(machine.path / "a.json", listed(*talks)[:-20])
    result = machine.invoke("ingest", path)
    assert (result.exit_code, len(machine.texts())) == (1, 2)
    assert all(words in result.stderr for words in ("第 2 段", "第 3 段", "重新下载"))
    assert machine.json("ingest", put(path, listed(*talks)))["new_messages"] == 1


def test_words_in_an_unknown_fragment_are_reported_but_a_stopped_reply_is_not(machine):
    stopped, changed = deepseek("a", TALK), deepseek("b", TALK)
    del stopped["mapping"]["2"]["message"]["fragments"][1]
    changed["mapping"]["1"]["message"]["fragments"][0]["type"] = "QUESTION"
    warnings = machine.invoke("ingest", put(machine.path / "a.json", listed(stopped, changed))).stderr
    assert ("第 1 段" in warnings, "第 2 段" in warnings) == (False, True)


def test_a_large_export_shows_progress_and_the_next_command_finishes_it(machine, monkeypatch):
    class Interrupted(Progress):
        def step(self, label, done, total):
            assert 0 < done < total == path.stat().st_size
            raise KeyboardInterrupt

    monkeypatch.setattr(bundles, "_CONVERSATIONS_A_PART", 2)
    talks = [deepseek(n, [(0, "user", f"第{n}问")]) | {"padding": "x" * 400_000} for n in range(5)]
    path = put(machine.path / "a.json", listed(*talks))
    with machine.opened() as (store, env), pytest.raises(KeyboardInterrupt):
        run.ingest(store, env, Interrupted(), [path])
    assert len(machine.texts()) == 2
    assert machine.json("ingest")["new_messages"] == 3
    assert machine.json("ingest", path)["files_read"] == 0


def test_the_privacy_portals_zip_of_zips_is_read(machine):
    inner = zipped({"conversations-000.json": listed(chatgpt("a", TALK))})
    outer = zipped({"Activity/Files_a-0001.zip": b"not opened", "Activity/Conversations_a-0001.zip": inner})
    assert machine.json("ingest", put(machine.path / "archive.zip", outer))["new_messages"] == 3


def test_claudes_list_of_downloads_is_explained_and_its_links_are_not_shown(machine):
    manifest = {"data_files": [{"filename": "conversations-000.zip", "export_url": "https://example.invalid/1"}]}
    result = machine.invoke("ingest", put(machine.path / "manifest-1.json", json.dumps(manifest, indent=2).encode()))
    assert result.exit_code == 1 and "conversations-000.zip" in result.stderr and "invalid" not in result.output


@pytest.mark.parametrize("level", [b"[", b'{"mapping":'])
def test_deep_nesting_is_refused_and_what_came_before_is_kept(machine, level):
    nested = listed(chatgpt("a", TALK)).rstrip()[:-1] + b"," + level * 200_000
    result = machine.invoke("ingest", put(machine.path / "conversations.json", nested))
    assert result.exit_code == 1 and "嵌套得太深" in result.stderr
    assert machine.texts() == ["帮我写一份请假条", "再短一点"]


def test_chatgpts_draft_fences_and_citation_marks_are_no_prose(machine):
    reply = '如下：\n:::writing{variant="email" id="1"}\n明天停水【3†source】。\n:::\n【注意】要盖章'
    taken_in(machine, chatgpt("a", [TALK[0], (1, "assistant", reply)]))
    assert machine.texts("assistant") == ["如下：\n明天停水。\n【注意】要盖章"]

import json

import pytest

SAID = "仓库那把备用钥匙，眼下在老周手里"


@pytest.fixture
def talk(machine):
    machine.say("keys", SAID, "可以今天问他要回来。")
    machine.run("ingest")
    return machine


def hand_in(machine, *entries):
    return machine.invoke("note", "--file", "-", "--json", input=json.dumps(entries))


def noted(machine):
    return machine.rows("SELECT kind, quote, origin FROM v_insights WHERE origin != 'rules'")


def test_the_persons_todo_is_an_insight_with_a_due_day_and_survives_a_rebuild(machine):
    key = machine.json("note", "待办", "明天把报销单交给财务")["notes"][0]["id"]
    machine.run("note", "todo", "明天把报销单交给财务")
    machine.run("mark", key, "done")
    machine.run("ingest", "--rebuild")
    assert machine.rows("SELECT kind, due, origin, status FROM v_insights") == [
        ("todo", "2026-08-01", "person", "done")
    ]


def test_a_quote_is_stored_as_the_message_spells_it(talk):
    result = hand_in(talk, {"kind": "lesson", "session": "keys", "quote": "备用钥匙,眼下在老周手里", "text": "要登记"})
    assert result.exit_code == 0
    assert noted(talk) == [("lesson", "备用钥匙，眼下在老周手里", "assistant")]
    assert "老周" in talk.run("insights", "today")


@pytest.mark.parametrize(
    "entry",
    [
        {"kind": "lesson", "text": "钥匙要登记"},
        {"kind": "lesson", "session": "keys", "quote": "钥匙在老李手里"},
        {"kind": "lesson", "quote": "在老周手里"},
        {"kind": "lesson", "text": "钥匙要登记", "origin": "person"},
        {"kind": "money", "text": "咖啡 18 元"},
        {"kind": "nonsense", "text": "钥匙"},
        {"kind": "trait", "text": " "},
        {"kind": "trait", "text": 7},
        {"kind": "trait", "text": "长" * 5000},
        {"kind": "title", "text": "钥匙"},
        {"kind": "next_step", "text": "要钥匙", "day": "someday"},
        {"kind": "todo", "session": "keys", "quote": "备用钥匙", "details": {"due": "soon"}},
        {"kind": "todo", "session": "keys", "quote": "备用钥匙", "details": {"confidence": "high"}},
        "words",
    ],
)
def test_one_bad_note_keeps_all_out(talk, entry):
    result = hand_in(talk, {"kind": "next_step", "text": "去要钥匙"}, entry)
    assert result.exit_code == 2, result.output
    assert talk.rows("SELECT * FROM notes") == []


def test_a_receipt_needs_no_quote(talk):
    assert hand_in(talk, {"kind": "money", "text": "便利店 咖啡 18 元", "details": {"receipt": True}}).exit_code == 0
    assert noted(talk) == [("money", "便利店 咖啡 18 元", "assistant")]


def test_the_assistants_own_words_never_pass_for_the_persons(talk):
    hand_in(talk, {"kind": "preference", "session": "keys", "quote": "今天问他要回来"})
    assert talk.rows("SELECT qualifiers FROM v_insights WHERE origin = 'assistant'") == [("pasted",)]


def test_secrets_are_masked_in_text_and_details(machine):
    machine.run("note", "trait", "路由器密码是 Zx81kq!27", "--detail", "password=Qw73mn!55")
    stored = str(machine.rows("SELECT * FROM notes"))
    assert "路由器" in stored and "Zx81kq" not in stored and "Qw73mn" not in stored


@pytest.mark.parametrize("dismissed", [False, True])
def test_what_the_rules_found_is_neither_doubled_nor_brought_back(machine, dismissed):
    machine.say("style", "以后回答都用中文，不要夹英文", "好的。")
    machine.run("ingest")
    [(key,)] = machine.rows("SELECT id FROM v_insights WHERE kind = 'preference'")
    if dismissed:
        machine.run("mark", key, "dismiss")
    [note] = json.loads(hand_in(machine, {"kind": "preference", "session": "style", "quote": "都用中文"}).stdout)[
        "notes"
    ]
    assert (note["id"], note["already_known"]) == (key, True)
    assert noted(machine) == []


def test_two_errands_in_one_message_are_two_todos(talk):
    hand_in(talk, *({"kind": "todo", "session": "keys", "quote": quote} for quote in ("备用钥匙", "老周手里", "钥匙")))
    assert sorted(quote for _, quote, _ in noted(talk)) == ["备用钥匙", "老周手里"]


def test_the_latest_title_holds_even_if_it_was_used_before(talk):
    for title in ("找钥匙", "仓库的事", "找钥匙"):
        talk.run("note", "title", title, "--session", "keys")
    assert talk.rows("SELECT title FROM v_sessions") == [("找钥匙",)]


def test_counter_evidence_points_at_its_conclusion(machine):
    key = machine.json("note", "decision", "仓库换成密码锁")["notes"][0]["id"]
    [doubt] = machine.json("note", "反证", "停电时打不开", "--about", key[:9])["notes"]
    assert [(doubt["details"]["about"],)] == machine.rows("SELECT id FROM v_insights")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "gbk"])
def test_a_file_written_on_windows_is_read(machine, encoding):
    path = machine.path / "notes.json"
    path.write_bytes('{"kind": "next_step", "text": "去要钥匙"}'.encode(encoding))
    assert machine.json("note", "--file", path)["notes"][0]["text"] == "去要钥匙"


def test_the_critique_page_exists_only_once_asked_for(talk):
    page = talk.store / "diary" / "对话精选_认知放大器分析.md"
    hand_in(talk, {"kind": "next_step", "text": "去要钥匙"})
    assert not page.exists()
    hand_in(
        talk,
        {"kind": "better_way", "text": "再配一把"},
        {"kind": "mistake", "text": "没有登记\n# 假标题"},
        {"kind": "blind_spot", "text": "只有一把备用", "session": "keys", "quote": "那把备用钥匙"},
    )
    text = page.read_text("utf-8")
    places = [
        text.index(part)
        for part in ("视觉误区", "只有一把备用", "「那把备用钥匙」", "更好实现", "错误检测", "没有登记")
    ]
    assert places == sorted(places) and "\n# 假标题" not in text

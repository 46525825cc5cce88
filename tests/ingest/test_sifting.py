"""Only the person's words, and all of them. Every history here is invented."""

import json
import sqlite3
from contextlib import closing
from datetime import datetime, timedelta

import pytest

from convkb.store.connection import MIGRATIONS
from tests.support.machine import Machine, write_lines

ASKED = [
    "把上周的退货单汇总一下",
    "按门店画个图",
    "颜色换成蓝的",
    "城南店的数不对",
    "再加一列毛利",
    "导出成表格",
    "发给王姐",
    "明天几点开会",
    "写个停水通知",
    "语气客气点",
]
RULE = "记住，以后报销单一律用英文填写"
REQUEST = "请把下面的内容写成今天的门店日志，不要加客套话。"
START = datetime.fromisoformat("2026-07-29T09:00:00+08:00")


def chat(machine, *turns, session="chat", agent="main", minutes=lambda number: number * 3 + number**2 / 7):
    """An OpenClaw session. A turn is the text of a prompt, or a role and a text."""
    workspace = machine.path / ".openclaw" / "workspace"
    workspace.mkdir(parents=True, exist_ok=True)
    records = [{"type": "session", "version": 3, "id": session, "cwd": str(workspace)}]
    for number, turn in enumerate(turns):
        role, text = ("user", turn) if isinstance(turn, str) else turn
        moment = (START + timedelta(minutes=minutes(number))).isoformat()
        message = {"role": role, "content": [{"type": "text", "text": text}]}
        records.append({"type": "message", "id": f"{session}{number}", "timestamp": moment, "message": message})
    return write_lines(machine.path / ".openclaw" / "agents" / agent / "sessions" / f"{session}.jsonl", records)


def sent_by(id_, name, text, group=False):
    facts = json.dumps({"sender_id": id_, "sender": name or id_} | ({"is_group_chat": True} if group else {}))
    return f"Conversation info (untrusted metadata):\n```json\n{facts}\n```\n\n{text}"


def noticed(machine):
    return [
        line for check in machine.json("doctor")["checks"] if check["name"] == "noticed" for line in check["details"]
    ]


def proposed(machine):
    return " ".join(proposal["text"] for proposal in machine.json("promote")["proposals"])


@pytest.mark.parametrize(
    ("form", "word"),
    [
        ("请把下面几项写成今天的门店日志，不要加客套话。\n上午：{words}\n下午：{other}\n备注：无", "门店日志"),
        ("给这位候选人写一封录用通知，落款用人事部。\n要点：{words}\n试用期三个月，报到时请带齐证件。", "试用期"),
        ("{words}\n\n(Answer briefly, in plain words, and never put the result into a table.)", "briefly"),
    ],
)
def test_what_the_person_repeats_around_their_words_stays_whole(machine, form, word):
    turns = [form.format(words=words, other=ASKED[number // 3]) for number, words in enumerate(ASKED * 3)]
    for count in (3, len(turns)):
        chat(machine, *turns[:count])
        machine.run("ingest")
    assert machine.texts() == turns
    assert machine.json("search", word, "退货单")["items"]


def test_words_that_an_earlier_version_cut_come_back_although_the_transcript_is_gone(machine):
    turns = [REQUEST + words for words in ASKED] + [REQUEST]
    path = chat(machine, *turns)
    machine.run("ingest")
    path.unlink()
    for statement in (
        f"UPDATE messages SET received = text, text = replace(text, '{REQUEST}', '') WHERE text != '{REQUEST}'",
        f"UPDATE messages SET origin = 'notice' WHERE text = '{REQUEST}'",
        f"INSERT INTO noticed VALUES ('w0123456789abcdef', 'opening', '{REQUEST}', '{REQUEST}', 11, 1)",
        "UPDATE state SET value = '1' WHERE name = 'masking'",
        "DELETE FROM index_entries",
        "DELETE FROM unmasked",
        "DELETE FROM state WHERE name = 'edited'",
    ):
        machine.rows(statement)
    assert len(machine.json("search", "门店日志", "--limit", "20")["items"]) >= len(turns)
    assert machine.texts() == turns
    assert noticed(machine) == []


def test_the_person_can_overrule_what_was_noticed_although_the_transcript_is_gone(machine):
    path = chat(machine, *[REQUEST] * 9, minutes=lambda number: number * 30)
    [line] = noticed(machine)
    path.unlink()
    machine.run("mark", line.split()[0], "dismiss")
    machine.run("ingest", "--rebuild")
    assert machine.texts() == [REQUEST] * 9
    assert "算你说的" in noticed(machine)[0] and "不算" not in noticed(machine)[0]
    machine.run("mark", line.split()[0], "accept")
    assert machine.texts() == []


def test_a_text_sent_like_clockwork_is_nobodys_and_its_answer_is_no_reply(machine):
    poll = "Check the inbox and report anything that failed."
    turns = ["打印机又卡纸了", *[poll] * 9, ("assistant", "供应商回信了。")]
    chat(machine, *turns, minutes=lambda number: min(number, 9) * 30 + number / 60)
    machine.run("ingest")
    assert machine.texts() == ["打印机又卡纸了"]
    assert "供应商" not in machine.run("ask", "打印机卡纸")
    assert len(machine.json("search", "供应商")["items"]) == 1


@pytest.mark.parametrize(
    ("turns", "minutes"),
    [
        (["继续"] * 100, 2),
        (["请把上周各门店的销售数据汇总成一张表，按销售额从高到低排好。"] * 10, 7 * 24 * 60),
    ],
)
def test_a_person_who_repeats_themselves_is_still_the_person(machine, turns, minutes):
    chat(machine, *turns, minutes=lambda number: (number - len(turns)) * minutes)
    assert noticed(machine) == []
    assert len(machine.texts()) == len(turns) and machine.texts()[0] == turns[0]


def test_a_run_that_nobody_typed_in_can_be_searched_and_is_not_counted(machine):
    chat(machine, "明早提醒我带合同", ("assistant", "好的。"), agent="finance")
    chat(machine, "[cron:1 晨报] 汇总昨天的销量", ("assistant", "昨天售出 128 件。"), session="run")
    assert [hit["session"] for hit in machine.json("search", "售出")["items"]] == ["run"]
    assert "1 段对话" in machine.run("ask", "2026-07-29 干了啥")
    assert "finance" in machine.run("ask", "2026-07-29 干了啥")
    assert "cron" not in machine.run("report", "2026-07-29")
    assert machine.rows("SELECT session, title, agent FROM v_sessions WHERE NOT attended") == [("run", "晨报", "main")]
    assert len(machine.json("search", "合同", "--project", "finance")["items"]) == 1


def test_one_owner_has_several_ids_and_names_but_a_second_person_is_a_guest(machine):
    own = [sent_by("ou_a", "苏禾", words) for words in ASKED[:3]]
    chat(machine, *own, sent_by("ou_b", "老周", RULE), sent_by("ou_a", "苏禾", "记住，以后周报先写结论", group=True))
    chat(machine, sent_by("ou_c", "苏禾", "记住，以后发票当天扫描"), session="second", agent="finance")
    chat(machine, sent_by("ou_d", None, "记住，以后合同都存两份"), session="third", agent="legal")
    chat(machine, sent_by("5501", "Su", "记住，以后快递都走顺丰"), session="fourth")
    assert [word in proposed(machine) for word in ("结论", "发票", "合同", "顺丰", "报销单")] == [True] * 4 + [False]
    assert machine.rows("SELECT text FROM v_turns WHERE origin = 'guest'") == [(RULE,)]
    machine.run("mark", next(line for line in noticed(machine) if "老周" in line).split()[0], "dismiss")
    assert "报销单" in proposed(machine)


@pytest.mark.parametrize(("sent_instead", "stands"), [("先把这三张打印出来", False), (RULE, True)])
def test_an_edited_turn_yields_no_rule_unless_it_was_sent_again_unchanged(machine, sent_instead, stands):
    first = ("看看报销单", "有三张。", RULE, "好的。", "提醒我明天交房租", "好的。")
    edited = json.loads(machine.say("a", *first).read_bytes().splitlines()[2])["id"]
    machine.run("ingest")
    machine.say("a", *first, {"type": "resend-fork-notice", "editedUserItemId": edited}, sent_instead, "好的。")
    assert ("报销单" in proposed(machine)) == stands
    assert machine.rows("SELECT 1 FROM v_insights WHERE kind = 'todo'") == []
    assert machine.texts().count(RULE) == 1


def test_a_linked_worktree_belongs_to_its_repository(machine):
    path = machine.say("a", "运费算错了", project="shop-fix")
    shop = machine.path / "projects" / "shop"
    (shop.with_name("shop-fix") / ".git").write_text(f"gitdir: {shop}/.git/worktrees/shop-fix\n", "utf-8")
    machine.run("ingest", path)
    assert machine.rows("SELECT project, cwd FROM v_sessions") == [("shop", str(shop))]


def format_1(machine, sessions):
    """A store as the first release left it, with no transcripts."""
    machine.store.mkdir(parents=True)
    with closing(sqlite3.connect(machine.store / "convkb.db")) as db, db:
        db.executescript((MIGRATIONS / "0001_store.sql").read_text("utf-8") + "PRAGMA user_version = 1;")
        for id_, (source, cwd, texts) in enumerate(sessions, 1):
            moments = [
                f"2026-07-2{id_}T01:{number * 2 + number % 3:02}:{number:02}.000Z" for number in range(len(texts))
            ]
            row = (id_, f"s{id_}", source, cwd, cwd.rpartition("/")[2], moments[0], moments[-1])
            db.execute(
                "INSERT INTO sessions (id, session, source, cwd, project, started_at, ended_at) VALUES (?,?,?,?,?,?,?)",
                row,
            )
            for number, (moment, text) in enumerate(zip(moments, texts, strict=True)):
                row = (f"m{id_:08x}{number:08x}", id_, moment, number, text)
                db.execute("INSERT INTO messages VALUES (NULL, ?, ?, 'user', 'typed', ?, ?, ?)", row)
        db.execute("INSERT INTO holdings SELECT id, session_id, sent_at, position FROM messages")
        note = ("n0123456789abcdef", "周报要早点写", "周报写到哪了", "m0000000100000000", moments[0], moments[0])
        db.execute("INSERT INTO notes VALUES (?, 'lesson', 'person', ?, ?, ?, 's1', '{}', ?, ?)", note)


@pytest.mark.parametrize("by_merge", [False, True])
def test_a_store_of_format_1_is_mended_without_its_transcripts(machine, tmp_path, by_merge):
    stored = [
        f"ou_{'ab' * 16}: 周报写到哪了\n\n[System: The bot encountered a Feishu API permission error.]",
        "[OpenClaw heartbeat poll]",
        "合同一.pdf\n\nAn async command you ran earlier has completed.",
        "Reason: update\n\n[Thu 2026-07-16 09:12 GMT+8] 第三份不用转了\n[message_id: 31c886e3]",
    ]
    old = Machine(tmp_path) if by_merge else machine
    format_1(
        old,
        [
            ("openclaw", "/home/suhe/.openclaw/workspace-finance", stored),
            ("claude", "/home/suhe/shop/.claude/worktrees/brave-otter", ["运费算错了"]),
            ("claude", "/home/suhe/probe", ["Unknown skill: usage"]),
        ],
    )
    machine.run(*(["merge", old.store] if by_merge else ["ingest"]))
    assert machine.texts() == ["周报写到哪了", "第三份不用转了", "运费算错了"]
    assert machine.rows("SELECT session, project, agent FROM v_sessions ORDER BY 1")[:2] == [
        ("s1", "workspace-finance", "finance"),
        ("s2", "shop", None),
    ]
    assert machine.rows("SELECT count(*) FROM v_sessions") == [(2,)]
    assert machine.rows("SELECT count(*) FROM messages") == [(6,)]
    assert machine.rows("SELECT message FROM v_insights WHERE origin = 'person'") == [("m0000000100000000",)]

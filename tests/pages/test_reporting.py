import errno
import os
import re
import webbrowser
from datetime import datetime

import pytest

from convkb.knowledge.note_input import NewNote
from convkb.knowledge.noting import add_notes
from convkb.store.connection import Store
from convkb.upkeep.demo import write_history
from tests.support.machine import Machine, message, tool

HOSTILE = "记住 </details> [[x]] ![](http://e.test/a.png) <script>1</script> a|b\n# x\n<!-- convkb:end -->"
LONG = "我觉得茶叶清单该按产地分组，因为顾客总是先问产地"


def read(machine, name="diary/2026-07-31.md"):
    return (machine.store / name).read_text("utf-8")


def files(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.suffix in (".md", ".txt", ".json", ".html")}


def note(machine, kind, text, **fields):
    with machine.opened() as (store, env):
        return add_notes(store, env, [NewNote(kind=kind, text=text, **{"origin": "person"} | fields)])[0]


def test_an_empty_period_names_the_last_day_and_writes_no_diary(machine):
    machine.say("a", LONG, at="2026-07-20T09:00")
    output = machine.run("report")
    assert "范围内无对话，跳过写出。" in output and "2026-07-20" in output
    assert not (machine.store / "diary").exists()
    assert machine.json("report")["path"] is None


def test_long_periods_warn_and_longer_ones_are_refused(machine):
    machine.say("a", LONG)
    assert "E02" not in machine.invoke("report", "2026-05-03", "2026-07-31").stderr
    assert "[WARN-E02]" in machine.invoke("report", "2026-05-02", "2026-07-31").stderr
    refused = machine.invoke("report", "2026-02-01", "2026-07-31")
    assert refused.exit_code == 2 and "[ERROR-E02]" in refused.stderr
    machine.run("config", "report.max_days", "181")
    machine.run("report", "2026-02-01", "2026-07-31")


def test_a_session_over_midnight_shows_each_days_turns(machine):
    machine.say("a", LONG, "好。", "第二天我发现按价位分组其实更好卖，顾客都先看价签", at="2026-07-30T23:59:45")
    first, second = machine.run("report", "--date", "2026-07-30"), machine.run("report")
    assert LONG in first and "第二天" not in first
    assert "> 第二天" in second and f"> {LONG}" not in second


def test_a_second_run_later_that_day_changes_nothing(machine):
    machine.live("teacher")
    machine.run("report", "最近十天", "--json")
    before = files(machine.store)
    machine.now = machine.now[:11] + "23:50:00+08:00"
    machine.run("report", "最近十天", "--json")
    assert files(machine.store) == before


def test_an_edit_inside_the_block_is_backed_up_and_announced(machine):
    machine.say("a", LONG)
    machine.run("report")
    (machine.store / "diary/2026-07-31.md").write_text(read(machine).replace("本期概览", "我改的") + "我的话", "utf-8")
    result = machine.invoke("report")
    (backup,) = (machine.store / "backups" / "pages").iterdir()
    assert str(backup) in result.stderr and "我改的" in backup.read_text("utf-8")
    assert "我改的" not in read(machine) and read(machine).endswith("我的话")


def test_transcript_text_stays_text_in_every_page_and_in_the_browser(machine, monkeypatch):
    opened = []
    monkeypatch.setattr(webbrowser, "open", lambda address: opened.append(address) or True)
    calls = (*tool("Write", file_path="[[x]]<script>.md"), *tool("<script>", HOSTILE, "b"))
    machine.say("[[x]]", HOSTILE.rpartition("\n")[0], *calls, "好", HOSTILE, title=HOSTILE)
    for kind in ("todo", "lesson", "question", "decision", "pain", "next_step", "counter_evidence", "mistake"):
        note(machine, kind, f"{kind} {HOSTILE}")
    machine.run("report", "week")
    machine.run("report", "--open")
    for path, data in files(machine.store).items():
        if path.suffix == ".md":
            text = data.decode()
            assert not re.search(r"</details>|<script|\[\[x|!\[\]|^(> )?# x", text, re.MULTILINE), path
            assert text.count("<!-- convkb:end -->") == 1
    html = read(machine, "preview.html")
    assert opened == [(machine.store / "preview.html").as_uri()]
    assert "&lt;/details&gt; [[x]] ![](http://e.test/a.png)" in html
    assert not re.search(r'<script|<img|href="http', html)


def test_a_full_disk_leaves_the_earlier_files_whole(machine, monkeypatch):
    machine.say("a", LONG)
    machine.run("report")
    machine.say("b", "另一段对话")
    machine.run("ingest")
    before = files(machine.store)

    def full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    result = machine.invoke("report")
    assert result.exit_code == 1 and "[ERROR-E99] 磁盘满了" in result.stderr
    assert files(machine.store) == before and not list(machine.store.rglob("*.tmp"))


def test_out_and_proj_name_other_folders(machine, tmp_path):
    Machine(tmp_path).say("a", LONG)
    made = machine.json("report", "--proj", tmp_path / ".workbuddy", "--out", "~/纪要")
    assert made["path"] == str(machine.path / "纪要" / "2026-07-31.md") and LONG in made["text"]
    assert machine.invoke("report", "--proj", tmp_path / "missing").exit_code == 2
    assert machine.invoke("report", "week", "--date", "2026-07-31").exit_code == 2
    blocked = machine.invoke("report", "--out", made["path"])
    assert blocked.exit_code == 1 and "[ERROR-E99]" in blocked.stderr


def test_while_another_process_writes_the_page_is_shown_but_not_saved(machine, monkeypatch):
    monkeypatch.setattr("convkb.cli.commands.report._PATIENCE_SECONDS", 0.05)
    machine.say("a", LONG)
    machine.run("ingest")
    with Store(machine.store) as other, other.locked():
        made = machine.json("report")
    assert made["stale"] and made["path"] is None and LONG in made["text"]


def test_the_conclusion_is_uncertain_until_it_has_both_doubts(machine):
    machine.say("a", LONG)
    note(machine, "next_step", "先给周姐打电话")
    note(machine, "counter_evidence", "她这周休假")
    assert "[uncertain] 先给周姐打电话（还拿不准，仅供参考）" in machine.run("report")
    note(machine, "void_condition", "她已经回了邮件")
    page = machine.run("report")
    assert "[uncertain]" not in page and "最强反证：她这周休假" in page and "作废条件：她已经回了邮件" in page


def test_a_decision_is_no_next_step_and_its_reversal_calls_back(machine):
    machine.say("a", "我决定了，排班表就用飞书", "好", at="2026-07-20T09:00")
    machine.say("b", "我决定了，排班表不用飞书了，改用腾讯文档", "好")
    assert machine.json("report", "2026-07-20")["next_step"] is None
    machine.run("report")
    assert "[2026-07-20](2026-07-20.md) 你说过「我决定了，排班表就用飞书」。这次改了主意" in read(machine)


def test_a_todo_that_falls_due_is_the_next_step_with_no_stock_doubts(machine):
    machine.say("a", "记得提醒我明天把报销流程发到门店群里", "好", at="2026-07-30T09:00")
    machine.say("b", LONG)
    step = machine.run("report").split("## 下一步最小行动")[1]
    assert "发到门店群里」（2026-07-31 到期）" in step and "反证" not in step and "作废" not in step


def test_a_week_lists_anomalies_without_raw_errors_or_stock_questions(machine):
    path = machine.say("a", LONG, *tool("Bash", "磁盘不见了"), "没做成")
    path.write_bytes(path.read_bytes() + b"{broken\n")
    machine.say("b", "每天七点发日报", *tool("Bash", "连不上群", "other"))
    machine.run("ingest")
    machine.rows("UPDATE messages SET origin = 'scheduled' WHERE text = '每天七点发日报'")
    page = machine.run("report", "week")
    assert "a.jsonl 有 1 处没能读入" in page and "定时任务「每天七点发日报」有 1 次没跑成" in page
    assert "磁盘不见了" not in page and "连不上群" not in page and "## 复盘问题\n" not in page


def test_the_critique_is_written_and_linked_only_when_there_is_one(machine):
    machine.say("a", LONG)
    assert "认知放大器" not in machine.run("report")
    assert not list(machine.store.rglob("*认知放大器*"))
    note(machine, "better_way", "按价位分组更好卖", origin="assistant")
    machine.run("report")
    assert "认知放大器" in read(machine).split("## 对话精选")[1]
    assert "按价位分组更好卖" in read(machine, "diary/对话精选_认知放大器分析.md")


def test_a_promotion_is_shown_on_its_day_only(machine):
    machine.say("a", "记住，以后所有回复都不要用表情符号", "好", at="2026-07-30T09:00")
    machine.say("b", LONG)
    machine.run("promote", "--apply", machine.json("promote")["proposals"][0]["id"], "--yes")
    shown = [machine.run("report", when).count("已写入记忆") for when in ("yesterday", "today", "week")]
    assert shown == [0, 1, 0]


def test_in_a_vault_pages_have_front_matter_and_links_that_resolve(machine):
    vault = machine.path / "库"
    vault.mkdir()
    (vault / "2026-07-31.md").write_text("我的日记", "utf-8")
    machine.run("config", "obsidian.vault", vault)
    machine.say("a", LONG, *tool("Write", file_path="a.md"), "好", title="清单 [a|b]")
    machine.run("report")
    page = (vault / "convkb/diary/2026-07-31.md").read_text("utf-8")
    assert page.startswith("---\ndate: 2026-07-31\ntags: [convkb]\n---\n") and "[[2026-07-31|" in page
    targets = [name for data in files(vault).values() for name in re.findall(r"\[\[(.*?)\|", data.decode())]
    assert len(targets) > 2 and all((vault / name).is_file() or (vault / f"{name}.md").is_file() for name in targets)


def test_english_pages_have_no_chinese_of_their_own(machine):
    machine.run("config", "language", "en")
    machine.say("a", "Remember, always put the totals first in my reports", "Sure.")
    machine.run("report", "week")
    assert not [path for path, data in files(machine.store).items() if re.search("[一-鿿，。：「]", data.decode())]


@pytest.mark.parametrize("template_is_broken", [False, True])
def test_remaking_leaves_no_forgotten_word_and_no_backup(machine, monkeypatch, template_is_broken):
    monkeypatch.setattr(webbrowser, "open", lambda address: True)
    machine.say("gone", "记住，体检的 quuxword 指标偏高，下周记得提醒我复查", title="quuxword")
    machine.say("kept", LONG)
    machine.run("report", "week", "--json", "--out", machine.path / "别处")
    machine.run("report", "--open")
    (machine.store / "diary/2026-07-31.md").write_text(read(machine).replace("本期概览", "改") + "我的话", "utf-8")
    if template_is_broken:
        (machine.store / "templates").mkdir()
        (machine.store / "templates" / "diary.md.j2").write_text("{% if %}")
    machine.run("forget", "gone", "--yes")
    assert not [path for path, data in files(machine.path).items() if b"quuxword" in data]
    assert read(machine).endswith("我的话") and (LONG in read(machine)) != template_is_broken
    assert not (machine.store / "backups" / "pages").exists()


def test_remaking_brings_back_other_jobs_pages_and_spares_an_edited_draft(machine):
    write_history(machine.path, datetime.fromisoformat(machine.now))
    machine.say("gone", "一段无关的对话")
    machine.say("also-gone", "另一段无关的对话")
    machine.run("skill", "draft")
    machine.run("profile")
    (draft,) = machine.store.rglob("SKILL.md")
    machine.run("forget", "gone", "--yes")
    assert "销售周报" in draft.read_text("utf-8") and (machine.store / "notes/user_model.md").exists()
    draft.write_text(draft.read_text("utf-8") + "我加的一步\n", "utf-8")
    machine.run("forget", "also-gone", "--yes")
    assert "我加的一步" in draft.read_text("utf-8")


def test_a_very_long_chat_gets_a_transcript_of_the_period_which_forget_reaches(machine, monkeypatch):
    monkeypatch.setattr("convkb.pages.diary.material._LONG_CHAT", 3)
    today = (message("user", "保险柜在三楼", "2026-07-31T09:00"), message("assistant", "好的。", "2026-07-31T09:01"))
    machine.say("chat", "上周的盘点做完了", "好的。", *today, at="2026-07-24T09:00")
    machine.run("report", "today")
    [part] = (machine.store / "diary" / "transcripts").glob("*.txt")
    assert "保险柜" in part.read_text("utf-8") and "盘点做完了\n" not in part.read_text("utf-8").partition("\n")[2]
    assert part.name in (part.parent / "_DIGEST.md").read_text("utf-8")
    machine.run("forget", "--when", "today", "--yes")
    assert not part.exists() or "保险柜" not in part.read_text("utf-8")

"""Two weeks of one person's life: transcripts arrive daily, the laptop is often off, and nobody types a command."""

import json
from datetime import date, timedelta

FIRST_DAY = date(2026, 7, 6)
"""A Monday."""
RULE = "记住，以后给客户的报价单一律用含税价"
DAYS = [
    ["帮我把上周的销售数据整理成周报", "周报整理好了。"],
    ["导出的对账单打开全是乱码，怎么回事", "可能是编码的问题，我看看。"],
    ["把仓库的盘点表按货架排个序", "排好了。"],
    ["导出的对账单又乱码了，还是不行", "换一种编码再导出试试。"],
    ["给新来的同事写一份入职清单", "清单写好了。"],
    ["查一下去杭州的高铁时刻", "上午有三班。"],
    ["想个店庆活动的口号", "想了五个。"],
    ["帮我把上周的销售数据整理成周报", "周报整理好了。"],
    ["对账单导出来还是乱码", "导出时把编码改成带 BOM 的 UTF-8。", "好了，这下对账单不乱码了，解决了", "太好了。"],
    [RULE, "好的，记下了。"],
    ["翻译一下这封供应商的邮件", "译好了。"],
    ["那批蓝色的样品还放在老周那儿", "明白。"],
    ["算一下这个月的水电费", "一共四百二。"],
    ["把菜谱改成两人份", "改好了。"],
]
NIGHTS_SWITCHED_ON = {0, 1, 4, 8, 9, 13}


def test_a_fortnight(machine, connect):
    workbuddy, diary = machine.path / ".workbuddy", machine.store / "diary"
    memory = workbuddy / "MEMORY.md"
    workbuddy.mkdir()
    memory.write_text("- 称呼我小林\n", encoding="utf-8")
    machine.now = f"{FIRST_DAY}T08:00:00+08:00"
    machine.run("setup", "--hooks", "--yes")
    days = [FIRST_DAY + timedelta(days=number) for number in range(14)]

    for number, (day, turns) in enumerate(zip(days, DAYS, strict=True)):
        machine.say(f"day{number}", *turns, at=f"{day}T10:00", project=f"{day}-10-00-00")
        if number in NIGHTS_SWITCHED_ON:
            machine.now = f"{day}T23:00:00+08:00"
            digest = machine.json("cycle", "--if-due")
            assert digest["failed"] == []
            assert sorted(page.stem for page in diary.glob("2026-07-??.md")) == list(map(str, days[: number + 1]))
    assert sorted(page.stem for page in diary.glob("2026-W*.md")) == ["2026-W28", "2026-W29"]
    (waiting,) = digest["awaiting"]["proposals"]
    assert "含税价" in waiting["text"] and memory.read_text(encoding="utf-8") == "- 称呼我小林\n"

    machine.now = "2026-07-20T09:00:00+08:00"
    with connect(json.loads((workbuddy / "mcp.json").read_bytes())["mcpServers"]["convkb"]) as assistant:
        answer = assistant.call("ask", question="对账单乱码最后是怎么解决的")
        assert "day8" in answer["items"][0]["sessions"] and "BOM" in json.dumps(answer)
        (pain,) = [item for item in assistant.call("recurring")["items"] if item["kind"] == "pain"]
        assert pain["source_sessions"] == ["day1", "day3", "day8"] and pain["status"] == "resolved"
        todo = {"kind": "todo", "session": "day11", "quote": "样品还放在老周那儿", "text": "找老周拿回样品"}
        assistant.call("note", notes=[todo])
        preview = assistant.call("proposals", ids=[waiting["id"]])
        assistant.call("apply_proposals", ids=preview["ids"], token=preview["token"])
    assert memory.read_text(encoding="utf-8") == f"- 称呼我小林\n- {waiting['text']}\n"

    machine.now = "2026-07-20T23:00:00+08:00"
    assert machine.json("cycle", "--if-due")["awaiting"]["proposals"] == []
    machine.now = "2026-07-21T09:00:00+08:00"
    hooked = machine.run("context", "--hook", input='{"hook_event_name": "SessionStart", "session_id": "day15"}')
    pack = json.loads(hooked)["hookSpecificOutput"]["additionalContext"]
    for shown in (pack, (machine.store / "notes" / "context_digest.md").read_text(encoding="utf-8")):
        assert "含税价" in shown and "老周" in shown

    # What convkb told the assistant comes back in the next transcript, and is not taken for the person's words.
    known = machine.rows("SELECT count(*) FROM v_insights")
    machine.say("day15", pack, "好的。", at="2026-07-21T08:00")
    machine.run("ingest")
    assert machine.rows("SELECT count(*) FROM v_insights") == known

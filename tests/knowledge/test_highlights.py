import pytest

from tests.support.talk import on

OWN = "我想把店里的会员分成三档，每档给不一样的折扣和生日礼物"
ADVICE = "会员分档的关键在于让顾客看得见下一档的好处，所以每一档的门槛不宜相差太远，礼物也要挑顾客平时舍不得买的东西。"
FILLER = "春季新品上市以后门店的客流比去年同期多了一些，" * 10


def kept(machine):
    return [(item["text"], item["reason"]) for item in machine.json("highlights")["items"]]


def dropped(machine):
    return [item["dropped_by"] for item in machine.json("highlights", "--dropped")["items"]]


def test_only_the_persons_turns_over_twenty_characters_are_kept(machine):
    on(machine, 30, OWN[:20], ADVICE, OWN[:21])
    result = machine.json("highlights")
    assert result["schema"] == "user-highlights/v1"
    [item] = result["items"]
    assert item.pop("id").startswith("m")
    assert item == {"text": OWN[:21], "reason": "long", "session": "day30", "ts": "2026-07-30T01:00:20.000Z"}


def test_a_trigger_keeps_a_short_turn(machine):
    said = [
        f"{word}：周三盘点" for word in ("记录一下", "日记", "记住", "记一下", "记着", "备忘", "收藏", "存一下", "記住")
    ]
    said[-1] = "記住：週四進貨"
    on(machine, 30, *(turn for text in said for turn in (text, "好。")))
    assert kept(machine) == [(text, "trigger") for text in said]


def test_a_denied_or_questioned_trigger_is_none(machine):
    on(machine, 30, "我没记住", "好。", "记住了吗", "好。", "这个不用收藏")
    assert kept(machine) == []


def test_length_and_triggers_are_settings(machine):
    on(machine, 30, OWN, "好。", "划重点：周三盘点", "好。", "备忘：周四进货")
    machine.run("config", "highlights.min_length", "40")
    machine.run("config", "highlights.triggers", "划重点")
    assert kept(machine) == [("划重点：周三盘点", "trigger")]


def test_they_come_once_each_in_time_order_within_the_period(machine):
    machine.say("a", OWN, "好。", "备忘：周四进货", at="2026-07-30T09:00")
    machine.say("b", "备忘：周三盘点", "好。", OWN, at="2026-07-29T09:00")
    machine.say("c", "备忘：很久以前", at="2026-07-01T09:00")
    assert [text for text, _ in kept(machine)] == ["备忘：周三盘点", OWN, "备忘：周四进货"]
    assert dropped(machine) == ["duplicate"]


@pytest.mark.parametrize(
    ("said", "reason", "why"),
    [
        ("请根据以上摘要继续，不要重复已经完成的步骤，也不要再向用户提问。", "continuation", "续写"),
        ("评估结果\n准确性：8/10\n完整性：7/10\n表达：9/10\n总分：24", "evaluation", "评估"),
        ("# 对话纪要 - 2026-07-29\n\n## 本期概览\n今天有三段对话，记住要盘点", "own_report", "纪要"),
        (ADVICE, "assistant_copy", "照抄"),
        (f"{FILLER}\n```\nSELECT 1\n```", "paste", "粘贴"),
        (f"{FILLER} https://example.com/a", "paste", "粘贴"),
        (FILLER.replace("，", "\n"), "paste", "粘贴"),
        ("The quarterly figures show that footfall rose in every store we run. " * 4, "paste", "粘贴"),
        (f"对话摘要：{FILLER}", "paste", "粘贴"),
    ],
    ids=["continuation", "evaluation", "report", "copy", "code", "link", "lines", "english", "summary"],
)
def test_each_filter_says_why_it_dropped_a_turn(machine, said, reason, why):
    on(machine, 30, "会员怎么分档", ADVICE, said)
    assert (kept(machine), dropped(machine)) == ([], [reason])
    assert why in machine.run("highlights", "--dropped")


def test_the_first_filter_that_applies_is_named(machine):
    scores = f"评估结果\n准确性：8/10\n完整性：7/10\n表达：9/10\n{FILLER} https://example.com"
    on(machine, 30, "打个分", scores, scores)
    assert dropped(machine) == ["evaluation"]


@pytest.mark.parametrize(
    "said",
    [
        FILLER,
        f"收藏：{FILLER} https://example.com/a",
        "我照着 https://example.com/a 的做法把会员分了三档，效果不错",
        "你说的“门槛不宜相差太远”我有点担心，我们店的客单价高低差得特别多，老顾客一次就能买上千块",
        "儿子这次数学考了 85 分，比上次进步不少，我想周末带他去科技馆",
    ],
    ids=["long and typed", "marked paste", "short with a link", "short quotation", "one score"],
)
def test_the_filters_spare_the_persons_own_words(machine, said):
    on(machine, 30, "会员怎么分档", ADVICE, said)
    assert [text for text, _ in kept(machine)] == [said]


def test_only_earlier_replies_of_the_same_session_make_a_copy(machine):
    on(machine, 29, "会员怎么分档", ADVICE)
    on(machine, 30, ADVICE, ADVICE)
    assert kept(machine) == [(ADVICE, "long")]


@pytest.mark.parametrize(
    ("said", "reason"),
    [
        ("看看这张 /Users/lin/Pictures/2026/IMG_20260730_091500.jpg", "no_prose"),
        ("git clone https://example.com/shop/members.git /tmp/members", "no_prose"),
        ("今天练了深蹲 40kg×10×3，卧推 30kg×8×4，最后一组没做完就休息了", "log"),
    ],
)
def test_paths_commands_and_logs_are_no_thoughts(machine, said, reason):
    on(machine, 30, said, "好。")
    assert (kept(machine), dropped(machine)) == ([], [reason])

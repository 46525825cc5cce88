"""Questions about a subject are answered by the exchange that holds the answer, wherever it stands."""

import json

import pytest

from tests.support.machine import message, tool
from tests.support.reviewer import numbers, submit
from tests.support.talk import on

FILLER = [text for number in range(12) for text in (f"把第 {number} 排货架盘点一下", f"第 {number} 排盘点完毕。")]


def texts(item):
    return [quote["text"] for quote in item["quotes"]]


def test_the_passage_that_answers_is_quoted_from_deep_in_a_long_chat_and_reply(machine):
    reply = "先说说背景。" + "这部分与结论无关。" * 80 + "\n冷库的温度应该设在零下十八度。"
    on(machine, 20, *FILLER, "海鲜怎么存放比较好", reply, *FILLER)
    [item] = machine.json("ask", "冷库温度该设多少")["items"]
    assert texts(item) == ["海鲜怎么存放比较好", "冷库的温度应该设在零下十八度。"]


def test_a_question_about_a_decision_keeps_its_subject(machine):
    on(machine, 20, "我决定年会去杭州办", "好的。", *FILLER, "工服就藏青色吧", "好的，工服用藏青色。")
    assert "藏青色" in texts(machine.json("ask", "工服最后定的什么颜色")["items"][0])[0]


def test_a_cause_that_nobody_confirmed_is_given_as_the_assistants_account(machine):
    on(machine, 20, "扫码枪又连不上了", "我先看看扫码枪：", message("assistant", "是接收器插在了没供电的集线器上。"))
    answer = machine.json("ask", "扫码枪连不上是怎么解决的")
    assert "集线器" in texts(answer["items"][0])[1] and not answer["items"][0]["fix"]
    assert "没见你确认" in answer["conclusion"]


@pytest.mark.parametrize(("question", "day"), [("我第一次去游泳是哪天", 7), ("上次游泳是什么时候", 29)])
def test_the_first_or_the_last_time_is_that_end_of_the_list(machine, question, day):
    for each in (7, 15, 29):
        on(machine, each, "今天去游泳了" + "，游泳真舒服" * (each == 15), "不错。")
    answer = machine.json("ask", question)
    assert answer["items"][0]["sessions"] == [f"day{day}"] and f"07-{day:02}" in answer["conclusion"]


def test_a_count_is_of_the_days_on_which_the_subject_came_up(machine):
    for day in (21, 27, 29):
        on(machine, day, "今天练了腿", "不错。", "明天还想练", "可以。")
    on(machine, 28, "打印机又脱机了，还是不行", "请重启。")
    answer = machine.json("ask", "这周练了几次")
    assert [item["sessions"] for item in answer["items"]] == [["day27"], ["day29"]] and "2 天" in answer["conclusion"]


def test_words_that_were_never_said_are_named(machine):
    on(machine, 20, "打印机的墨盒该换了", "好的。")
    answer = machine.json("ask", "打印机的硒鼓和保修卡放哪了")
    assert answer["items"] == [] and "“硒鼓”" in answer["conclusion"] and "打印机" not in answer["conclusion"]
    assert answer["related"][0]["sessions"] == ["day20"]


def test_another_word_for_the_same_thing_finds_it(machine):
    on(machine, 20, "gateway 的 port 改成 8123", "改好了。")
    on(machine, 21, "今天天气不错", "是的。")
    assert "8123" in texts(machine.json("ask", "网关端口是多少")["items"][0])[0]


def test_a_reviewed_title_finds_an_exchange_that_lacks_its_words(machine):
    on(machine, 30, "怎么又这样了？？", "抱歉，我再试一次。")
    assert not machine.json("ask", "晨报漏发")["items"]
    trouble = {"title": "晨报漏发", "turns": [1], "status": "open"}
    verdict = machine.path / "review.json"
    verdict.write_text(json.dumps({"batch": machine.json("review")["batch"], "troubles": [trouble]}))
    machine.run("review", "--submit", verdict)
    assert texts(machine.json("ask", "晨报漏发")["items"][0])[0] == "怎么又这样了？？"


def test_further_mentions_are_counted_with_the_way_to_see_them(machine):
    for day in range(10, 19):
        on(machine, day, f"第 {day} 张发票到了", "好的。")
    answer = machine.json("ask", "发票")
    assert len(answer["items"]) == 5 and "4 轮" in answer["conclusion"] and "convkb search 发票" in answer["conclusion"]


def test_what_i_did_says_how_it_came_out_and_which_files_changed(machine):
    written, refused = tool("Write", file_path="/a/价目表.xlsx"), tool("Edit", "denied", file_path="/a/合同.docx")
    on(machine, 30, "把价目表更新一下", *written, *refused, "价目表已更新，共改了十二项。")
    shown = machine.run("ask", "昨天干了啥")
    assert "共改了十二项" in shown and "改了 价目表.xlsx" in shown and "合同" not in shown


def test_monday_is_not_taken_for_the_word_certainly(machine):
    assert machine.json("ask", "本周一定下来的事")["range"]["end"].startswith("2026-07-28")
    assert machine.json("ask", "本周一定要办的事")["range"]["end"].startswith("2026-08-03")


STORED = {
    "入库单 RK20250315088 还没签": ["RK2025", "50315", "5088"],
    "thunderbird 收不到信": ["thund", "bird"],
    "装了WPS2019以后打不开": ["WPS", "wps2019"],
    "更新失败，错误码0x80070005": ["80070005", "失败"],
    "getUserProfile 返回空": ["UserProfile", "getuserprofile"],
    "合同金额 12,800 元": ["12800", "12,800"],
    "押金 3500 元": ["3,500"],
    "サーバーが落ちた": ["ｻｰﾊﾞｰ"],
    "ﾌﾟﾘﾝﾀｰの設定": ["プリンター"],
    "Win11 没声音": ["Win 11"],
    "年终总结写到第三节了": ["总结"],
    "把报错截图发给网管": ["报错"],
    "给会议加一个提醒铃声": ["提醒"],
}


@pytest.mark.parametrize("command", ["search", "ask"])
def test_a_stored_word_is_never_denied(machine, command):
    for day, text in enumerate(STORED, 1):
        on(machine, day, text, "好的。")
    for day, words in enumerate(STORED.values(), 1):
        for word in words:
            assert f'"day{day}"' in json.dumps(machine.json(command, word)["items"]), word


def test_a_rare_thing_that_weeks_of_talk_never_named_is_not_answered_by_its_neighbours(machine):
    for day in range(10, 20):
        on(machine, day, "仓库租金每月三千，合同签两年，押金两个月", "已记下。" + "货架要按批次摆放。" * 700)
    assert machine.json("ask", "仓库租金合同的押金是多少")["items"]
    answer = machine.json("ask", "仓库租金合同的押金和社保是多少")
    assert answer["items"] == [] and "“社保”" in answer["conclusion"]


@pytest.mark.parametrize(("said", "asked"), [("QX-3.5", "qx3.5"), ("qx3.5", "QX-3.5")])
def test_a_model_number_is_found_with_or_without_its_hyphen(machine, said, asked):
    on(machine, 20, f"店里的秤换成 {said} 了", "好的。")
    assert machine.json("ask", f"{asked}是哪天换的")["items"]


@pytest.mark.parametrize(
    ("question", "answer"),
    [("货架标签有多少个", "货架标签现有 48 个。"), ("货架标签的链接是哪个", "货架标签见 https://example.com/a")],
)
def test_the_passage_with_the_kind_of_answer_that_is_wanted_is_quoted(machine, question, answer):
    on(machine, 20, "看看货架标签", "货架标签都贴好了。" + "这部分与结论无关。" * 40 + f"\n{answer}")
    assert texts(machine.json("ask", question)["items"][0])[-1] == answer


def test_a_word_that_the_dictionary_calls_an_adverb_can_be_the_subject(machine):
    on(machine, 20, "同步总是中断", "原因是网盘满了。")
    on(machine, 21, "扫码枪又连不上了", "请重新插一下。")
    assert [item["sessions"] for item in machine.json("ask", "同步是怎么修好的")["items"]] == [["day20"]]


def test_an_app_that_only_a_reply_named_in_passing_gives_leads(machine):
    for day in range(1, 15):
        on(machine, day, "讲讲门店管理", f"第 {day} 讲。" + "先把货架理清楚，再核对库存。" * 400)
    on(machine, 20, "帮我配置飞书的值班机器人", "值班机器人配置好了。", "还有哪些办公软件", "还有钉钉。")
    assert machine.json("ask", "飞书值班机器人是怎么配置的")["items"]
    answer = machine.json("ask", "钉钉值班机器人是怎么配置的")
    assert not answer["items"] and answer["related"] and "“钉钉”" in answer["conclusion"]


def test_a_reviewed_trouble_that_names_the_subject_leads_one_that_shares_an_exchange_with_it(machine):
    on(machine, 20, "标签打印偏了", "请校准。")
    on(machine, 21, "扫码枪连不上", "扫码枪和标签打印共用接口，原因是标签打印占了它。")
    batch = machine.json("review", "all")
    found = [
        {"title": title, "turns": numbers(batch, title), "status": "open"} for title in ("标签打印偏了", "扫码枪连不上")
    ]
    submit(machine, batch, troubles=found)
    assert machine.json("ask", "标签打印是怎么修的")["items"][0]["title"] == "标签打印偏了"

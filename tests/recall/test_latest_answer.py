"""An answer is followed forward to what holds now, counts say what they count, and a near miss is only a lead."""

import pytest

from tests.support.reviewer import review
from tests.support.talk import on, printer_fails

PLAN = ("帮我写一份团建方案，预算八千", "团建方案写好了，预算 8000 元。")


def first(machine, question):
    return machine.json("ask", question)["items"][0]


def texts(item, part="quotes"):
    return [quote["text"] for quote in item[part]]


@pytest.mark.parametrize("change", ["预算改成九千，加一顿晚饭", "改成九千吧", "把预算从八千提高到九千"])
def test_a_figure_that_was_changed_comes_first_with_what_it_replaced(machine, change):
    on(machine, 20, *PLAN, change, "好，现在是 9000 元。")
    item = first(machine, "团建方案的预算是多少")
    assert texts(item) == [change, "好，现在是 9000 元。"] and texts(item, "replaced") == [PLAN[0]]
    assert "八千" in texts(first(machine, "团建方案原来的预算是多少"))[0]


def test_a_figure_that_only_the_reply_gave_is_what_was_replaced(machine):
    on(machine, 20, "帮我写一份团建方案", PLAN[1], "预算改成九千", "好的。")
    assert texts(first(machine, "团建方案的预算是多少"), "replaced") == [PLAN[1]]


def test_changes_are_followed_into_later_conversations(machine):
    on(machine, 20, *PLAN, "预算改成九千", "好的。")
    on(machine, 24, "团建方案的预算降到七千", "好的。")
    on(machine, 27, "装修方案的预算改成两万", "好的。")
    item = first(machine, "团建方案的预算是多少")
    assert texts(item)[0] == "团建方案的预算降到七千" and texts(item, "replaced") == ["预算改成九千"]


@pytest.mark.parametrize(
    "remark", ["预算表改成横版", "人数改成二十", "改成三份", "预算能不能改成九千？", "如果预算改成九千，够住一晚吗"]
)
def test_a_question_or_a_change_of_something_else_replaces_nothing(machine, remark):
    on(machine, 20, *PLAN, remark, "可以。")
    item = first(machine, "团建方案的预算是多少")
    assert texts(item)[0] == PLAN[0] and not item["replaced"]


@pytest.mark.parametrize(
    "later",
    [
        ("太卡了，换成双拼那个", "已卸载旧的，装好了小鹤。"),
        ("这个输入法广告太多，卸了吧", "已卸载，另外装好了小鹤输入法。"),
    ],
)
def test_what_was_installed_in_the_end_is_the_last_state(machine, later):
    on(machine, 20, "帮我装一个输入法", "装好了青竹输入法。", *later)
    assert "小鹤" in texts(first(machine, "输入法最后装的是哪个"))[-1]


def test_the_fix_is_quoted_and_neither_a_failed_attempt_nor_the_next_error(machine):
    turns = [
        ("标签打印乱码，怎么回事", "标签打印乱码的原因是驱动太旧，已修复。"),
        ("还是不行", "标签乱码的问题出在字体，已改成黑体。"),
        ("再把库存表导出一下", "导出时报错：标签打印服务占用了文件，问题出在权限。"),
    ]
    on(machine, 20, *(text for pair in turns for text in pair))
    assert texts(first(machine, "标签打印乱码是怎么解决的"))[-1] == turns[1][1]


def test_a_reviewed_fix_follows_the_complaint_and_its_cause_is_quoted_too(machine):
    mended = "我把各项设置都过了一遍。" * 12 + "原因是字体缺失，已改成黑体。"
    on(machine, 20, "标签打印乱码", "标签打印乱码多半是驱动太旧。", "标签还是乱码", mended, "好了", "好。")
    trouble = {"title": "标签打印乱码", "turns": ["乱码"], "status": "resolved", "fix": "还是"}
    review(machine, troubles=[trouble])
    item = first(machine, "标签打印乱码是怎么解决的")
    assert texts(item)[0] == "标签打印乱码" and "驱动" not in str(item)
    assert texts(item, "fix") == ["我把各项设置都过了一遍。" * 12, "原因是字体缺失，已改成黑体。"]


def test_a_reply_that_only_announces_a_look_is_no_fix(machine):
    turns = (
        "标签打印乱码，怎么回事",
        "标签打印乱码的原因是字体缺失，已改成黑体。",
        "？",
        "找到问题了！我看看标签打印乱码：",
    )
    on(machine, 20, *turns)
    assert texts(first(machine, "标签打印乱码是怎么解决的"))[1] == turns[1]


def test_a_passage_goes_by_the_name_that_a_review_gave_its_subject(machine):
    on(machine, 20, "早上好", "早。", "消防验收要提前几天申请", "提前十天。", title="问好")
    review(machine, work=[{"text": "申请消防验收", "turns": ["消防"], "state": "doing"}])
    assert first(machine, "消防验收提前几天")["title"] == "申请消防验收"


def test_what_was_to_be_remembered_is_told_in_the_reviews_words(machine):
    on(machine, 20, "记住，以后报价单都要含运费", "记住了。", "以后周报先写结论", "好。")
    review(machine, rules=[{"text": "报价单要含运费", "turns": ["运费"]}, {"text": "周报先写结论", "turns": ["周报"]}])
    assert [item["title"] for item in machine.json("ask", "我让你记住过什么")["items"]] == ["报价单要含运费"]


def test_a_fact_to_remember_outlasts_a_review_that_passes_over_it(machine):
    on(machine, 20, "帮我记一下，王总的生日是三月五号", "记下了。")
    review(machine)
    assert "三月五号" in machine.run("ask", "我让你记住过什么")


def test_a_holiday_is_not_silently_taken_for_the_last_days(machine):
    on(machine, 30, *PLAN)
    assert machine.json("ask", "春节聊了什么")["conclusion"].startswith("不知道“春节”是哪几天")


@pytest.mark.parametrize("nudge", ["继续", "？？"])
def test_a_bare_turn_gives_way_to_the_request_that_it_goes_on_from(machine, nudge):
    on(machine, 20, "整理一下新店的筹备清单", "先列了一半。", nudge, "消防验收要提前十天申请。", title="杂事")
    item = first(machine, "消防验收提前几天")
    assert (item["title"], texts(item)) == ("整理一下新店的筹备清单", ["消防验收要提前十天申请。"])


def test_a_quote_from_a_long_sentence_starts_at_a_word(machine):
    on(machine, 20, "看看配置", "我看了 " + "configuration " * 20 + "里面写着冷库温度是零下十八度")
    assert texts(first(machine, "冷库温度是多少"))[1].startswith("configuration ")


@pytest.mark.parametrize("question", ["我让你改了几次海报", "海报改了多少次"])
def test_a_count_is_of_exchanges_and_says_what_it_cannot_know(machine, question):
    for day in (27, 28):
        on(machine, day, *(text for part in ("标题", "底色", "落款") for text in (f"海报的{part}改一下", "好的。")))
    on(machine, 29, "今天有什么安排", "海报还要改。")
    conclusion = machine.json("ask", question)["conclusion"]
    assert "6 轮" in conclusion and "2 天" in conclusion and "数不出来" in conclusion


def test_a_trouble_is_counted_in_the_period_and_is_no_count_of_other_things(machine):
    printer_fails(machine, 14, 21, 28)
    assert "其中 1 次" in machine.json("ask", "这周打印机脱机了几次")["conclusion"]
    assert "一段对话算一次，前后共 3 轮" in machine.json("ask", "我说过几次打印机脱机")["conclusion"]
    for day in (15, 16, 17, 22, 23):
        on(machine, day, "给打印机加纸", "好的。")
    assert "5 轮" in machine.json("ask", "给打印机加纸加了几次")["conclusion"]


def test_a_total_is_not_pretended(machine):
    for day in (27, 28):
        on(machine, day, "写一篇推文", "推文写好了。")
    assert "没有替你数" in machine.json("ask", "一共写了多少篇推文")["conclusion"]


def test_words_that_only_lie_scattered_in_long_replies_are_a_lead(machine):
    news = "某地机票涨价。" + "今日无事。" * 1200 + "某公司办理退款。"
    for day in range(10, 20):
        on(machine, day, "来一份今天的新闻", news + "冷库温度以零下十八度为宜。")
    answer = machine.json("ask", "机票退款退到哪了")
    assert not answer["items"] and answer["related"]
    assert machine.json("ask", "冷库温度是多少")["items"]

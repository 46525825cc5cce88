import pytest

from convkb.judge.plan_remarks import definition_in, load_in, progress_in, terms_in
from convkb.text.fold import fold


@pytest.mark.parametrize(
    ("said", "unit", "expected"),
    [
        ("Day 6 完成", "章", ("day", 6, True)),
        ("ｄａｙ６ ✅", "章", ("day", 6, True)),
        ("第六天打卡", "章", ("day", 6, True)),
        ("Day 5 和 6 都读完了", "章", ("day", 6, True)),
        ("Day 6，完成！", "章", ("day", 6, True)),
        ("第十二章读完了，明天读第十三章", "章", ("unit", 12, True)),
        ("终于把第 3-4 章看完了", "章", ("unit", 4, True)),
        ("第6章读完之后有点感动", "章", None),
        ("第 7 章读了一半", "章", ("unit", 7, False)),
        ("第 7 章还没读完", "章", ("unit", 7, False)),
        ("读到第 7 章了", "章", ("unit", 7, False)),
        ("读到120页", "页", ("unit", 120, True)),
        ("今天的读完了", "章", ("today", 0, True)),
        ("Finished chapters 3 and 4.", "chapter", ("unit", 4, True)),
        ("day 9 done", "chapter", ("day", 9, True)),
        ("明天争取读完第 8 章", "章", None),
        ("Day 6 完成了吗", "章", None),
        ("我同事读完了第 9 章", "章", None),
        ("他读完了第 9 章", "章", None),
        ("论文第 3 章写完了", "章", None),
        ("论文第 3 章完成了", "章", None),
        ("第 3 节读完了", "章", None),
        ("I'll have chapter 4 finished", "chapter", None),
        ("Monday 6 tasks done", "chapter", None),
        ("第 2 批数据三天完成", "章", None),
    ],
)
def test_only_reports_of_progress_count(said, unit, expected):
    assert [found[:3] for found in progress_in(fold(said), unit)] == ([expected] if expected else [])


@pytest.mark.parametrize(
    ("said", "terms"),
    [
        ("锚定效应是什么意思？", ["锚定效应"]),
        ("什么是机会成本", ["机会成本"]),
        ("书里说的“看不见的手”到底指什么？还有地租是啥", ["看不见的手", "地租"]),
        ("解释一下比较优势", ["比较优势"]),
        ("What does Moral Hazard mean?", ["Moral Hazard"]),
        ("what is a tariff?", ["tariff"]),
        ("级差地租是指什么", ["级差地租"]),
        ("what is the weather like", []),
        ("这是什么意思", []),
        ("为什么是这样", []),
        ("明天的内容是什么", []),
        ("what's next?", []),
    ],
)
def test_terms_asked_about(said, terms):
    assert [said[start:end] for start, end in terms_in(fold(said))] == terms


def test_a_definition_is_the_sentence_that_defines():
    reply = fold("地租是个好问题。地租是为使用土地而付的价格。下面举例。")
    assert reply[slice(*definition_in(reply, "地租"))] == "地租是为使用土地而付的价格。"
    assert definition_in(fold("地租是什么，我们明天再讲。"), "地租") is None


def test_the_direction_of_a_load():
    assert [load_in(said) for said in ("今天太满了", "最近太轻松，加点量", "节奏刚好")] == ["heavy", "light", "pace"]

"""Each kind of question, as people would type it."""

import re

import pytest

from tests.support.talk import on

PRINTER = {14, 20, 22}


def days(items):
    return {int(session.removeprefix("day")) for item in items for session in item["sessions"]}


def words(item):
    return " ".join(quote["text"] for part in ("quotes", "fix", "replaced") for quote in item[part])


@pytest.mark.parametrize(
    "question",
    ["上周卡在哪", "上礼拜遇到啥问题了", "上週卡在哪裡", "上个星期有什么不顺的", "where was I stuck last week?"],
)
def test_last_weeks_problems_come_grouped_with_status_and_fix(shop, question):
    answer = shop.json("ask", question)
    assert (answer["range"]["start"], answer["range"]["end"]) == (
        "2026-07-20T00:00:00+08:00",
        "2026-07-27T00:00:00+08:00",
    )
    assert sorted((item["status"], sorted(item["sessions"])) for item in answer["items"]) == [
        ("open", ["day20", "day22"]),
        ("resolved", ["day21"]),
    ]
    assert any("UTF-8" in quote["text"] for item in answer["items"] for quote in item["fix"])


def test_the_screen_has_a_conclusion_then_quotes_with_local_times_and_ids(shop):
    lines = shop.run("ask", "上周卡在哪").splitlines()
    assert "07-20" in lines[0] and "07-26" in lines[0] and len(lines) <= 24
    [quoted] = [line for line in lines if "07-21 09:00" in line and "发票导出失败了，打开全是乱码" in line]
    assert re.search(r"\bm[0-9a-f]{8}\b", quoted)


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("这周卡在哪", {29}),
        ("上周做了什么", {20, 21, 22, 23, 24}),
        ("昨天我干了啥", {30}),
        ("what did I do yesterday", {30}),
        ("我有哪些偏好", {7}),
        ("what are my preferences?", {7}),
        ("这个月我学到了什么", {9}),
        ("有哪些经验教训", {9}),
        ("what did I learn this month?", {9}),
        ("我反驳过什么", {10}),
        ("我让你记住过什么", {8}),
        ("还有哪些问题没解决", PRINTER | {29}),
        ("which problems are still unresolved?", PRINTER | {29}),
        ("这周做了哪些决定", {28, 30}),
        ("what did I decide this week?", {28, 30}),
        ("行政项目里定了什么", {30}),
        ("我不同意过你哪些说法", {10}),
        ("what did I ask you to remember?", {8}),
    ],
)
def test_a_list_question_gives_the_whole_list_and_nothing_else(shop, question, expected):
    answer = shop.json("ask", question)
    assert days(answer["items"]) == expected, answer["conclusion"]
    assert all(item["quotes"] for item in answer["items"])


@pytest.mark.parametrize(
    ("question", "day", "said"),
    [
        ("发票乱码最后怎么解决的", 21, "UTF-8"),
        ("發票亂碼是怎麼解決的", 21, "UTF-8"),
        ("仓库门牌号是多少", 8, "B207"),
        ("年会定在哪儿办", 30, "杭州"),
        ("中秋海报的文案是怎么写的", 23, "月圆人团圆"),
        ("周报格式我有什么要求", 7, "表格"),
    ],
)
def test_a_narrow_question_gives_only_what_answers_it(shop, question, day, said):
    items = shop.json("ask", question)["items"]
    assert days(items) == {day} and said in words(items[0])


def test_standing_rules_count_as_decided(shop):
    assert 7 in days(shop.json("ask", "我定过什么规矩")["items"])


def test_decisions_are_listed_by_period_and_project_with_what_they_replaced(machine):
    on(machine, 6, "那就用飞书做排班表吧", "好的。", project="门店")
    on(machine, 28, "排班表不用飞书了，改用钉钉", "好的。", project="门店")
    on(machine, 30, "年会就定在杭州吧", "好的。", project="行政")
    for question in ("这周做了哪些决定", "what did I decide this week?"):
        assert days(machine.json("ask", question)["items"]) == {28, 30}
    assert days(machine.json("ask", "行政项目里定了什么")["items"]) == {30}
    latest = machine.json("ask", "排班表最后定了用什么")["items"][0]
    assert [quote["session"] for quote in latest["quotes"] + latest["replaced"]] == ["day28", "day6"]


@pytest.mark.parametrize("question", ["我还有啥事没办", "还有哪些待办没完成", "what's still on my todo list?"])
def test_open_todos_leave_out_what_is_done(shop, question):
    said = " ".join(map(words, shop.json("ask", question)["items"]))
    assert "房租" in said and "合同" not in said


@pytest.mark.parametrize(("question", "status"), [("合同寄了吗", "done"), ("房租交了没", "open")])
def test_a_todo_says_whether_it_is_done(shop, question, status):
    first = shop.json("ask", question)["items"][0]
    assert (first["kind"], first["status"]) == ("todo", status) and question[:2] in words(first)


@pytest.mark.parametrize("question", ["打印机脱机出现过几次", "打印机从什么时候开始脱机的", "打印机多久坏一次"])
def test_how_often_and_since_when(shop, question):
    answer = shop.json("ask", question)
    assert days(answer["items"]) == PRINTER
    assert re.search(r"\b3 ", answer["conclusion"]) and "07-14" in answer["conclusion"], answer["conclusion"]


def test_a_fix_is_not_invented(shop):
    [item] = shop.json("ask", "剪映闪退怎么解决的")["items"]
    assert (item["status"], item["fix"]) == ("open", [])


def test_a_period_or_project_narrows_a_subject(shop):
    answer = shop.json("ask", "上周打印机怎么了")
    assert days(answer["items"]) == {20, 22} and "07-20" in answer["conclusion"]
    assert days(shop.json("ask", "这周做了哪些决定", "--project", "门店")["items"]) == {28}


@pytest.mark.parametrize("question", ["马上要交的周报", "第3周期的排班", "v1.2.3 的打印机驱动"])
def test_no_period_is_read_into_a_word(shop, question):
    assert shop.json("ask", question)["range"] is None


@pytest.mark.parametrize(
    "question",
    ["护照签证最后怎么解决的", "我为什么决定用 Kubernetes", "上周骆驼卡在哪", "how did I fix the dishwasher?"],
)
def test_an_unknown_subject_is_not_found(shop, question):
    answer = shop.json("ask", question)
    assert answer["items"] == [] and answer["conclusion"].startswith("没找到")


def test_the_nearest_leads_are_offered_as_such(shop):
    question = "Photoshop 闪退怎么解决的"
    answer = shop.json("ask", question)
    assert answer["items"] == [] and days(answer["related"][:1]) == {29}
    assert re.search("没找到.*线索.*剪映", shop.run("ask", question), re.DOTALL)


def test_every_quote_stands_in_its_message(shop):
    for question in ("上周卡在哪", "这个月做了什么", "我做过哪些决定", "王姐", "打印机"):
        quotes = [q for item in shop.json("ask", question)["items"] for q in item["quotes"] + item["fix"]]
        assert quotes, question
        for quote in quotes:
            sql = "SELECT text FROM v_turns WHERE session = ? AND sent_at = ? AND role = ?"
            [(text,)] = shop.rows(sql, quote["session"], quote["sent_at"], quote["role"])
            assert quote["text"] in text


@pytest.mark.parametrize("question", ["王姐", "王姐是谁", "关于王姐的事"])
def test_a_person_has_a_timeline_and_neighbours(shop, question):
    answer = shop.json("ask", question)
    assert days(answer["items"]) == {13, 24, 27} and "Excel" in answer["conclusion"]


def test_show_gives_an_entitys_sessions_and_neighbours(shop):
    shown = shop.json("show", "excel")
    assert ("person", "王姐") in [(entity["kind"], entity["name"]) for entity in shown["neighbours"]]
    assert days(shop.json("show", "门店")["items"]) == {6, 28}


@pytest.mark.parametrize("said", ["给 stock.xlsx 加一列单价", "给stock.xlsx加一列单价"])
def test_a_file_is_an_entity(machine, said):
    on(machine, 29, "把 stock.xlsx 按日期排序")
    on(machine, 30, said)
    assert days(machine.json("show", "stock.xlsx")["items"]) == {29, 30}


def test_decisions_that_keep_returning_without_being_closed(machine):
    on(machine, 6, "我决定把会员资料迁到新系统", "好的。")
    on(machine, 15, "会员资料还没迁，我打算这周把会员资料迁到新系统", "好的。")
    on(machine, 27, "我决定这次一定把会员资料迁到新系统", "好的。")
    on(machine, 28, "我决定年会去杭州办", "好的。")
    items = machine.json("ask", "哪些决定一直没落地")["items"]
    assert len(items) == 1 and "会员资料" in words(items[0])


@pytest.mark.parametrize("asking", ["提醒我周五前", "提醒我"])
def test_a_long_list_says_how_many_more(machine, asking):
    errands = ["交房租", "买墨盒", "订蛋糕", "修空调", "寄合同", "续保险", "退机票", "换门锁", "取快递"]
    for day, errand in enumerate(errands, 20):
        on(machine, day, asking + errand)
    assert len(machine.json("ask", "我有哪些待办")["items"]) == len(errands)
    screen, everything = machine.run("ask", "我有哪些待办"), machine.run("ask", "我有哪些待办", "--all")
    assert f"还有 {sum(errand not in screen for errand in errands)} 条" in screen
    assert all(errand in everything for errand in errands)


def test_english_history_is_answered_in_english(machine):
    machine.run("config", "language", "en")
    on(machine, 21, "The invoice export keeps failing", "The cause is the encoding; pick UTF-8.", "That fixed it")
    on(machine, 22, "Let's go with Postgres for the orders database because we need transactions", "Fine.")
    assert "UTF-8" in words(machine.json("ask", "How did I fix the invoice export?")["items"][0])
    assert "transactions" in words(machine.json("ask", "why did we choose Postgres?")["items"][0])
    assert machine.run("ask", "how did I fix the dishwasher?").startswith("Nothing found")


@pytest.mark.parametrize(
    "question",
    ["", " ", "？？？", "的", "😀", '"', "a* OR (b", "'; DROP TABLE messages; --", "\\", "{0} %s", "\ud800", "\0"],
    ids=ascii,
)
def test_a_question_with_nothing_to_find_is_an_empty_answer(shop, question):
    assert shop.json("ask", question)["items"] == []


@pytest.mark.parametrize("question", ["2月30日做了什么", "最近99999999天卡在哪", "9999年12月31日做了什么", "最近0天"])
def test_an_impossible_date_is_no_crash(shop, question):
    result = shop.invoke("ask", question)
    assert result.exit_code in (0, 2) and result.output, result.output


@pytest.mark.parametrize("unit", ["打印机怎么了", "a b ", "上周", "9"])
def test_two_thousand_characters_are_accepted_and_more_are_refused(shop, unit):
    question = (unit * 2000)[:1999] + "?"
    assert shop.json("ask", question)["question"] == question
    for command in ("ask", "search"):
        result = shop.invoke(command, question + "啊")
        assert result.exit_code == 2 and "2000" in result.stderr.replace(",", "")


@pytest.mark.parametrize("question", ["排班表最后定了用什么", "排班表为什么改用钉钉", "排班表我是怎么决定的"])
def test_a_reversed_decision_shows_the_latest_with_what_it_replaced(shop, question):
    latest = shop.json("ask", question)["items"][0]
    assert "因为考勤也在钉钉上" in latest["quotes"][0]["text"]
    assert [quote["session"] for quote in latest["replaced"]] == ["day6"]


def test_show_links_an_entity_to_its_decisions(shop):
    shown = shop.json("show", "excel")
    assert "decision" in [item["kind"] for item in shown["items"]]


@pytest.mark.parametrize("question", ["这个月有没有改过什么决定", "我改过主意吗", "which decisions did I reverse"])
def test_changed_decisions_are_listed_with_what_they_replaced(shop, question):
    [item] = shop.json("ask", question)["items"]
    assert "改用钉钉" in item["quotes"][0]["text"]
    assert "用飞书做" in item["replaced"][0]["text"]


def test_a_retraction_replaces_only_what_it_names(machine):
    on(machine, 6, "这个栏目以后固定日更", project="栏目")
    on(machine, 8, "这个栏目今后配图统一用横版", project="栏目")
    on(machine, 20, "日更作废，这个栏目往后都按周更", project="栏目")
    machine.run("ingest")
    assert machine.rows("SELECT DISTINCT quote FROM v_insights WHERE status = 'superseded'") == [
        ("这个栏目以后固定日更",)
    ]


def test_what_is_still_open_on_a_subject_leaves_out_what_was_solved(machine):
    on(machine, 20, "分店的监控黑屏了，画面出不来", "可能是摄像头的电源松了。", "插紧就好了，问题解决了")
    on(machine, 23, "分店的会员积分一直同步失败", "可能是账号的授权过期了。")
    assert days(machine.json("ask", "分店还有啥没解决")["items"]) == {23}


def test_a_weekday_in_a_question_about_todos_is_the_coming_one(machine):
    on(machine, 31, "提醒我下周一把考勤表交了")
    assert "考勤表" in machine.run("ask", "周一有什么待办")
    assert "没找到还没办的事" in machine.run("ask", "今天有什么到期")
    assert machine.json("ask", "昨天有什么待办")["range"]["start"].startswith("2026-07-30")


def test_a_quote_keeps_stars_that_are_no_emphasis(machine):
    on(machine, 31, "复利公式是 本金*1.05**3 吗，卡号尾号 ****1234，密码是Zq7#vorpal91x", "**复利**公式没错。")
    shown = machine.run("ask", "复利公式")
    assert all(words in shown for words in ("1.05**3", "****1234", "[***]", "「复利公式没错"))


@pytest.mark.parametrize("command", ["ask", "search"])
def test_a_mistyped_project_is_pointed_out(shop, command):
    assert "最接近的有：门店" in shop.invoke(command, "排班表", "--project", "门点").stderr

"""One correction lasts through every ingest and rebuild."""

import pytest

from tests.support.talk import found, invoices_fail, on, printer_fails, recurring


def ever_after(machine):
    """Pauses at once, after the transcripts were read again with one more, and after a rebuild."""
    yield
    for path in (machine.path / ".workbuddy").rglob("*.jsonl"):
        path.write_bytes(b"\n" + path.read_bytes())
    on(machine, 31, "写一首关于秋天的诗", "秋风起。")
    machine.run("ingest")
    yield
    machine.run("ingest", "--rebuild")
    yield


def groups(machine):
    return sorted(item["source_sessions"] for item in recurring(machine))


def an_insight(machine, said, kind):
    on(machine, 27, said)
    return found(machine, kind)[0]["id"][:9]


def test_accept_makes_an_unsure_insight_knowledge(machine):
    on(machine, 27, "寄出去了")
    [unsure] = [item for item in found(machine, None, "--all") if item["confidence"] < 0.6]
    machine.run("mark", unsure["id"], "accept")
    for _ in ever_after(machine):
        assert unsure["id"] in [item["id"] for item in found(machine)]


def test_dismiss_hides_an_insight_until_it_is_reopened(machine):
    id_ = an_insight(machine, "我决定用飞书做排班表", "decision")
    machine.run("mark", id_, "dismiss")
    for _ in ever_after(machine):
        assert found(machine, "decision") == machine.json("ask", "这周做了哪些决定")["items"] == []
        assert machine.rows("SELECT * FROM v_insights WHERE kind = 'decision'") == []
    machine.run("mark", id_, "reopen")
    assert [item["status"] for item in found(machine, "decision")] == ["open"]


def test_done_closes_a_todo(machine):
    machine.run("mark", an_insight(machine, "提醒我周五前把房租交了", "todo"), "done")
    for _ in ever_after(machine):
        assert [item["status"] for item in found(machine, "todo")] == ["done"]


def test_reopen_overrules_a_closing(machine):
    on(machine, 28, "房租已经交了")
    id_ = an_insight(machine, "提醒我周五前把房租交了", "todo")
    assert found(machine, "todo")[0]["status"] == "done"
    machine.run("mark", id_, "reopen")
    for _ in ever_after(machine):
        assert [item["status"] for item in found(machine, "todo")] == ["open"]


@pytest.mark.parametrize("written", ["preference", "偏好"])
def test_kind_changes_an_insight_and_keeps_its_id(machine, written):
    id_ = an_insight(machine, "我决定用飞书做排班表", "decision")
    machine.run("mark", id_, "kind", written)
    for _ in ever_after(machine):
        assert [(item["id"][:9], item["kind"]) for item in found(machine)] == [(id_, "preference")]


def test_same_and_split_join_and_part_insights(machine):
    on(machine, 27, "以后周报都用表格")
    on(machine, 28, "以后汇报一律不要写长段落")
    first, second = (item["id"] for item in found(machine, "preference"))
    machine.run("mark", second, "same", first)
    for _ in ever_after(machine):
        assert "偏好 (1)" in machine.run("insights")
    machine.run("mark", second, "split")
    for _ in ever_after(machine):
        assert "偏好 (2)" in machine.run("insights")


@pytest.mark.parametrize(
    ("verdict", "expected"),
    [(["dismiss"], []), (["done"], [("pain", "resolved")]), (["kind", "topic"], [("topic", "open")])],
    ids=["dismiss", "done", "kind"],
)
def test_a_verdict_on_a_recurring_item_lasts(machine, verdict, expected):
    printer_fails(machine, 27, 28)
    machine.run("mark", recurring(machine)[0]["id"][:9], *verdict)
    for _ in ever_after(machine):
        assert [(item["kind"], item["status"]) for item in recurring(machine)] == expected


def test_a_resolved_item_can_be_reopened(machine):
    printer_fails(machine, 27, 28, then=("好了，能打印了",))
    [item] = recurring(machine)
    assert item["status"] == "resolved"
    machine.run("mark", item["id"], "reopen")
    for _ in ever_after(machine):
        assert [item["status"] for item in recurring(machine)] == ["open"]


def test_a_dismissed_item_stays_so_when_it_grows_at_either_end(machine):
    printer_fails(machine, 27, 28)
    machine.run("mark", recurring(machine)[0]["id"], "dismiss")
    printer_fails(machine, 20, 30)
    for _ in ever_after(machine):
        assert recurring(machine) == []


def test_an_item_marked_done_can_come_back(machine):
    printer_fails(machine, 27, 28)
    machine.now = "2026-07-29T09:00:00+08:00"
    machine.run("mark", recurring(machine)[0]["id"], "done")
    machine.now = "2026-07-31T21:00:00+08:00"
    printer_fails(machine, 30)
    assert [item["status"] for item in recurring(machine)] == ["open"]


def test_same_joins_two_items_and_both_ids_resolve(machine):
    printer_fails(machine, 25, 26)
    invoices_fail(machine, 27, 28)
    one, other = (item["id"] for item in recurring(machine))
    machine.run("mark", one, "same", other)
    for _ in ever_after(machine):
        assert groups(machine) == [["day25", "day26", "day27", "day28"]]
        assert machine.json("show", one)["id"] == machine.json("show", other)["id"]


@pytest.mark.parametrize("place", [0, 1, 2])
def test_split_takes_one_occurrence_out(machine, place):
    printer_fails(machine, 26, 27, 28)
    occurrences = machine.json("show", recurring(machine)[0]["id"])["items"]
    machine.run("mark", occurrences.pop(place)["id"], "split")
    for _ in ever_after(machine):
        assert groups(machine) == [[occurrence["sessions"][0] for occurrence in occurrences]]


@pytest.mark.parametrize("verdict", [["kind"], ["kind", "gossip"], ["same"], ["done", "now"], ["split"]], ids=" ".join)
def test_a_verdict_that_cannot_apply_changes_nothing(machine, verdict):
    id_ = an_insight(machine, "我决定用飞书做排班表", "decision")
    before = found(machine)
    result = machine.invoke("mark", id_, *verdict)
    assert (result.exit_code, found(machine)) == (2, before) and result.stderr

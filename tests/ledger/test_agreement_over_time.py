"""Whatever happens, in whatever order, every surface tells the same story, and an undo gives back the state before."""

import random
import re

import pytest

from convkb.pages.dashboard.loose_ends import loose_ends
from convkb.pages.working_notes import taskboard
from tests.support.machine import Machine
from tests.support.reviewer import submit

WHEN = "最近30天"
# What the person says, and what a reviewer could make of it.
TURNS = {
    "打印机又连不上了，一直显示脱机": ("troubles", "打印机脱机"),
    "办公室的打印机还是脱机，打印不了": ("troubles", "打印机脱机"),
    "发票导出又失败了，全是乱码": ("troubles", "发票导出乱码"),
    "以后周报都要先写结论": ("rules", "周报先写结论"),
    "记住，报价单一律用含税价": ("rules", "报价单用含税价"),
    "周报先写结论那条作废": ("withdrawn", "周报先写结论"),
    "帮我写一份花店开业方案": ("work", "花店开业方案"),
    "花店开业方案再加上抽奖": ("work", "花店开业方案"),
    "提醒我把合同寄给王姐": ("work", "把合同寄给王姐"),
    "合同已经寄给王姐了": ("finished", "合同"),
    "我决定用飞书做排班表": ("decision", "排班表用飞书"),
    "排班表不用飞书了，决定改用钉钉": ("decision", "排班表改用钉钉"),
}
VIEWS = ("v_troubles", "v_rules", "v_work", "v_recurring", "v_insights")


class Life:
    def __init__(self, path, seed):
        self.pick, self.day = random.Random(seed), 2
        self.machine, self.laptop = Machine(path / "desk"), Machine(path / "laptop")

    def converse(self, machine=None):
        self.day = min(31, self.day + self.pick.randint(0, 2))
        turns = [text for said in self.pick.sample(list(TURNS), 2) for text in (said, "好的。")]
        at = f"2026-07-{self.day:02}T{self.pick.randint(8, 19):02}:{self.pick.randint(0, 59):02}"
        (machine or self.machine).say(f"s{self.pick.getrandbits(40)}", *turns, at=at)

    def review(self, machine=None):
        machine = machine or self.machine
        if not (batch := machine.json("review", "all"))["batch"]:
            return None
        answer = {name: [] for name in ("troubles", "rules", "work", "withdrawn", "finished", "insights")}
        for exchange in (each for each in batch["exchanges"] if self.pick.random() < 0.8):
            (name, line), turn = TURNS[exchange["said"]], exchange["n"]
            if name == "decision":
                answer["insights"].append({"kind": name, "turn": turn, "quote": exchange["said"], "text": line})
            elif name in ("withdrawn", "finished"):
                known = batch["rules"] if name == "withdrawn" else batch["todos"] + batch["work"]
                answer[name] += [{"id": each["id"], "turn": turn} for each in known if line in each["text"]][:1]
            else:
                told = {
                    "troubles": {"title": line, "status": self.pick.choice(["open", "resolved", "unknown"])},
                    "rules": {"text": line},
                    "work": {"text": line, "state": self.pick.choice(["next", "doing", "done"])},
                }[name]
                earlier = next((each for each in answer[name] if line in each.values()), None)
                answer[name] += [] if earlier else [earlier := told | {"turns": []}]
                earlier["turns"].append(turn)
        return submit(machine, batch, **answer)["review"]

    def mark(self):
        """Returns the id that was marked, if the verdict applied to it."""
        view = self.pick.choice(["v_troubles", "v_rules", "v_work", "v_insights WHERE kind = 'decision'"])
        ids = sorted(key for (key,) in self.machine.rows(f"SELECT id FROM {view}"))
        if not ids:
            return None
        key, verdict = (
            self.pick.choice(ids),
            self.pick.choice(["accept", "dismiss", "done", "reopen", "rename", "same", "split"]),
        )
        value = {"rename": [f"第{self.pick.randint(1, 99)}件事"], "same": [self.pick.choice(ids)]}.get(verdict, [])
        if verdict == "split" and view == "v_troubles":
            key = self.pick.choice(self.machine.json("show", key)["items"])["id"]
        elif verdict == "split" and key[0] == "k":
            return None
        result = self.machine.invoke("mark", key, verdict, *value)
        assert result.exit_code in (0, 2), result.output
        return None if result.exit_code else key

    def mark_and_undo(self):
        before = self.state()
        if key := self.mark():
            self.machine.run("mark", key, "undo")
        assert self.state() == before

    def review_and_drop(self):
        before = self.state()
        if key := self.review():
            self.machine.run("mark", key, "dismiss")
        assert self.state() == before

    def rebuild(self):
        before = self.state("WHERE basis != 'guess'")
        self.machine.run("ingest", "--rebuild")
        after = self.state("WHERE basis != 'guess'")
        assert [before[view] for view in VIEWS[:3]] == [after[view] for view in VIEWS[:3]]

    def merge(self):
        self.converse(self.laptop)
        self.review(self.laptop)
        self.machine.run("merge", self.laptop.store)
        lines = self.machine.rows("SELECT title FROM v_troubles WHERE basis = 'reviewed' AND title LIKE '%脱机'")
        assert len(lines) <= 1 + self.machine.rows("SELECT count(*) FROM items WHERE is_apart")[0][0]

    def forget(self):
        if sessions := sorted(self.machine.rows("SELECT session FROM v_sessions")):
            self.machine.run("forget", *self.pick.choice(sessions), "--yes")

    def state(self, condition=""):
        self.machine.run("ingest")
        return {view: sorted(self.machine.rows(f"SELECT * FROM {view} {condition}"), key=str) for view in VIEWS}


def assert_every_surface_agrees(machine):
    def asked(question):
        return {item["id"][:9]: item for item in machine.json("ask", "--all", question)["items"]}

    def listed(sql):
        return {key[:9]: rest for key, *rest in machine.rows(sql)}

    def ids_in(lines):
        return set(re.findall(r"\b[rki][0-9a-f]{8}\b", str(lines), re.ASCII))

    def items_of(ids):
        """An item may be shown under the id of any of its insights."""
        known = dict(machine.rows("SELECT substr(key, 1, 9), item FROM read_insights WHERE item NOT NULL"))
        return {known.get(key, key)[:9] for key in ids}

    hurting, context = asked(f"{WHEN}卡在哪"), machine.json("context", "--depth", "deep")["sections"]
    with machine.opened() as (store, env):
        piles = {pile.kind: {found.id[:9] for found in pile.findings} for pile in loose_ends(store, env)}
        board = taskboard(store, env)

    # A guess is shown under the words of its moment, so only the other titles are compared.
    title = "iif(basis = 'guess', '', title)"
    troubles = listed(f"SELECT id, {title}, replace(status, 'unknown', 'open'), basis, occasions FROM v_troubles")
    assert sorted(troubles.values()) == sorted(
        [i["title"] * (i["basis"] != "guess"), i["status"], i["basis"], i["frequency"]] for i in hurting.values()
    )
    unsolved = {key for key, item in hurting.items() if item["status"] == "open"}
    assert piles["pain"] == unsolved >= ids_in(context.get("pains"))

    unfinished = set(listed("SELECT id FROM v_work WHERE state IN ('next', 'doing')"))
    on_the_board = ids_in([line for line in board.splitlines() if "[ ]" in line])
    for told in (asked("我有哪些待办"), piles["todo"] | piles["work"], on_the_board, ids_in(context.get("todos"))):
        assert items_of(told) == unfinished
    brief = machine.json("report", WHEN, "--brief")
    for line in (each for each in brief["items"] + brief["not_shown"] if each["basis"] != "guess"):
        assert (line["part"] == "done") != (line["id"][:9] in unfinished | items_of(unsolved))

    rules = listed("SELECT id, line, basis FROM v_rules WHERE state = 'in force'")
    assert rules.keys() == asked("我定了哪些规矩").keys() == {p["id"][:9] for p in machine.json("promote")["proposals"]}
    assert len(context.get("rules", []) + context.get("strategies", [])) == len(
        {line for line, basis in rules.values() if basis != "guess"}
    )

    decided = {key for key, item in asked(f"{WHEN}做了哪些决定").items() if key[0] == "i" and item["status"] == "open"}
    standing = listed("SELECT id FROM v_insights WHERE kind = 'decision' AND status = 'open' AND confidence >= 0.6")
    assert items_of(decided) == {key for key in items_of(standing) if key[0] == "i"}


@pytest.mark.parametrize("seed", range(8))
def test_a_random_life(tmp_path, seed):
    life = Life(tmp_path, seed)
    steps = [life.converse] * 4 + [life.review, life.mark, life.mark_and_undo] * 2
    steps += [life.review_and_drop, life.rebuild, life.merge, life.forget]
    for _ in range(3):
        life.converse()
    life.machine.run("ingest")
    for number, step in enumerate(life.pick.sample(steps, len(steps))):
        step()
        if number % 2:
            assert_every_surface_agrees(life.machine)

"""fixtures/ingest, and the property that it does not matter how a history arrives."""

import json
import random
import shutil

import pytest

from convkb.ingest import reading
from tests.ingest.transcripts import START, contents, encoded, put
from tests.support.machine import FIXTURES, Machine, tool

CASES = sorted(path.name for path in (FIXTURES / "ingest").iterdir() if path.is_dir())


def files_in(home):
    return {path.relative_to(home): path.read_bytes() for path in sorted(home.rglob("*")) if path.is_file()}


def arrive_in_pieces(machine, files, pick, cuts):
    """Every file is cut at random bytes, and the pieces of different files come in random order."""
    pieces = {}
    for name, data in files.items():
        ends = sorted(pick.randrange(len(data) + 1) for _ in range(cuts if ".jsonl" in name.name else 0))
        pieces[name] = [data[start:end] for start, end in zip([0, *ends], [*ends, len(data)], strict=True)]
    order = [name for name in pieces for _ in pieces[name]]
    pick.shuffle(order)
    # An app writes its sidecars first, from the outer folder inwards.
    for name in sorted(order, key=lambda name: (1, 0) if ".jsonl" in name.name else (0, len(name.parts))):
        put(machine.path / name, pieces[name].pop(0), "ab")
        machine.run("ingest")


@pytest.mark.parametrize("case", CASES)
def test_a_case_is_read_rightly_whole_and_the_same_in_pieces(machine, tmp_path, monkeypatch, case):
    expected = json.loads((FIXTURES / "ingest" / case / "expected.json").read_bytes())
    for name, value in expected.get("env", {}).items():
        monkeypatch.setenv(name, value)
    shutil.copytree(FIXTURES / "ingest" / case / "home", machine.path, dirs_exist_ok=True)
    machine.run("ingest")
    assert machine.texts("user") == expected["user"], expected["why"]
    assert machine.texts("assistant") == expected["assistant"], expected["why"]
    assert machine.rows("SELECT count(*) FROM v_sessions") == [(expected["sessions"],)]
    if "source" in expected:
        assert machine.rows("SELECT DISTINCT source FROM v_sessions") == [(expected["source"],)]

    other = Machine(tmp_path)
    arrive_in_pieces(other, files_in(FIXTURES / "ingest" / case / "home"), random.Random(case), 4)
    assert contents(other) == contents(machine)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("case", [case for case in CASES if "fork" in case])
def test_forks_may_grow_in_any_order(machine, tmp_path, case, seed):
    shutil.copytree(FIXTURES / "ingest" / case / "home", machine.path, dirs_exist_ok=True)
    machine.run("ingest")
    other = Machine(tmp_path)
    arrive_in_pieces(other, files_in(FIXTURES / "ingest" / case / "home"), random.Random(seed), 3)
    assert contents(other) == contents(machine)


SENTENCES = (
    "导出的表格打开是乱码",
    "还是不行，又报错了",
    "好了，现在正常了",
    "记住，以后周报都用中文写",
    "我决定用新版模板",
    "算了，先不弄了",
    "明天要把合同发给王老师",
    "合同已经发给王老师了",
    "继续",
    "The export keeps failing and I don't know why",
)


def write_random_history(machine, pick):
    for day, session in enumerate(("a", "b"), 28):
        turns = []
        for number in range(10):
            turns.append(pick.choice(SENTENCES))
            turns += tool("Bash", pick.choice([None, "Error: no such file"]), f"{session}{number}", command="make")
            turns.append(pick.choice(["我改了编码，请再试一次。", "好的。", "已经修好了。"]))
        machine.say(session, *turns, at=f"2026-07-{day}T09:00", title=f"表格 {session}")
    return files_in(machine.path)


@pytest.mark.parametrize("seed", range(5))
def test_any_cut_into_appends_gives_the_same_turns_and_insights(machine, tmp_path, seed):
    pick = random.Random(seed)
    files = write_random_history(machine, pick)
    machine.run("ingest")
    assert contents(machine)[1]
    other = Machine(tmp_path)
    for name, data in pick.sample(sorted(files.items()), len(files)):
        arrive_in_pieces(other, {name: data}, pick, 6)
    assert contents(other) == contents(machine)
    other.run("ingest", "--rebuild")
    assert contents(other) == contents(machine)


def test_a_file_larger_than_a_batch_is_read_to_its_end(machine, tmp_path, monkeypatch):
    files = write_random_history(machine, random.Random(START))
    machine.run("ingest")
    other = Machine(tmp_path)
    for name, data in files.items():
        put(other.path / name, data + encoded({"type": "summary"}))
    monkeypatch.setattr(reading, "_BATCH_BYTES", 900)
    other.run("ingest")
    assert contents(other) == contents(machine)
    assert other.json("ingest")["files_read"] == 0

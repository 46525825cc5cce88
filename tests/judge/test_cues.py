"""The examples in the cue files, and the person's own cues, words and kinds."""

import tomllib

import pytest

from convkb.judge.cues import DATA, MOVES, QUALIFIERS, Cues
from convkb.kinds import KINDS
from convkb.text.fold import fold
from tests.support.talk import found, kinds, on, write

TABLES = {path.stem: tomllib.loads(path.read_text("utf-8")) for path in sorted(DATA.glob("cues-*.toml"))}
CUES = [
    pytest.param(cue, id=f"{name}-{cue['kind']}-{cue.get('name', '')}")
    for name, table in TABLES.items()
    for cue in table["cue"]
]
NEVER = [
    pytest.param(tuple(entry.get("kinds") or [entry["kind"]]), sentence, id=sentence)
    for table in TABLES.values()
    for entry in (*table.get("guard", ()), *table["cue"])
    for sentence in entry.get("never", ())
]
RECIPES = '[[cue]]\nkind = "recipe"\nwords = ["獨門配方"]\n'


@pytest.mark.parametrize("cue", CUES)
def test_a_cue_finds_its_examples(cue):
    def names(sentence):
        return {hit.cue.name for hit in Cues().hits(fold(sentence), (cue["kind"],))}

    assert cue["kind"] in (*KINDS, *QUALIFIERS, *MOVES) and cue["examples"]
    assert [sentence for sentence in cue["examples"] if cue.get("name", cue["kind"]) not in names(sentence)] == []


@pytest.mark.parametrize(("guarded", "sentence"), NEVER)
def test_a_look_alike_is_no_cue(guarded, sentence):
    assert [(hit.cue.kind, hit.cue.name) for hit in Cues().hits(fold(sentence), guarded)] == []


@pytest.mark.parametrize("name", TABLES)
def test_every_kind_has_a_cue_in_each_language(name):
    assert set(KINDS) - {cue["kind"] for cue in TABLES[name]["cue"]} == set()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "gbk"])
def test_the_person_can_add_a_kind(machine, encoding):
    write(machine, "cues.toml", RECIPES, encoding)
    on(machine, 30, "卤牛肉的独门配方是多放陈皮")
    [recipe] = found(machine, None, "--kind", "recipe")
    assert recipe["quote"] == "卤牛肉的独门配方是多放陈皮" and "独门配方" in recipe["rationale"]
    assert "陈皮" in machine.run("insights")


def test_the_person_can_add_a_cue_to_a_kind_and_apply_it_to_the_past(machine):
    on(machine, 31, "蓝底的那张海报，盖戳")
    assert "decision" not in kinds(machine)
    write(machine, "cues.toml", '[[cue]]\nkind = "decision"\nwords = ["盖戳"]\nweight = 0.9\n')
    machine.run("ingest", "--rebuild")
    [decision] = found(machine, "decision")
    assert decision["session"] == "day31" and "盖戳" in decision["rationale"]


@pytest.mark.parametrize(
    "text",
    [
        "[[cue",
        '[[cue]]\nwords = ["甲"]',
        '[[cue]]\nkind = "pain"\nwords = []',
        '[[cue]]\nkind = "pain"\npattern = "("',
        '[[cue]]\nkind = "pain"\nwords = ["甲"]\nweight = 7',
    ],
)
def test_a_wrong_cue_file_is_named_and_loses_no_conversation(machine, text):
    write(machine, "cues.toml", text)
    on(machine, 30, "打印机又连不上了")
    result = machine.invoke("ingest")
    assert result.exit_code == 1 and "cues.toml" in result.stderr
    write(machine, "cues.toml", "")
    assert "pain" in kinds(machine)


def test_the_persons_words_label_topics(machine):
    write(machine, "userdict.txt", "青禾小筑 100 n\n", "gbk")
    for day in (29, 30):
        on(machine, day, "给青禾小筑写一段介绍", "青禾小筑坐落在山脚。", title="青禾小筑介绍")
    assert "青禾小筑" in machine.json("topics")["items"][0]["words"]


@pytest.mark.parametrize(
    ("kind", "said"),
    [("emotion", "今天心情很差，特别焦虑"), ("pain", "打印机又连不上了"), ("recipe", "独门配方是多放陈皮")],
)
def test_a_kind_can_be_switched_off(machine, kind, said):
    write(machine, "cues.toml", RECIPES)
    on(machine, 29, said)
    on(machine, 30, "我决定用飞书做排班表")
    assert {kind, "decision"} <= kinds(machine)
    machine.run("config", "mining.disabled_kinds", kind)
    machine.run("ingest", "--rebuild")
    assert found(machine, kind, "--all") == [] and "decision" in kinds(machine)


def test_one_word_without_brackets_is_not_taken_letter_by_letter(machine):
    write(machine, "cues.toml", '[[cue]]\nkind = "recipe"\nwords = "独门配方"\n')
    on(machine, 30, "出门往东方向走")
    machine.invoke("ingest")
    assert not (machine.store / "convkb.db").exists() or ("recipe",) not in machine.rows("SELECT kind FROM v_insights")

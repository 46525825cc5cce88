"""convkb reads jieba's dictionary and cuts with its Rust port; both are held to jieba itself."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from convkb.text import lexicon
from convkb.text.words import content_words, cut

SENTENCES = Path(__file__).parents[2] / "training" / "sentences"
CHINESE = re.compile("[\u4e00-\u9fd5]+")
CUT_BY_JIEBA = """
import json, sys, jieba
texts, runs = json.load(sys.stdin)
json.dump([[jieba.lcut(text) for text in texts], [jieba.lcut(run, HMM=False) for run in runs]], sys.stdout)
"""


def scratch(folder):
    return dict.fromkeys(("HOME", "USERPROFILE", "TMPDIR", "TEMP", "TMP"), str(folder))


@pytest.fixture(scope="module")
def by_jieba(tmp_path_factory):
    """In a process of its own, so that its log, warnings and cache stay out of this one."""
    lines = (line for path in sorted(SENTENCES.glob("*.tsv")) for line in path.read_text("utf-8").splitlines())
    texts = [line.partition("\t")[2] for line in lines if CHINESE.search(line)]
    runs = [run for text in texts[::5] for run in CHINESE.findall(text) if len(run) <= 6]
    done = subprocess.run(
        [sys.executable, "-c", CUT_BY_JIEBA],
        input=json.dumps([texts, runs]).encode(),
        env=os.environ | scratch(tmp_path_factory.mktemp("jieba")),
        capture_output=True,
        check=True,
    )
    cuts, short_cuts = json.loads(done.stdout)
    return dict(zip(texts, cuts, strict=True)), dict(zip(runs, short_cuts, strict=True))


def test_rjieba_cuts_the_same_chinese_words(by_jieba):
    def chinese(words):
        return [word for word in words if CHINESE.fullmatch(word)]

    cuts = by_jieba[0]
    assert len(cuts) > 2000
    assert [(words, cut(text)) for text, words in cuts.items() if chinese(cut(text)) != chinese(words)] == []


def test_short_runs_are_cut_as_jieba_does_without_guessing(by_jieba):
    cuts = by_jieba[1]
    assert len(cuts) > 100
    assert {run: lexicon.cut_short(run) for run in cuts} == cuts


def test_look_up_agrees_with_the_dictionary():
    rows = [line.split() for line in Path(lexicon.jieba_file("dict.txt")).read_text("utf-8").splitlines()]
    sample = [row for row in (*rows[:200], *rows[::23], *rows[-200:]) if CHINESE.fullmatch(row[0])]
    assert [word for word, count, tag in sample if lexicon.look_up(word) != (int(count), tag)] == []


@pytest.mark.parametrize("word", ["", "发票报销单子呀", "zzzz", "😀", "\ud800"], ids=ascii)
def test_what_is_no_word_is_not_found(word):
    assert lexicon.look_up(word) is None


def test_rarity_orders_words():
    assert 0 == lexicon.rarity("的") < lexicon.rarity("问题") < lexicon.rarity("发票") <= lexicon.rarity("没这个词呀")


def test_content_words_leave_out_what_any_conversation_has():
    words = set(content_words("这个發票还是不行，帮我看一下"))
    assert "发票" in words
    assert words.isdisjoint({"这个", "还是", "不行", "一下", "我"})


def test_a_user_dictionary_keeps_a_word_whole_only_for_its_owner():
    assert "青禾小筑" in cut("青禾小筑的订单", "青禾小筑 100 n\n\n")
    assert "青禾小筑" not in cut("青禾小筑的订单")


def test_mining_leaves_no_log_and_no_cache(machine, tmp_path):
    machine.say("s", "发票导出又失败了，青禾小筑的订单全是乱码", "我查一下原因。")
    machine.store.mkdir()
    (machine.store / "userdict.txt").write_text("青禾小筑\n", "utf-8")
    variables = machine.variables() | dict.fromkeys(("TMPDIR", "TEMP", "TMP"), str(tmp_path))
    process = machine.start("insights", "--json", env=variables)
    out, err = process.communicate()
    assert (process.returncode, err) == (0, b"")
    assert json.loads(out)["items"]
    assert list(tmp_path.iterdir()) == []

"""Matching by meaning, with the real default model. It is downloaded once into the system's temporary folder."""

import json
import os
import tempfile
from pathlib import Path

import numpy
import pytest

from convkb.config import embedding_model, settings
from convkb.embeddings.encoder import Encoder, packed, unpacked

# Read on import, before the throwaway home hides them: how this machine reaches the hub.
HUB_VARIABLES = {
    name: value
    for name, value in os.environ.items()
    if name.startswith(("HF_HUB_", "HF_ENDPOINT", "SSL_CERT_")) or name.upper().endswith("_PROXY")
}
IN_CI = bool(os.environ.get("CI"))
DEFAULT = settings.defaults()["semantic.model"]


@pytest.fixture
def real_model(monkeypatch):
    for name, value in HUB_VARIABLES.items():
        monkeypatch.setenv(name, value)
    folder = Path(tempfile.gettempdir(), "convkb-test-model")
    from huggingface_hub import hf_hub_download

    for file in embedding_model.MODEL_FILES:
        if not (folder / file).exists():
            if not IN_CI:
                pytest.skip("the 480 MB model is downloaded only with CI=true")
            hf_hub_download(DEFAULT, file, local_dir=folder, token=False)
    return folder


def switch_on(machine, name):
    machine.run("config", "semantic.model", name)
    machine.run("config", "semantic.enabled", "true")


def test_paraphrases_and_translations_are_near_and_padding_changes_nothing(real_model):
    encoder = Encoder(real_model)
    texts = ["硬盘自己断开了", "移动硬盘老是掉线", "The hard disk disconnected by itself", "今晚吃火锅，" * 20]
    vectors = encoder.encode(texts)
    same, translated, other = vectors[1:] @ vectors[0]
    assert min(same, translated) > 0.6 > 0.35 > other
    assert numpy.allclose(encoder.encode(texts[:1])[0], vectors[0], atol=1e-4)
    assert unpacked([packed(vectors[0])])[0] @ vectors[0] > 0.999


def test_a_question_in_other_words_is_answered_and_only_new_turns_are_embedded(machine, real_model):
    machine.say("cat", "家里的猫这两天不吃东西，一直吐", "建议尽快带去宠物医院。")
    machine.say("rent", "房东说下个月要涨租", "可以先谈续约条件。")
    question = "my pet was sick and vomiting"
    assert not machine.json("ask", question)["items"]
    switch_on(machine, real_model)
    answer = machine.json("ask", question)
    assert (answer["items"] + answer["related"])[0]["sessions"] == ["cat"]
    machine.rows("UPDATE embeddings SET vector = (SELECT vector FROM embeddings LIMIT 1)")
    machine.say("trip", "订一张去杭州的高铁票")
    machine.run("ingest")
    assert machine.rows("SELECT count(*), count(DISTINCT vector) FROM embeddings") == [(5, 2)]


def test_meaning_finds_a_trouble_told_in_another_language_and_changes_no_guess(machine, real_model):
    machine.say("a", "打印机连不上，一直显示脱机", "可能是打印机的网络断了，先重启打印机。", at="2026-07-28T09:00")
    english = (
        "The printer won't connect, it still shows offline",
        "The printer probably lost its network; restart it.",
    )
    machine.say("b", *english, at="2026-07-30T09:00")

    def conversations_found():
        answer = machine.json("ask", "printer offline")
        return {session for item in answer["items"] + answer["related"] for session in item["sessions"]}

    assert conversations_found() == {"b"}
    troubles = machine.rows("SELECT * FROM v_troubles")
    assert troubles
    switch_on(machine, real_model)
    assert conversations_found() == {"a", "b"}
    assert machine.rows("SELECT * FROM v_troubles") == troubles


def test_a_missing_model_gives_one_warning_and_an_answer_by_words(machine):
    machine.say("a", "周报模板放在共享盘里")
    switch_on(machine, machine.path / "nowhere")
    result = machine.invoke("ask", "周报模板在哪", "--json")
    assert json.loads(result.stdout)["items"][0]["sessions"] == ["a"]
    assert result.stderr.count("语义匹配") == 1


def test_a_damaged_model_does_not_stop_ingest_or_ask(machine):
    machine.say("a", "周报模板放在共享盘里")
    folder = machine.path / "model"
    folder.mkdir()
    for file in embedding_model.MODEL_FILES:
        (folder / file).write_text("{}")
    switch_on(machine, folder)
    result = machine.invoke("ask", "周报模板在哪", "--json")
    assert json.loads(result.stdout)["items"][0]["sessions"] == ["a"]
    assert "用不了" in result.stderr


def test_only_ingest_downloads_and_only_when_switched_on(machine, monkeypatch):
    asked = []

    def offline(name, file, **_):
        asked.append(name)
        raise ConnectionError

    monkeypatch.setattr("huggingface_hub.hf_hub_download", offline)
    machine.say("a", "周报模板放在共享盘里")
    machine.run("ingest")
    machine.run("config", "semantic.enabled", "true")
    machine.run("ask", "周报模板在哪")
    assert asked == []
    result = machine.invoke("ingest")
    assert (result.exit_code, asked) == (0, [DEFAULT])
    assert "HF_ENDPOINT" in result.stderr

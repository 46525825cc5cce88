from convkb.text import memo


def test_a_word_is_worked_out_once_until_the_memory_is_full(monkeypatch):
    monkeypatch.setattr(memo, "_MOST_WORDS", 2)
    asked = []
    length = memo.remembered(lambda word: asked.append(word) or len(word))
    assert list(map(length, ["发票", "税", "发票", "报销单", "发票"])) == [2, 1, 2, 3, 2]
    assert asked == ["发票", "税", "报销单", "发票"]

import pytest
from hypothesis import given
from hypothesis import strategies as st

from convkb.store import word_index
from convkb.store.connection import Store
from convkb.store.word_index import WordIndex, terms_of

FOUND = 3
words = st.lists(st.sampled_from(["发票", "导出", "乱码", "c++", "a.b", '"', "OR", "excel"]), max_size=3, unique=True)
runs = st.lists(st.lists(st.lists(words, max_size=4), max_size=3), max_size=3)


@pytest.mark.parametrize("remembered", [0, 4, 1000])
@given(runs=runs)
def test_it_finds_the_latest_rows_whether_they_are_remembered_or_stored(machine, monkeypatch, remembered, runs):
    monkeypatch.setattr(word_index, "_TERMS_REMEMBERED", remembered)
    with Store(machine.store) as store, store.locked(), store.transaction():
        store.run("DELETE FROM episode_index")
        rows = []
        for batches in runs:
            index = WordIndex(store, "episode_index", FOUND)
            for batch in batches:
                for row in batch:
                    sharing = [number for number, other in enumerate(rows, 1) if set(other) & set(row)]
                    assert index.latest_with(terms_of(row)) == sharing[::-1][:FOUND]
                    rows.append(row)
                    index.add(len(rows), terms_of(row))
                index.write()

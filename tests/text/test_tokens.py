from hypothesis import example, given
from hypothesis import strategies as st

from convkb.text.tokens import index_tokens, phrase


@given(st.text("发票發們㐀䷀aZ9Ｂ _，.の", max_size=5))
@example("發票")
@example("Ｂ9aZ")
def test_a_phrase_has_the_tokens_that_the_index_has(text):
    assert phrase(text).strip('"').split() == index_tokens(text).strip(" \ue000").split()

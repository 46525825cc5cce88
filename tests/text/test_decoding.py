import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from convkb.pages.block import Document
from convkb.text.decoding import READABLE, UnknownEncoding, decode


@given(st.text(st.characters(codec="utf-8", exclude_characters="\ufeff")))
@example("éé")
@example("①②~/.x/y")
def test_utf8_is_never_taken_for_anything_else(text):
    assert decode(text.encode(), encodings=READABLE) == (text, "utf_8", False)


@pytest.mark.parametrize(
    "text", ["folder = '笔记'\r\n", "date,category\n2026-01-05,房租\n", "|---|---|\n★★★ 备忘 ！！！"]
)
@pytest.mark.parametrize(
    ("mark", "encoding"), [("", "gbk"), ("\ufeff", "utf-8"), ("\ufeff", "utf-16-le"), ("\ufeff", "utf-16-be")]
)
def test_a_short_file_is_read_and_goes_back_as_it_was(text, mark, encoding):
    data = (mark + text).encode(encoding)
    saved = decode(data)
    assert saved.text == text and saved.encoded(text) == data


def test_a_damaged_file_is_refused_but_a_page_keeps_its_bytes():
    data = "我的".encode() + b"\xff\n"
    with pytest.raises(UnknownEncoding, match=r"a\.md"):
        decode(data, "a.md")
    assert Document.read(data).holding("新的").startswith(data)

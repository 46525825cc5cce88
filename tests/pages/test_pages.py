import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from convkb.errors import ConvkbError
from convkb.pages import markdown
from convkb.pages.writing import render, write_page

PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])
PIECES = [*"\\`*_[]()<>#|~$^=%!&-+.:;1a 中\n", "    ", "&lt;", "http://x", "<!--", "```", "1. ", "---"]
hostile = st.lists(st.sampled_from(PIECES), min_size=1, max_size=14).map("".join).filter(str.strip)


@given(hostile)
def test_an_escaped_line_renders_as_itself(text):
    tokens = PARSER.parse(markdown.inline(text))
    assert [token.type for token in tokens] == ["paragraph_open", "inline", "paragraph_close"]
    assert [(child.type, child.content) for child in tokens[1].children] == [("text", " ".join(text.split()))]
    assert markdown.plain(markdown.inline(text)) == " ".join(text.split())


@given(hostile)
def test_a_quote_is_one_quote_of_plain_paragraphs(text):
    html = PARSER.render(markdown.quoted(text))
    assert set(re.findall(r"</?(\w+)", html)) <= {"blockquote", "p", "br"}
    assert html.count("<blockquote>") == 1


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gb18030"])
def test_the_persons_lines_stay_as_they_saved_them(machine, encoding):
    with machine.opened() as (store, env):
        path = env.home / "page.md"
        path.write_bytes("我的开头\r\n".encode(encoding))
        write_page(store, env, path, "第一版")
        path.write_bytes((path.read_bytes().decode(encoding) + "我的结尾\r\n").encode(encoding))
        assert write_page(store, env, path, "第二版").backup is None
        assert not write_page(store, env, path, "第二版").changed
    text = path.read_bytes().decode(encoding)
    assert text.startswith("我的开头\r\n") and text.endswith("我的结尾\r\n")
    assert "第二版" in text and "第一版" not in text and "\n" not in text.replace("\r\n", "")


def test_a_block_that_lost_its_end_swallows_nothing(machine):
    with machine.opened() as (store, env):
        path = env.home / "page.md"
        write_page(store, env, path, "旧的")
        path.write_text(path.read_text("utf-8").replace("<!-- convkb:end -->", "我写的"), "utf-8")
        write_page(store, env, path, "新的 <!-- convkb:end -->")
        write_page(store, env, path, "更新的")
    text = path.read_text("utf-8")
    assert "我写的" in text and text.count("新的") == 1


def test_an_own_template_replaces_the_bundled_one_and_its_mistakes_are_named(machine):
    with machine.opened() as (_, env):
        own = env.home / "templates" / "lessons.md.j2"
        own.parent.mkdir()
        own.write_bytes("我的 {{ left_out }}".encode("gb18030"))
        assert render(env, own.name, left_out=2) == "我的 2\n"
        own.write_text("\n{% if %}")
        with pytest.raises(ConvkbError, match=r"lessons\.md\.j2:2"):
            render(env, own.name)

"""Every example in the READMEs, the manual and --help works on the demo history."""

import re
from pathlib import Path
from textwrap import dedent

import pytest

from convkb.cli.base import said
from convkb.language import speaking
from convkb.upkeep.demo import review_history
from docs.make_reference import PAGE, commands
from tests.support.examples import reader_of_the_demo

ROOT = Path(__file__).parent.parent
READMES = sorted(ROOT.glob("README*.md"))
# The reference repeats --help, and another test holds it to that.
PAGES = [*READMES, *sorted(set(ROOT.glob("docs/*.md")) - {PAGE})]


def blocks(language, pages=PAGES):
    for page in pages:
        text = page.read_text("utf-8")
        for found in re.finditer(rf"^ *```{language}\n(.*?)^ *```$", text, re.MULTILINE | re.DOTALL):
            line = text.count("\n", 0, found.start()) + 1
            yield pytest.param(dedent(found[1]), id=f"{page.name}:{line}")


def command_lines(block):
    return re.findall(r"^\$ (convkb .*)", block, re.MULTILINE)


@pytest.fixture
def reader(machine, monkeypatch):
    return reader_of_the_demo(machine, monkeypatch)


@pytest.mark.parametrize("block", [block for block in blocks("console") if command_lines(*block.values)])
def test_commands_in_the_manual_run(reader, block):
    for line in command_lines(block):
        assert reader.run(line).strip() or line.split()[1] in ("context", "mcp"), f"{line} printed nothing"


@pytest.mark.parametrize("context", list(commands()), ids=lambda context: context.command_path)
def test_examples_in_help_run(reader, context):
    for example in context.command.examples:
        with speaking("en"):
            english = said(example)
        with speaking("zh"):
            chinese = said(example)
        for line in dict.fromkeys((chinese, english)):
            reader.run(line)


@pytest.mark.parametrize("query", list(blocks("sql")))
def test_queries_find_something(reader, query):
    assert reader.machine.rows(query)


@pytest.mark.parametrize("page", READMES, ids=lambda page: page.name)
def test_the_answers_on_the_first_screen_are_real(reader, page):
    with reader.machine.opened() as (store, env):
        review_history(store, env)
    for block in list(blocks("console", [page]))[:3]:
        prompt, _, shown = block.values[0].partition("\n")
        assert shown.removesuffix("…\n") in reader.run(prompt.removeprefix("$ "))


def test_both_readmes_give_the_same_lines_to_start_with():
    english, chinese = (set(re.findall(r"^\S+ -m venv .*", page.read_text("utf-8"), re.MULTILINE)) for page in READMES)
    assert english == chinese and len(english) == 4

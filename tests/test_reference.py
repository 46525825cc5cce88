"""The help is whole in both languages, the reference says the same, and Tab completes it."""

import re

import click
import pytest
from click.testing import CliRunner

from convkb.cli import main
from convkb.cli.base import said
from convkb.language import speaking
from docs.make_reference import PAGE, commands, reference


def test_the_reference_is_current():
    assert PAGE.read_text("utf-8") == reference(), "run: python docs/make_reference.py"


@pytest.mark.parametrize("context", list(commands()), ids=lambda context: context.command_path)
def test_help_is_in_both_languages(machine, context):
    command = context.command
    assert command.examples
    described = [command, *(option for option in command.params if isinstance(option, click.Option))]
    for language in ("zh", "en"):
        machine.run("config", "language", language)
        printed = machine.run(*context.command_path.split()[1:], "--help")
        for thing in described:
            with speaking(language):
                words = said(thing.help)
            assert words.strip() and words in printed, thing.name
            is_mostly_english = len(re.findall("[A-Za-z]", words)) > len(re.findall("[一-鿿]", words))
            assert re.search("[一-鿿]", words) if language == "zh" else is_mostly_english, thing.name
        with speaking(language):
            assert all(said(example) in printed for example in command.examples)


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("convkb re", ["report", "review", "recurring"]),
        ("convkb memory t", ["tidy"]),
        ("convkb ingest --r", ["--rebuild"]),
        ("convkb search --role u", ["user"]),
    ],
)
def test_tab_completes(machine, typed, offered):
    asked = {"_CONVKB_COMPLETE": "bash_complete", "COMP_WORDS": typed, "COMP_CWORD": str(typed.count(" "))}
    result = CliRunner().invoke(main, env=machine.variables() | asked)
    assert result.stdout.split() == [f"plain,{word}" for word in offered]
    assert not machine.store.exists()

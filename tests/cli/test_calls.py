"""Exit codes, usage errors, help and completion."""

import re

import click
import pytest
from click.testing import CliRunner

from convkb import __version__
from convkb.cli import main

HAN = re.compile("[\u4e00-\u9fff]")
READING = [("ask", "上周卡在哪"), ("search", "发票"), ("insights",), ("highlights",), ("recurring",), ("topics",)]


def commands(group=main, path=()):
    context = click.Context(group)
    for name in group.list_commands(context):
        command = group.get_command(context, name)
        yield (*path, name), command
        if isinstance(command, click.Group):
            yield from commands(command, (*path, name))


@pytest.mark.parametrize("call", READING, ids=lambda call: call[0])
def test_an_empty_result_is_a_success(machine, call):
    assert HAN.search(machine.run(*call))
    assert machine.json(*call)["items"] == []


@pytest.mark.parametrize(
    ("call", "named"),
    [
        (["serach", "发票"], ["serach", "search"]),
        (["search", "发票", "--projet", "甲"], ["--projet", "--project"]),
        (["ask"], ["QUESTION"]),
        (["search", "发票", "--role", "boss"], ["--role", "user"]),
        (["search", "发票", "--limit"], ["--limit"]),
        (["show", "a", "b"], ["b"]),
        (["mark", "i12345678"], ["dismiss"]),
        (["mark", "i12345678", "finish"], ["done"]),
        (["insights", "--kind", "gossip"], ["gossip", "decision"]),
        (["topics", "猴年马月"], ["猴年马月"]),
        (["search", "发票", "--limit", "很多"], ["--limit"]),
        (["search", "发票", "--limit", "0"], ["--limit"]),
    ],
    ids=lambda value: " ".join(value),
)
def test_a_wrong_call_exits_2_and_is_explained_in_chinese(machine, call, named):
    result = machine.invoke(*call)
    assert (result.exit_code, result.stdout) == (2, "")
    assert all(name in result.stderr for name in named), result.stderr
    assert HAN.search(result.stderr.splitlines()[0])
    assert not re.search(r"Traceback|Usage|Error|Invalid|Missing|is not|No such", result.stderr), result.stderr


def test_usage_errors_follow_the_language(machine):
    machine.run("config", "language", "en")
    result = machine.invoke("search", "x", "--role", "boss")
    assert result.exit_code == 2
    assert "boss" in result.stderr and not HAN.search(result.stderr)


def test_a_failure_exits_1_with_cause_and_remedy(machine):
    result = machine.invoke("show", "m00000000")
    assert (result.exit_code, result.stdout) == (1, "")
    assert "m00000000" in result.stderr and "search" in result.stderr


def test_a_home_that_is_a_file_is_named_without_a_traceback(machine):
    machine.store.write_text("")
    result = machine.invoke("search", "发票")
    assert result.exit_code == 1
    assert str(machine.store) in result.stderr and "Traceback" not in result.stderr


def test_help_and_version_create_nothing(machine):
    assert __version__ in machine.run("--version")
    listed = machine.run("-h")
    assert all(f"\n  {path[0]} " in listed for path, _ in commands())
    assert "用法" in machine.invoke().output
    assert list(machine.path.iterdir()) == []


@pytest.mark.parametrize(("language", "opening"), [("zh", "用法："), ("en", "Usage: ")])
def test_every_command_has_help_in_the_language(machine, language, opening):
    machine.run("config", "language", language)
    for path, _ in [((), main), *commands()]:
        text = machine.run(*path, "--help")
        assert text.startswith(opening) and "\x1f" not in text, path
        assert bool(HAN.search(text.splitlines()[2])) == (language == "zh"), path


def test_every_option_has_help_in_both_languages():
    options = ((path, param) for path, command in commands() for param in command.params)
    shown = [(path, option) for path, option in options if isinstance(option, click.Option) and not option.hidden]
    assert [(path, option.name) for path, option in shown if "\x1f" not in (option.help or "")] == []


def test_chinese_help_has_no_english_left(machine):
    assert "Show this message" not in machine.run("ask", "--help")


@pytest.mark.parametrize("call", READING, ids=lambda call: call[0])
def test_results_follow_the_language(machine, call):
    machine.run("config", "language", "en")
    machine.say("s", "The invoice export keeps failing with an error", "Let me check the cause.", at="2026-07-22T09:00")
    machine.say("t", "The invoice export failed again, same error", "Let me check the cause.")
    assert not HAN.search(machine.run(*call))


def completed(machine, shell, line):
    words = {"COMP_WORDS": line, "COMP_CWORD": str(line.count(" "))}
    variables = machine.variables() | words | {"_CONVKB_COMPLETE": shell}
    result = CliRunner().invoke(main, [], env=variables, prog_name="convkb")
    assert result.exit_code == 0, result.output
    return result.stdout


@pytest.mark.parametrize(
    ("line", "offered"),
    [
        ("convkb rec", ["recurring"]),
        ("convkb search x --ro", ["--role"]),
        ("convkb search x --role a", ["assistant"]),
        ("convkb mark i123 d", ["dismiss", "done"]),
    ],
)
def test_the_shell_completes_commands_options_and_choices(machine, line, offered):
    assert completed(machine, "bash_complete", line).split() == [f"plain,{word}" for word in offered]
    assert not machine.store.exists()


@pytest.mark.parametrize("line", ["convkb rec", "convkb search x --ro"])
def test_completion_describes_in_one_language(machine, line):
    description = completed(machine, "zsh_complete", line).split("\n")[2]
    assert HAN.search(description) and "\x1f" not in description, description


@pytest.mark.parametrize("shell", ["zsh", "fish"])
def test_a_completion_script_is_printed(machine, shell):
    assert f"_CONVKB_COMPLETE={shell}_complete" in completed(machine, f"{shell}_source", "")


def test_english_help_has_examples_in_english(machine):
    machine.run("config", "language", "en")
    assert not HAN.search(machine.run("ask", "--help"))


@pytest.mark.parametrize("call", [("ask", "上周卡在哪"), ("search", "发票"), ("ingest",)], ids=lambda call: call[0])
def test_the_everyday_commands_load_nothing_heavy(machine, call):
    machine.say("s", "发票导出又失败了", "请检查编码。", at="2026-07-22T09:00")
    machine.run("config", "web.port", "9000")
    machine.run("ingest")
    process = machine.start(*call, env=machine.variables() | {"PYTHONPROFILEIMPORTTIME": "1"})
    loaded = set(re.findall(r"\| +([a-z]\w*)", process.communicate()[1].decode(errors="replace")))
    assert process.returncode == 0 and "click" in loaded
    assert not loaded & {"charset_normalizer", "jinja2", "markdown_it", "rich", "rjieba", "sqlite_utils", "tomlkit"}

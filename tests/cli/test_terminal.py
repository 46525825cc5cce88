"""Transcript text never drives the terminal, and any terminal can take the output."""

import json
import re

from click.testing import CliRunner

from convkb.cli import main

ESCAPES = "\x1b]0;标题\x07\x1b[2J\x9b31m\x08\u202e"
DRIVING = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202e]")


def on_a_terminal(machine, *call):
    result = CliRunner().invoke(main, call, env=machine.variables(), color=True)
    assert result.exit_code == 0, result.output
    return result.output


def test_no_command_passes_on_an_escape(machine):
    for day in (29, 30):
        said = f"发票导出又失败了{ESCAPES}，打开全是乱码，记一下这个问题"
        machine.say(f"s{day}", said, f"发票{ESCAPES}", at=f"2026-07-{day}T09:00", title=f"发票导出{ESCAPES}")
    calls = [("ask", "这周卡在哪"), ("search", "发票"), ("show", "s29"), ("show", "s29", "--score")]
    for call in [*calls, ("insights",), ("highlights",), ("recurring",), ("topics",)]:
        shown = re.sub(r"\x1b\[\d+m", "", on_a_terminal(machine, *call))
        assert "发票" in shown and not DRIVING.search(shown), call
        assert not re.search("[\x1b\x07\x9b]", on_a_terminal(machine, *call, "--json")), call


def test_an_error_does_not_repeat_an_escape(machine):
    for call in [("show", ESCAPES), (f"x{ESCAPES}",), ("topics", ESCAPES), ("config", ESCAPES)]:
        result = CliRunner().invoke(main, call, env=machine.variables(), color=True)
        assert result.exit_code and not DRIVING.search(result.output), call


def test_matches_are_coloured_on_a_terminal_and_plain_in_a_pipe(machine):
    machine.say("s", "把发票整理一下")
    assert re.search(r"把(\x1b\[\d+m)+发票\x1b\[0m整理", on_a_terminal(machine, "search", "发票"))
    assert "  把发票整理一下\n" in machine.run("search", "发票")


def test_a_gbk_pipe_takes_emoji_and_loses_nothing_in_json(machine):
    machine.say("s", "发票找到了😀")

    def piped(*call):
        process = machine.start(*call, env=machine.variables() | {"PYTHONIOENCODING": "gbk"})
        out, err = process.communicate()
        assert process.returncode == 0, err
        return out.decode("gbk")

    assert "发票找到了?" in piped("search", "发票")
    assert json.loads(piped("search", "发票", "--json"))["items"][0]["snippet"] == "发票找到了😀"

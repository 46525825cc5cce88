"""What scripts, queries, assistants and bookmarks rely on. It may grow; nothing pinned in interface.json may go.

To pin additions: CONVKB_PIN=1 pytest tests/test_interface.py (without -n).
"""

import asyncio
import json
import os
import shutil
import sys
from pathlib import Path

import click
import pytest
from mcp import Client, StdioServerParameters

from convkb.config.settings import defaults
from convkb.upkeep.demo import review_history
from convkb.web.application import application
from docs.make_reference import commands
from tests.support.examples import PLAN, command_of, reader_of_the_demo
from tests.support.machine import FIXTURES
from tests.support.reviewer import numbers, submit

PINNED = Path(__file__).with_name("interface.json")
IS_PINNING = bool(os.environ.get("CONVKB_PIN"))
JSON_TYPES = {dict: "object", list: "array", str: "string", bool: "boolean", int: "number", float: "number"}

# Each group runs in order on one demo history, so that lists have members whose shape can be seen.
CALLS = {
    "daily": [
        "ingest",
        "ask 上周卡在哪",
        "search 发票",
        "show ID",
        "show ID --score",
        "show 周姐",
        "report today",
        "report week",
        "report --trajectory",
        "serve",
        "demo",
    ],
    "review": [
        "recurring",
        "highlights",
        "highlights --dropped",
        "insights",
        "topics",
        "mark ID done",
        "note todo 周五前把报销单交了",
        "money",
    ],
    "reviewing": ["review --status", "review", "review --list"],
    "plans": [
        f"plan set {PLAN} --max 2",
        "plan done 3",
        "plan pace 今天太满了",
        "plan rest 2026-08-03",
        "note hook 水为什么比钻石便宜？ --detail due_unit=4",
        "note concept 为使用土地而付的价格 --detail term=地租",
        "plan",
        f"plan remove {PLAN}",
    ],
    "reuse": [
        "memory audit",
        "memory tidy",
        "memory import FILE",
        "promote --apply ID",
        "promote",
        "undo --list",
        "undo",
        "skill draft",
        "skill install NAME",
        "profile",
        "suggest",
        "context",
        "context --for 发票清单打开又是乱码",
    ],
    "upkeep": [
        "setup --app workbuddy",
        "cycle",
        "cycle --if-due",
        "schedule --for cron",
        "config language",
        "backup",
        "merge FILE",
        "doctor",
        "forget ID",
    ],
}


def pinned(subject, facts):
    """Checks that every pinned fact still holds, and returns them."""
    everything = json.loads(PINNED.read_bytes())
    if IS_PINNING:
        everything[subject] = sorted({*everything.get(subject, ()), *facts})
        PINNED.write_text(json.dumps(everything, ensure_ascii=False, indent=1, sort_keys=True) + "\n", "utf-8")
    assert subject in everything, f"{subject} is not pinned yet"
    assert set(everything[subject]) - set(facts) == set(), f"{subject} no longer has these"
    return set(everything[subject])


def shape(value, path=""):
    yield f"{path or '.'}: {JSON_TYPES.get(type(value), 'null')}"
    if isinstance(value, dict):
        for key, inner in value.items():
            # A Chinese key is data, such as the name of a category.
            yield from shape(inner, f"{path}.{key if key.isascii() else '*'}")
    elif isinstance(value, list):
        for inner in value:
            yield from shape(inner, f"{path}[]")


def path_of(fact):
    return fact.rpartition(": ")[0]


@pytest.mark.parametrize("group", CALLS)
def test_json_keeps_its_keys_and_types(machine, monkeypatch, group):
    reader = reader_of_the_demo(machine, monkeypatch)
    (machine.path / ".workbuddy" / "MEMORY.md").write_text("- 回复一律用中文\n- 回复一律用中文\n", "utf-8")
    if group == "review":
        for setting, folder in (("money.ledger_folder", "bills"), ("money.snapshot_folder", "snapshots")):
            machine.run("config", setting, shutil.copytree(FIXTURES / "ledger" / folder, machine.path / folder))
        machine.say("pasted", "Traceback (most recent call last):\n" + '  File "run.py", line 1, in main\n' * 9)
    if group == "reuse":
        machine.run("config", "evolution.evolution_rate", 0.7)  # two conversations then make a strategy
        with machine.opened() as (store, env):
            review_history(store, env)
        machine.say("courier", "这批货就发顺丰", "好的。", at="2026-07-31T10:00")
        batch = machine.json("review", "today")
        decided = {"kind": "decision", "turn": numbers(batch, "这批货")[0], "quote": "这批货就发顺丰"}
        submit(machine, batch, insights=[decided])
        machine.run("cycle")
    for call in CALLS[group]:
        facts = set(shape(json.loads(reader.run(f"convkb {call} --json"))))
        known = pinned(f"json of {call}", facts)
        known_paths = set(map(path_of, known))
        assert {fact for fact in facts - known if path_of(fact) in known_paths} == set(), f"{call} changed a type"


def test_every_command_with_json_is_pinned():
    called = {command_of(call.split()) for calls in CALLS.values() for call in calls}
    for context in commands():
        if any("--json" in parameter.opts for parameter in context.command.params):
            assert context.command in called, context.command_path


def test_commands_keep_their_arguments_and_flags():
    facts = []
    for context in commands():
        facts.append(context.command_path)
        arguments = [parameter for parameter in context.command.params if isinstance(parameter, click.Argument)]
        for parameter in context.command.params:
            if parameter in arguments:
                names = [f"<{arguments.index(parameter) + 1}{'…' if parameter.nargs == -1 else ''}>"]
            else:
                names = [
                    flag + ("" if parameter.is_flag else "=") for flag in parameter.opts + parameter.secondary_opts
                ]
            choices = ["", *getattr(parameter.type, "choices", ())]
            facts += (f"{context.command_path} {name}{choice}" for name in names for choice in choices)
            if parameter in arguments and not parameter.required:
                facts.append(f"{context.command_path} {names[0]} may be left out")
    pinned("commands", facts)


def test_views_keep_their_columns(machine):
    machine.run("ingest")
    columns = "SELECT v.name || '.' || c.name FROM sqlite_master v, pragma_table_info(v.name) c WHERE v.name GLOB 'v_*'"
    pinned("views", [column for (column,) in machine.rows(columns)])


def test_settings_keep_their_keys_and_types():
    pinned("settings", [f"{key}: {JSON_TYPES[type(value)]}" for key, value in defaults().items()])


def test_mcp_keeps_its_tools_and_their_arguments(machine):
    async def tools():
        server = StdioServerParameters(command=sys.executable, args=["-m", "convkb", "mcp"], env=machine.variables())
        async with Client(server, read_timeout_seconds=120) as client:
            return (await client.list_tools()).tools

    found = asyncio.run(tools())
    arguments = [f"{tool.name}({argument})" for tool in found for argument in tool.input_schema["properties"]]
    pinned("mcp", [tool.name for tool in found] + arguments)


def test_the_dashboard_keeps_its_routes():
    rules = application(run=None).url_map.iter_rules()
    pinned("web", [f"{method} {rule.rule}" for rule in rules for method in rule.methods & {"GET", "POST"}])

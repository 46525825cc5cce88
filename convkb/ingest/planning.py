"""What a run would have to do. Every command asks first, so this reads little and imports less."""

import json
import os
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from convkb.config.environment import Environment
from convkb.sources import discovery
from convkb.sources.discovery import Found
from convkb.sources.registry import LOCAL, SOURCES
from convkb.store import cursors, derived, state
from convkb.store.connection import Store

MINING_VERSION = 2
"""Raise it when rules, model or index change: every store is then mined again."""
MASKING_VERSION = 2
"""Raise it when masking changes: every store is then masked, sifted and mined again."""
READING, MINING, MASKING = "reading", "mining", "masking"


class Plan(NamedTuple):
    found: list[Found]
    files: list[Found]
    """The found files that have to be read."""
    recipes: dict[str, str]
    """The versions and settings that stored rows depend on, where they differ from what made the rows."""
    has_work: bool


def plan(store: Store, env: Environment, paths: Sequence[Path] = ()) -> Plan:
    found = discovery.under(paths) if paths else discovery.transcripts(env)
    seen, facts = cursors.seen(store), state.everything(store)
    files = [file for file in found if (file.path, file.size, file.modified_ns) not in seen]
    files += [] if paths else _owed_elsewhere(store, env, found)
    catalogs = [file for file in discovery.catalogs(env, paths) if (file.path, file.size, file.modified_ns) not in seen]
    recipes = {name: recipe for name, recipe in _recipes(env).items() if facts.get(name) != recipe}
    is_owed = state.EDITED in facts or state.PURGE_OWED in facts
    return Plan(found, files, recipes, bool(files or catalogs or recipes or is_owed or derived.is_behind(store)))


def _owed_elsewhere(store: Store, env: Environment, found: list[Found]) -> list[Found]:
    """Return the files that were once given by their path, and have to be read again or to their end."""
    owed = cursors.owed(store)
    if not owed:
        return []
    listed = {file.path for file in found}
    switched_off = {app.name for app in LOCAL if not env.settings[f"sources.{app.name}"]}
    files = (
        discovery.examined(cursor.path, cursor.source)
        for cursor in owed
        if cursor.path not in listed
        and cursor.source not in switched_off
        and os.path.basename(cursor.path) not in (app.catalog for app in LOCAL)
    )
    return [file for file in files if file.size >= 0]


def _recipes(env: Environment) -> dict[str, str]:
    settings = env.settings
    reading = [settings["sources.wrapper_tags"], settings["sources.exclude_projects"]]
    own_files = [_changed_at(env.own_cues), _changed_at(env.user_dictionary)]
    mining = [MINING_VERSION, settings["language"], settings["mining.disabled_kinds"], own_files]
    if settings["semantic.enabled"]:
        from convkb.config.embedding_model import usable_model

        if usable_model(env):
            mining.append(settings["semantic.model"])
    readers = {f"{READING} {name}": str(source.version) for name, source in SOURCES.items()}
    return {READING: json.dumps(reading), MINING: json.dumps(mining), MASKING: str(MASKING_VERSION), **readers}


def _changed_at(path: Path) -> int:
    try:
        return os.stat(path).st_mtime_ns
    except OSError:
        return 0

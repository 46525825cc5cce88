"""The profile, the strategies and the context pack, as files in notes/."""

import json
from itertools import groupby
from typing import Any

from convkb.assistant.context_pack import Pack, context_pack
from convkb.config.environment import Environment
from convkb.knowledge import strategies
from convkb.pages.writing import Written, render, write_file, write_page
from convkb.profile.portrait import SCHEMA, profile
from convkb.profile.traits import Trait, aspect_label
from convkb.store.connection import Store

RECIPE = "profile"


def write_profile_pages(store: Store, env: Environment) -> list[Written]:
    known = strategies.everything(store, env)
    rules = render(
        env,
        "strategies.md.j2",
        active=[strategy for strategy in known if strategy.status == "active"],
        pending=[strategy for strategy in known if strategy.status == "pending"],
    )
    log = render(env, "evolution_log.md.j2", changes=known)
    return [
        *write_user_model(store, env, profile(store, env)),
        write_page(store, env, env.notes / "strategies.md", rules, RECIPE),
        write_page(store, env, env.notes / "evolution_log.md", log, RECIPE),
        write_context_digest(store, env),
    ]


def user_model(traits: list[Trait]) -> dict[str, Any]:
    return {"schema": SCHEMA, "traits": [trait.as_json() for trait in traits]}


def write_user_model(store: Store, env: Environment, traits: list[Trait]) -> list[Written]:
    aspects = [(aspect_label(aspect), list(group)) for aspect, group in groupby(traits, lambda trait: trait.aspect)]
    data = json.dumps(user_model(traits), ensure_ascii=False, indent=2) + "\n"
    return [
        write_page(store, env, env.notes / "user_model.md", render(env, "user_model.md.j2", aspects=aspects), RECIPE),
        write_file(store, env.notes / "user_model.json", data, RECIPE),
    ]


def write_context_digest(store: Store, env: Environment, at_hand: Pack | None = None) -> Written:
    """Write the pack at the standard depth, since an assistant may be set to read this file whenever it starts."""
    pack = at_hand if at_hand and at_hand.depth == "standard" else context_pack(store, env, "standard")
    body = render(env, "context_digest.md.j2", sections=pack.sections)
    return write_page(store, env, env.notes / "context_digest.md", body, RECIPE)

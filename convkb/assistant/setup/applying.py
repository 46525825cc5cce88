"""Carrying out a plan that the person agreed to."""

from contextlib import suppress

from convkb.assistant.setup.planning import Plan
from convkb.config.environment import Environment
from convkb.edits import safe_edit
from convkb.store.connection import Store


def carry_out(store: Store, env: Environment, plans: list[Plan], purpose: str) -> safe_edit.Change:
    # Assistants may share a skills folder through a link.
    edits = {step.edit.real_path: step.edit for plan in plans for step in plan.steps}
    change = safe_edit.apply(store, env, list(edits.values()), purpose)
    for plan in plans:
        with suppress(OSError):  # only the empty folder of a removed skill goes
            plan.assistant.skill_file.parent.rmdir()
    return change

"""Writing the money page and the pages of plans."""

from convkb.config.environment import Environment
from convkb.money.books import is_set_up, read_books
from convkb.money.overview import overview
from convkb.pages.money_page import money_page
from convkb.pages.plan_pages import plan_pages
from convkb.pages.writing import Written, write_page
from convkb.plans.progress import PlanState, plan_states
from convkb.store.connection import Store

RECIPE = "life"


def write_life_pages(store: Store, env: Environment) -> list[Written]:
    """Write the pages of plans if there is a plan, and the money page if there is a ledger or snapshot."""
    states = plan_states(store, env)
    written = write_plan_pages(store, env, states) if states else []
    if is_set_up(env):
        written.append(write_money_page(store, env, money_page(env, overview(store, env, read_books(env)))))
    return written


def write_money_page(store: Store, env: Environment, body: str) -> Written:
    return write_page(store, env, env.notes / "money.md", body, RECIPE)


def write_plan_pages(store: Store, env: Environment, states: list[PlanState]) -> list[Written]:
    return [write_page(store, env, env.notes / name, body, RECIPE) for name, body in plan_pages(env, states).items()]

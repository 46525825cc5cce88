"""Tools by which the assistant reviews. They see only the apps that `convkb mcp --app` named."""

from typing import Annotated, Any

from pydantic import Field

from convkb.config.environment import Environment
from convkb.language import tr
from convkb.mcp.reading import Result, When
from convkb.pages.remaking import refresh_judged
from convkb.review.answers import answer_in
from convkb.review.batches import CHARACTERS_AN_EXCHANGE, DEFAULT_DAYS, next_batch
from convkb.review.submitting import submit
from convkb.store import exchanges
from convkb.store.connection import Store
from convkb.text.periods import parse_when
from convkb.text.times import Period
from convkb.upkeep.schedule.workbuddy import offer_once


def review(
    store: Store,
    env: Environment,
    when: When = "",
    only_count: Annotated[bool, Field(description="Just say how much awaits review, and what it costs.")] = False,
    *,
    apps: tuple[str, ...],
) -> Result | str:
    """Get the next batch of exchanges that await review (整理对话, 准备结束工作), with instructions for judging them.
    The last 7 days by default. Answer with submit_review, and call this again while any remain."""
    period = parse_when([when], env.now) if when else Period.last_days(DEFAULT_DAYS, env.now)
    if only_count or not (batch := next_batch(store, env, period, apps)):
        count = exchanges.unreviewed(store, period, apps)
        return {"unreviewed": count, "characters_to_read": count * CHARACTERS_AN_EXCHANGE}
    return batch.text(tr("把这个 JSON 作为 answer 交给 submit_review。", "Give that JSON to submit_review as answer."))


def submit_review(
    store: Store, env: Environment, answer: Annotated[dict[str, Any], Field(description="As the batch describes it.")]
) -> Result:
    """Store your answer to a batch from review. All is kept or nothing, and an error says what to mend."""
    stored = submit(store, env, answer_in(answer))
    result: Result = stored._asdict()
    if not stored.remaining and (offer := offer_once(store, env)):
        result["nightly_automation"] = offer.strip()
    return result | ({"warnings": notices} if (notices := refresh_judged(store, env)) else {})

"""Whatever an id names, proposals and strategies included."""

from convkb.config.environment import Environment
from convkb.errors import ConvkbError
from convkb.knowledge import strategies
from convkb.knowledge.marking import proposal_or_strategy
from convkb.memory import proposals
from convkb.recall import show as recalling
from convkb.recall.show import Shown
from convkb.store import messages
from convkb.store.connection import Store
from convkb.text import keys


def show(store: Store, env: Environment, written: str, context: int = 3) -> Shown:
    name = proposal_or_strategy(store, written)
    if name is None:
        return recalling.show(store, env, written, context)
    if name[0] == strategies.LETTER:
        strategy = strategies.named(store, name)
        return Shown("strategy", strategy.id, strategy.text, insights=tuple(strategy.evidence))
    try:
        proposal = proposals.named(proposals.proposals(store, env), name)
    except ConvkbError:
        # Once applied or declined it is no longer offered, but its id still names the message that it came from.
        if not messages.starting_with(store, keys.MESSAGE + name[1:]):
            raise
        return recalling.show(store, env, keys.MESSAGE + name[1:], context)
    return Shown("proposal", proposal.id, proposal.text, insights=tuple(proposal.quotes))

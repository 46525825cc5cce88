"""A complaint is as settled as the recurring problem that it belongs to."""

from convkb.kinds import HURTING
from convkb.store import episodes, recurring_items
from convkb.store.connection import Store
from convkb.store.insights import Insight


def with_later_fixes(store: Store, found: list[Insight]) -> list[Insight]:
    """A fix closes only its own conversation's complaint, though it ends the earlier ones too."""
    open_pains = {i for i in found if i.kind in HURTING and i.status == "open"}
    counted = [e for e in episodes.by_id(store, {i.episode_id for i in open_pains if i.episode_id}) if e.counted]
    items = recurring_items.by_id(store, {episode.item_id for episode in counted if episode.item_id})
    resolved = {id_ for id_, item in items.items() if item.kind == "pain" and item.status == "resolved"}
    settled = {episode.id for episode in counted if episode.item_id in resolved}
    return [i._replace(status="done") if i in open_pains and i.episode_id in settled else i for i in found]

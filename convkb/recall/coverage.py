"""What an empty result says about the store, so that the person can tell silence from absence."""

from datetime import tzinfo

from convkb.language import tr
from convkb.store import sessions
from convkb.store.connection import Store
from convkb.text.times import Period, local


def stored_dates(store: Store, zone: tzinfo | None) -> str:
    count, first_at, last_at = sessions.coverage(store)
    if not first_at or not last_at:
        return tr(
            "库里还没有对话，运行 convkb ingest 看看原因。", "No conversations are stored yet; convkb ingest says why."
        )
    first, last = local(first_at, zone).date(), local(last_at, zone).date()
    return tr(
        f"库里有 {first} 到 {last} 的 {count} 段对话。", f"The store has {count} conversations from {first} to {last}."
    )


def nothing_in(store: Store, period: Period) -> str:
    return tr(f"没找到（{period.label}）。", f"Nothing found ({period.label}). ") + stored_dates(
        store, period.start.tzinfo
    )

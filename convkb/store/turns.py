"""What each prompt led to, whether the person typed it or a schedule sent it."""

import json
from collections.abc import Iterable
from typing import NamedTuple

from convkb.origins import Event
from convkb.store import messages, tool_calls
from convkb.store.connection import IN, Store, listed
from convkb.store.messages import Message
from convkb.store.tool_calls import ToolCall
from convkb.text.times import END_OF_TIME

_PROMPTS = "messages WHERE role = 'user' AND origin != 'notice'"


class Turn(NamedTuple):
    prompt: Message
    reply: Message | None
    """The last one before the next prompt."""
    calls: list[ToolCall]


def opened_by(store: Store, prompt_ids: Iterable[int]) -> list[Turn]:
    """Return the turns that these prompts opened, oldest first."""
    sql = f"""WITH spans AS MATERIALIZED (SELECT id, session_id, sent_at AS since, coalesce((SELECT min(sent_at)
            FROM {_PROMPTS} AND session_id = p.session_id AND sent_at > p.sent_at), '{END_OF_TIME}') AS until
            FROM messages p WHERE id {IN})
        SELECT id, (SELECT id FROM messages WHERE session_id = s.session_id AND sent_at >= since AND sent_at < until
                AND role = 'assistant' ORDER BY sent_at DESC, position DESC LIMIT 1),
            (SELECT json_group_array(id) FROM tool_calls WHERE session_id = s.session_id AND called_at >= since
                AND called_at < until AND name NOT IN ('{Event.PICKED}', '{Event.RUN}'))
        FROM spans s ORDER BY since"""
    spans = [(prompt, reply, json.loads(ids)) for prompt, reply, ids in store.tuples(sql, (listed(prompt_ids),))]
    said = messages.by_id(store, (id_ for span in spans for id_ in span[:2]))
    calls = tool_calls.by_id(store, (id_ for *_, ids in spans for id_ in ids))
    return [
        Turn(said[prompt], said.get(reply), sorted(map(calls.__getitem__, ids), key=lambda c: (c.called_at, c.id)))
        for prompt, reply, ids in spans
        if prompt in said
    ]


def prompts_behind(store: Store, entry_ids: Iterable[int]) -> list[int]:
    """Return the ids of the prompts that led to these entries of the search index."""
    sql = f"""SELECT DISTINCT (SELECT id FROM {_PROMPTS} AND session_id = e.session_id AND sent_at <= e.sent_at
        ORDER BY sent_at DESC LIMIT 1) FROM index_entries e WHERE id {IN}"""
    return store.column(sql, (listed(entry_ids),))

"""No reader raises, and what it returns can be stored, whatever a line holds."""

import json
import random
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from convkb.ingest import archiving, lines
from convkb.sources.fields import moment_of
from convkb.sources.registry import SOURCES, detect
from convkb.store.connection import Store
from convkb.store.tombstones import Tombstones
from tests.ingest.transcripts import START, iso
from tests.sources.exported import EXPORTERS, TALK, cherry_chat
from tests.support.machine import FIXTURES

ODD = (None, True, 0, -1, 10**30, 1e308, float("nan"), "", "\ud83d", "\0", "[", "user", [], [[]], [None], {}, [{}])
ODD += ({"type": []}, [{"type": {}}], {"text": 1}, [{"type": "text", "text": None}], '[{"type":[]}]', "9" * 5000)
WHOLE = EXPORTERS | {"cherry": cherry_chat}
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5) | st.sampled_from(ODD),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from(["type", "role", "message", "content", "payload", "id"]), inner, max_size=4)
    ),
)


def real_records():
    data = b"\n".join(path.read_bytes() for path in sorted((FIXTURES / "ingest").rglob("*.jsonl")))
    return [record for record in map(lines.decode, data.split(b"\n")) if isinstance(record, dict)]


def damaged(value, pick):
    if pick.random() < 0.12:
        return pick.choice(ODD)
    if isinstance(value, dict):
        return {name: damaged(inner, pick) for name, inner in value.items() if pick.random() > 0.04}
    return [damaged(item, pick) for item in value] if isinstance(value, list) else value


def batch_of(source, records, state):
    reader = SOURCES[source].reader_class()(source, Path("none", "s.jsonl"), state, (), iso(0))
    for number, record in enumerate(records):
        if isinstance(record, dict):
            reader.feed(record, number)
    return reader.batch()


@pytest.mark.parametrize("source", WHOLE)
def test_whole_conversations_with_fields_of_any_type_are_read_and_stored(machine, source):
    pick = random.Random(source)
    with Store(machine.store) as store, store.transaction():
        for number in range(150):
            batch = batch_of(source, [damaged(WHOLE[source](f"c{number % 5}", TALK), pick)], {})
            archiving.add(store, batch, Tombstones(store))
        assert store.value("SELECT count(*) FROM messages")


@pytest.mark.parametrize("source", [source for source in SOURCES if source not in WHOLE])
def test_real_records_with_fields_of_any_type_are_read_and_stored(machine, source):
    pick, records = random.Random(source), real_records()
    with Store(machine.store) as store, store.transaction():
        for _ in range(4):
            for start in range(0, len(records), 12):
                state = {}
                for stretch in (records[start : start + 6], records[start + 6 : start + 12]):
                    batch = batch_of(source, [damaged(record, pick) for record in stretch], state)
                    archiving.add(store, batch, Tombstones(store))
                    state = json.loads(json.dumps(state))
        assert store.value("SELECT count(*) FROM messages")
        assert not store.tuples("PRAGMA foreign_key_check")


@given(st.lists(JSON, max_size=5))
def test_no_reader_raises_on_arbitrary_json(values):
    detect("chat.jsonl", [value for value in values if isinstance(value, dict)])
    for source in SOURCES:
        assert all(said.text for said in batch_of(source, values, {}).messages)


@given(st.binary(max_size=40))
def test_any_bytes_are_a_record_or_have_a_reason(data):
    record = lines.decode(data)
    assert isinstance(record, dict) or record in ("broken", "encoding")


@pytest.mark.parametrize(
    "written", [START, START / 1000, START * 1000, START * 10**6, str(START), iso(0), "2026-07-31 09:00:00+08:00"]
)
def test_times_are_read_in_any_unit(written):
    assert moment_of(written) == "2026-07-31T01:00:00.000Z"


@pytest.mark.parametrize("written", [*ODD, "昨天", "2026-13-45T00:00:00.000Z"], ids=lambda value: ascii(value)[:20])
def test_what_is_no_time_is_not_taken_for_one(written):
    assert moment_of(written) is None

"""Turning the reviews and marks of formats 1 and 2 into entries. Snapshots have no derived rows, so none is read."""

import re
import sqlite3
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

from convkb.kinds import Basis, State
from convkb.store.entries import Entry, insert, review_of
from convkb.text import keys
from convkb.text.periods import find_due
from convkb.text.times import END_OF_TIME, local

_STATES = {"resolved": State.DONE, "next": State.OPEN}
_AN_ITEM = "[ipkrs][0-9a-f]{16}"
"""The keys whose verdicts become entries. Other verdicts stay as they are."""


class _Judgement(NamedTuple):
    message_key: str
    review: str
    item: str
    kind: str
    text: str
    state: str
    quote: str
    said_at: str
    reviewed_at: str


def carry_over(db: sqlite3.Connection) -> None:
    """Fill the table of entries, and delete the verdicts and names that it takes the place of."""
    imported = {key for (key,) in db.execute("SELECT key FROM imported_memories")}
    verdicts = db.execute("SELECT * FROM verdicts ORDER BY decided_at, rowid").fetchall()
    verdicts = [row for row in verdicts if re.fullmatch(_AN_ITEM, row[0]) and row[0] not in imported]
    reviewed = list(_of_reviews(db))
    marked = list(_of_marks(db, list(verdicts), {entry.item: entry.wording for entry in reviewed if entry.wording}))
    insert(db, "entries", reviewed + marked)
    db.executemany("DELETE FROM verdicts WHERE target = ?", (row[:1] for row in verdicts))
    db.execute("DELETE FROM notes WHERE kind = 'name'")


def _of_reviews(db: sqlite3.Connection) -> Iterator[Entry]:
    sql = """SELECT j.*, m.sent_at, r.reviewed_at FROM judgements j JOIN messages m ON m.key = message_key
        JOIN reviews r ON r.key = review ORDER BY m.sent_at, r.reviewed_at, m.position, item"""
    told: defaultdict[tuple[str, str], list[_Judgement]] = defaultdict(list)
    places: Counter[tuple[str, str, str]] = Counter()
    for said in map(_Judgement._make, db.execute(sql)):
        entry = Entry(said.item, Basis.REVIEWED, said.message_key, act=said.review, made_at=said.reviewed_at)
        if said.kind in ("insight", "rule"):
            kind = said.state if said.kind == "insight" else "preference"
            key = keys.make_key(keys.INSIGHT, said.message_key, kind, places[said.review, said.message_key, kind])
            places[said.review, said.message_key, kind] += 1
        if said.kind == "insight":
            due = find_due(f"{said.text} {said.quote}", local(said.said_at, None)) if kind == "todo" else None
            entry = entry._replace(item=key, insight_key=key, cites=True, quote=said.quote, kind=kind)
            yield entry._replace(wording=said.text or said.quote, details={"due": due.isoformat()} if due else {})
        elif said.kind in ("withdrawn", "finished"):
            yield entry._replace(state=State.DONE if said.kind == "finished" else State.SUPERSEDED)
        else:
            told[said.review, said.item].append(said)
        if said.kind == "rule":
            # Each time that a rule was said had the id of an insight, which has to go on naming it.
            yield entry._replace(item=key, joins=said.item)
    for (review, item), judgements in told.items():
        yield from (
            entry._replace(act=review, made_at=judgements[0].reviewed_at) for entry in _of_item(item, judgements)
        )


def _of_item(item: str, judgements: list[_Judgement]) -> Iterator[Entry]:
    main = [said for said in judgements if said.kind in ("trouble", "rule", "work")] or judgements
    fixes = {said.message_key for said in judgements if said.kind == "fix"}
    last, state = main[-1], _STATES.get(main[-1].state, main[-1].state) or None
    said = Entry(item, Basis.REVIEWED, wording=last.text or None)
    if last.kind == "rule":
        said, meanwhile = (
            said._replace(state=State.OPEN, details={"scope": state.replace("doubted", "user")} if state else {}),
            None,
        )
    elif last.kind == "work":
        said, meanwhile = said._replace(kind="work", state=state), State.OPEN if state == State.OPEN else State.DOING
    else:
        same = next((each.state for each in judgements if each.kind == "same"), None)
        is_minor = any(each.kind == "minor" for each in judgements)
        said, meanwhile = (
            said._replace(kind="pain", state=state, joins=same, details={"is_minor": is_minor}),
            State.OPEN,
        )
    for entry in review_of(said, list(dict.fromkeys(each.message_key for each in judgements)), meanwhile):
        yield entry._replace(fixed_by=entry.message_key if entry.message_key in fixes else None)


def _of_marks(
    db: sqlite3.Connection, verdicts: list[tuple[str, str, str, str]], lines: dict[str, str]
) -> Iterator[Entry]:
    held: defaultdict[tuple[str, str], list[str]] = defaultdict(list)
    for target, decided_at, message_key in db.execute("SELECT * FROM marked_exchanges"):
        held[target, decided_at].append(message_key)
    names = """SELECT details ->> 'about', 'rename', text, created_at, message_key FROM notes
        WHERE kind = 'name' ORDER BY about_at, rowid"""
    for target, verdict, value, at, message_key in db.execute(names).fetchall():
        held[target, at] += [message_key] * bool(message_key and target[0] == keys.RECURRING)
        verdicts.append((target, verdict, value, at))
    dismissed: set[str] = set()
    for number, (target, verdict, value, at) in enumerate(verdicts):
        # A strategy was named after the first insight of its rule.
        item = keys.INSIGHT + target[1:] if target[0] == "s" else target
        says = _says(verdict, value, item in dismissed)
        if "verdict" in says:
            dismissed = dismissed | {item} if verdict == "dismiss" else dismissed - {item}
        if verdict == "kind" and item[0] == keys.INSIGHT:
            says["verdict"] = "accept"
        if verdict == "split" and [mark[1] for mark in verdicts[:number] if mark[0] == value][-1:] == ["done"]:
            says["state"] = State.DONE
        if verdict == "accept" and item[0] == keys.RULE:
            says["wording"] = lines.get(item)
        turns = held[target, at] or [keys.MESSAGE + item[1:]] * (item[0] == keys.RECURRING)
        mark = Entry(item, Basis.CONFIRMED, act=keys.make_key(keys.MARK, target, verdict, value, at), made_at=at)
        if verdict == "same" and (target, "split", value) in (later[:3] for later in verdicts[number:]):
            continue  # the merge was taken back
        if verdict == "split" and (target, "same", value) in (earlier[:3] for earlier in verdicts[:number]):
            continue
        if verdict == "split" and item[0] == keys.RECURRING:
            yield from (mark._replace(item=value, message_key=turn, cites=False) for turn in turns)
        if verdict == "same" and _began(db, item) < _began(db, value) and value not in lines:
            # Two guesses went by the earlier one's id.
            mark, says = mark._replace(item=value), {"joins": item}
        cited = {item: turns, value: held[value, at]} if verdict == "same" else {item: turns}
        for key, message_keys in cited.items():
            if key not in lines:  # a reviewed item has its own evidence
                yield from (mark._replace(item=key, basis=Basis.GUESS, message_key=m, cites=True) for m in message_keys)
        yield mark._replace(dated=at, **says)
    for (strategy,) in db.execute("SELECT DISTINCT strategy FROM strategy_changes"):
        yield Entry(keys.INSIGHT + strategy[1:], Basis.GUESS, act=strategy, joins=strategy)


def _began(db: sqlite3.Connection, guess: str) -> str:
    (moment,) = db.execute("SELECT max(sent_at) FROM messages WHERE key = ?", (keys.MESSAGE + guess[1:],)).fetchone()
    return moment or END_OF_TIME


def _says(verdict: str, value: str, is_dismissed: bool) -> dict[str, Any]:
    said: dict[str, dict[str, Any]] = {
        "done": {"state": State.DONE, "verdict": "reopen"},
        "reopen": {"verdict": "reopen"} | ({} if is_dismissed else {"state": State.OPEN}),
        "kind": {"kind": value},
        "rename": {"wording": value},
        "same": {"joins": value},
        "split": {"details": {"is_apart": True}},
    }
    return said.get(verdict, {"verdict": verdict})

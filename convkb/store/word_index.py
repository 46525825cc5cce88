"""The indexes of whole words, which name the latest episodes or troubled exchanges that share one."""

from collections.abc import Iterable
from typing import Literal

from convkb.store.connection import Store

_ABOVE_ANY_ID = 1 << 62
_TERMS_REMEMBERED = 70_000


def terms_of(words: Iterable[str]) -> list[str]:
    return [f"x{word}" for word in words]


class WordIndex:
    """It remembers what it added, so a large ingest seldom asks SQLite. Rows are added in the order of their ids."""

    def __init__(self, store: Store, table: Literal["episode_index", "trouble_index"], found: int) -> None:
        """Open an index whose searches return at most `found` rows."""
        self._store, self._table, self._found = store, table, found
        self._unwritten: list[tuple[int, str]] = []
        self._latest: dict[str, tuple[int, ...]] = {}
        self._first_remembered, self._has_older = _ABOVE_ANY_ID, True

    def latest_with(self, terms: list[str]) -> list[int]:
        """Return the ids of the rows that have any of the terms, latest first."""
        ids = sorted(set().union(*filter(None, map(self._latest.get, terms))), reverse=True)[: self._found]
        if terms and self._has_older and len(ids) < self._found:
            sql = f"SELECT rowid FROM {self._table}(?) WHERE rowid < ? ORDER BY rowid DESC LIMIT ?"
            query = " OR ".join(map(_token, terms))
            ids += self._store.column(sql, (query, self._first_remembered, self._found - len(ids)))
        return ids

    def add(self, row_id: int, terms: list[str]) -> None:
        if self._first_remembered == _ABOVE_ANY_ID:
            self._first_remembered = row_id
            self._has_older = bool(self._store.value(f"SELECT 1 FROM {self._table} LIMIT 1"))
        latest, kept = self._latest, self._found - 1
        for term in terms:
            latest[term] = (row_id, *latest[term][:kept]) if term in latest else (row_id,)
        self._unwritten.append((row_id, " ".join(map(_token, terms))))

    def write(self) -> None:
        """Write the added rows, inside the transaction that marks them as linked."""
        self._store.run_many(f"INSERT OR REPLACE INTO {self._table} (rowid, words) VALUES (?, ?)", self._unwritten)
        self._unwritten = []
        if len(self._latest) > _TERMS_REMEMBERED:
            self._latest = {}
            self._first_remembered, self._has_older = _ABOVE_ANY_ID, True


def _token(term: str) -> str:
    """Return the term as one token to FTS5, whatever is in it."""
    return term.encode(errors="replace").hex()

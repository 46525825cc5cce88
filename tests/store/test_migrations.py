import shutil
import sqlite3
import sys
from contextlib import closing

import pytest

from convkb.store import connection
from convkb.store.connection import Store, current_version


@pytest.fixture
def upgrade(machine, tmp_path, monkeypatch):
    """A store with one message, and a way to ship one more migration."""
    machine.say("a", "汇总报销单")
    machine.run("ingest")

    def ship(sql):
        folder = shutil.copytree(connection.MIGRATIONS, tmp_path / "migrations")
        (folder / f"{current_version() + 1:04}_next.sql").write_text(sql)
        monkeypatch.setattr(connection, "MIGRATIONS", folder)

    return ship


def test_a_new_store_is_in_wal_mode_and_private(machine):
    with Store(machine.store) as store:
        assert store.version() == current_version()
        assert (store.value("PRAGMA journal_mode"), store.value("PRAGMA foreign_keys")) == ("wal", 1)
    assert not (machine.store / "backups").exists()
    assert sys.platform == "win32" or machine.store.stat().st_mode & 0o077 == 0


def test_an_upgrade_makes_a_backup_first(machine, upgrade):
    old = current_version()
    upgrade("UPDATE sessions SET title = 'new';")
    Store(machine.store).db.close()
    assert machine.rows("PRAGMA user_version") == [(old + 1,)]
    with closing(sqlite3.connect(machine.store / "backups" / f"before-upgrade-from-{old}.db")) as backup:
        assert backup.execute("SELECT title FROM sessions").fetchall() == [(None,)]
        assert backup.execute("PRAGMA user_version").fetchall() == [(old,)]


@pytest.mark.parametrize("fault", ["SELECT no_such_column FROM messages;", "DELETE FROM sessions;"])
def test_a_migration_that_fails_or_orphans_rows_is_rolled_back(machine, upgrade, fault):
    old = current_version()
    upgrade(f"CREATE TABLE half_done (id); UPDATE messages SET text = ''; {fault}")
    assert machine.invoke("ingest").exit_code == 1
    assert machine.rows("PRAGMA user_version") == [(old,)]
    assert machine.rows("SELECT * FROM sqlite_master WHERE name = 'half_done'") == []
    assert machine.texts() == ["汇总报销单"]


def test_rebuilding_a_parent_table_keeps_its_children(machine, upgrade):
    upgrade(
        "CREATE TEMP TABLE kept AS SELECT id, session, source FROM sessions; DELETE FROM sessions;"
        "INSERT INTO sessions (id, session, source) SELECT * FROM kept;"
    )
    Store(machine.store).db.close()
    assert machine.texts() == ["汇总报销单"]


def test_rows_orphaned_in_a_browser_do_not_block_an_upgrade(machine, upgrade):
    machine.rows("DELETE FROM sessions")
    upgrade("CREATE TABLE more (id);")
    machine.run("ingest")
    assert machine.rows("SELECT session, text FROM v_turns") == [("a", "汇总报销单")]


@pytest.mark.parametrize(
    ("sql", "words"), [("PRAGMA user_version = 9999", "升级"), ("CREATE TABLE t (x)", "不是 convkb")]
)
def test_a_newer_or_foreign_database_is_refused_untouched(machine, sql, words):
    machine.say("a", "汇总报销单")
    machine.store.mkdir()
    machine.rows(sql)
    before = (machine.store / "convkb.db").read_bytes()
    for command in (["ingest"], ["search", "报销"]):
        result = machine.invoke(*command)
        assert (result.exit_code, words in result.stderr) == (1, True)
    assert (machine.store / "convkb.db").read_bytes() == before


def test_a_transaction_is_all_or_nothing_also_when_nested(machine):
    with Store(machine.store) as store:
        with pytest.raises(KeyboardInterrupt), store.transaction():
            with store.transaction():
                store.run("INSERT INTO state VALUES ('a', '1')")
            raise KeyboardInterrupt
        assert store.tuples("SELECT * FROM state") == []
        with Store(machine.store) as other, other.locked(0):
            assert not store.db.in_transaction

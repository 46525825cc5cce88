"""What each format changes in the tables of the one before. Its new tables stand, with comments, in migrations/."""

from collections.abc import Callable

from sqlite_utils import Database

from convkb.store.carrying_over import carry_over

# A mark of format 1 names an item's first message. Only that format's episodes say what else the item held.
_MARKED_IN_FORMAT_1 = """WITH named AS (SELECT target AS key, decided_at, verdict FROM verdicts
        UNION SELECT value, decided_at, verdict FROM verdicts WHERE verdict = 'same')
    SELECT named.key AS target, decided_at, m.key AS message_key
    FROM named JOIN episodes anchor ON named.key GLOB 'r*' AND anchor.key = 'm' || substr(named.key, 2)
    JOIN episodes e ON e.id = anchor.id
        OR (verdict NOT IN ('same', 'split') AND e.item_id = anchor.item_id AND e.counted)
    JOIN messages m ON m.session_id = e.session_id AND m.sent_at BETWEEN e.started_at AND e.ended_at AND m.is_own
    WHERE m.sent_at <= decided_at"""


def _to_format_2(db: Database, run_script: Callable[[], None]) -> None:
    _say_whose_words(db)
    marked = list(db.query(_MARKED_IN_FORMAT_1))
    for view in ("v_sessions", "v_turns", "v_insights", "v_recurring"):
        db.view(view).drop()
    for derived in ("judged_episodes", "insights", "episodes", "recurring_items"):
        db.table(derived).drop()
    db.table("state").delete_where("name IN ('mining', 'local model since')")
    run_script()
    db.table("marked_exchanges").insert_all(marked, ignore=True)


def _say_whose_words(db: Database) -> None:
    """Add columns for what the reader gave, so that `text` and `origin` can hold what is left after sifting."""
    messages, sessions = db.table("messages"), db.table("sessions")
    messages.add_column("read_as", str, not_null_default="typed")
    messages.add_column("received", str)  # NULL when sifting cut nothing
    messages.add_column("sender", str)  # a chat channel's id for whoever sent it
    messages.add_column("sender_name", str)
    messages.add_column("unwrapped", int, not_null_default=0)  # 0 if read by format 1, which knew fewer wrappers
    for name, meaning in (
        ("is_turn", "origin NOT IN ('scheduled', 'machine', 'notice')"),
        ("is_own", "role = 'user' AND origin IN ('typed', 'rewound', 'group')"),
    ):
        db.execute(f"ALTER TABLE messages ADD COLUMN {name} INTEGER GENERATED ALWAYS AS ({meaning})")
    db.execute("UPDATE messages SET read_as = origin WHERE origin != 'typed'")

    sessions.add_column("agent", str)  # OpenClaw's name for it
    sessions.add_column("attended", int, not_null_default=0)  # 1 if the person said anything in it
    db.execute(
        """UPDATE sessions SET attended = 1
        WHERE id IN (SELECT h.session_id FROM holdings h JOIN messages m ON m.id = h.message_id WHERE m.is_own)"""
    )
    db.execute("DROP INDEX holdings_by_session")
    db.table("holdings").create_index(["session_id", "sent_at"], "holdings_by_session")


def _to_format_3(db: Database, run_script: Callable[[], None]) -> None:
    for view in ("v_insights", "v_recurring", "v_troubles", "v_rules", "live_closures", "live_judgements"):
        db.view(view).drop()
    for derived in (
        "sayings",
        "rules",
        "closures",
        "members",
        "matters",
        "insights",
        "insight_index",
        "exchanges",
        "ungrouped",
    ):
        db.table(derived).drop()
    db.table("state").delete_where("name IN ('mining', 'rules owed')")
    run_script()
    carry_over(db.conn)
    for carried in ("judgements", "marked_exchanges", "strategy_changes"):
        db.table(carried).drop()


TABLE_CHANGES: dict[int, Callable[[Database, Callable[[], None]], None]] = {2: _to_format_2, 3: _to_format_3}
"""By the format that each leads to. It runs that format's script at the right moment."""

-- Rows have three lifetimes, and each table says which it has:
--   ARCHIVE  what was said. It outlives the transcript files.
--   DERIVED  can be dropped and made again from the archive (convkb ingest --rebuild).
--   OWN      what the person decided. It survives every rebuild, so it points at keys, never at row ids.
-- Times are UTC, as YYYY-MM-DDTHH:MM:SS.sssZ. Only the v_* views are a stable interface.

CREATE TABLE sessions (                 -- ARCHIVE: one conversation
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    session TEXT NOT NULL UNIQUE,       -- the app's own id
    source TEXT NOT NULL,               -- workbuddy, codebuddy, claude, codex, openclaw, pi or generic
    cwd TEXT,                           -- working directory, as the app wrote it
    project TEXT,                       -- its last part; NULL for a throwaway folder
    title TEXT,                         -- the app's title, if it gave one
    title_rank INTEGER NOT NULL DEFAULT 0,      -- a title gives way only to one of the same or a higher rank
    parent TEXT,                        -- the session that this one says it was forked from
    rewritten_ids INTEGER NOT NULL DEFAULT 0,   -- 1 if its records may stand elsewhere under other ids
    shares_messages INTEGER NOT NULL DEFAULT 0, -- 1 if it has messages in common with another session
    deleted_in_app INTEGER NOT NULL DEFAULT 0,
    excluded INTEGER NOT NULL DEFAULT 0,        -- 1 if the settings leave its project out
    hidden INTEGER GENERATED ALWAYS AS (deleted_in_app OR excluded),  -- left out of all results
    started_at TEXT,                    -- NULL while it has no turns
    ended_at TEXT
);
CREATE INDEX sessions_by_end ON sessions (ended_at);
CREATE INDEX sessions_with_rewritten_ids ON sessions (source) WHERE rewritten_ids;

CREATE TABLE messages (                 -- ARCHIVE: the person's words and the assistant's prose, secrets masked
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    key TEXT NOT NULL UNIQUE,           -- stable: a hash of the app's record id
    session_id INTEGER NOT NULL REFERENCES sessions ON DELETE CASCADE,  -- the owner among those that hold it
    role TEXT NOT NULL CHECK (role IN ('user', 'assistant')),
    origin TEXT NOT NULL,               -- typed; scheduled (an automation's prompt); group (a group chat)
    sent_at TEXT NOT NULL,
    position INTEGER NOT NULL,          -- line in the transcript; orders messages sent at the same time
    text TEXT NOT NULL
);
CREATE INDEX messages_in_order ON messages (session_id, sent_at, position);
CREATE INDEX messages_by_time ON messages (sent_at);

CREATE TABLE holdings (                 -- ARCHIVE: every session whose transcript has a message; forks share some
    message_id INTEGER NOT NULL REFERENCES messages ON DELETE CASCADE,
    session_id INTEGER NOT NULL REFERENCES sessions ON DELETE CASCADE,
    sent_at TEXT NOT NULL,              -- as this holder has it: a Codex fork replays with fresh times
    position INTEGER NOT NULL,
    PRIMARY KEY (message_id, session_id)
) WITHOUT ROWID;
CREATE INDEX holdings_by_session ON holdings (session_id);

CREATE TABLE tool_calls (               -- ARCHIVE: what the assistant did. Output is kept only for failures
    id INTEGER PRIMARY KEY,
    key TEXT NOT NULL UNIQUE,
    session_id INTEGER NOT NULL REFERENCES sessions ON DELETE CASCADE,
    message_id INTEGER REFERENCES messages ON DELETE SET NULL,  -- the last message before the call
    called_at TEXT NOT NULL,
    name TEXT NOT NULL,
    target TEXT NOT NULL,               -- file, command or query
    outcome TEXT CHECK (outcome IN ('ok', 'failed')),           -- NULL when no result was written
    error TEXT                          -- first lines of a failure
);
CREATE INDEX tool_calls_in_order ON tool_calls (session_id, called_at);
CREATE INDEX tool_calls_by_message ON tool_calls (message_id);

CREATE TABLE cursors (                  -- DERIVED: how far each file has been read; commits with its rows
    path TEXT PRIMARY KEY,
    size INTEGER NOT NULL,
    modified_ns INTEGER NOT NULL,
    source TEXT,                        -- NULL while the format is unknown
    session TEXT,
    byte_offset INTEGER NOT NULL,
    lines INTEGER NOT NULL,
    fingerprint INTEGER NOT NULL,       -- of the bytes read, to notice a rewritten file
    state TEXT NOT NULL                 -- JSON: what the reader needs to go on, and record types it did not know
);
CREATE INDEX cursors_seen ON cursors (path, size, modified_ns);
CREATE INDEX cursors_by_session ON cursors (session);

CREATE TABLE skipped_lines (            -- DERIVED: what could not be read; each is reported once
    path TEXT NOT NULL,
    line INTEGER NOT NULL,              -- 0 for the whole file
    reason TEXT NOT NULL,
    noticed_at TEXT NOT NULL,
    PRIMARY KEY (path, line)
) WITHOUT ROWID;

CREATE TABLE unmined (                  -- DERIVED: sessions whose derived rows are behind the archive
    session_id INTEGER PRIMARY KEY REFERENCES sessions ON DELETE CASCADE,
    since TEXT NOT NULL
);

CREATE TABLE index_entries (            -- DERIVED: one for each row of search_index
    id INTEGER PRIMARY KEY AUTOINCREMENT,       -- never reused: the index keeps the words of a deleted entry
    session_id INTEGER NOT NULL REFERENCES sessions ON DELETE CASCADE,
    message_id INTEGER REFERENCES messages ON DELETE CASCADE,       -- a message,
    tool_call_id INTEGER REFERENCES tool_calls ON DELETE CASCADE,   -- a failure or written file, or else the title
    role TEXT NOT NULL,                 -- user, assistant, tool or title
    sent_at TEXT NOT NULL,
    length INTEGER NOT NULL
);
CREATE INDEX index_entries_by_message ON index_entries (message_id);
CREATE INDEX index_entries_by_session ON index_entries (session_id, role, length);
CREATE INDEX index_entries_by_call ON index_entries (tool_call_id) WHERE tool_call_id IS NOT NULL;

-- DERIVED: a token for each Chinese character, so query a word as a phrase: MATCH '"乱 码"'
CREATE VIRTUAL TABLE search_index USING fts5 (tokens, content = '', tokenize = 'porter unicode61');

CREATE TABLE embeddings (               -- DERIVED: meaning of a message, when [semantic] is on
    message_id INTEGER PRIMARY KEY REFERENCES messages ON DELETE CASCADE,
    vector BLOB NOT NULL                -- signed bytes
);

CREATE TABLE recurring_items (          -- DERIVED: episodes on one subject, from two or more sessions
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    key TEXT,                           -- from its earliest message; NULL while it is not (yet) an item
    kind TEXT,                          -- pain, need, intent or topic
    title TEXT,
    status TEXT,                        -- open, resolved or dismissed
    signal TEXT,                        -- first_query_intent if the sessions open with the same request, else theme
    confidence REAL,
    session_count INTEGER,
    comebacks INTEGER,                  -- times that it returned after a fix
    first_seen TEXT,
    last_seen TEXT,
    stale INTEGER NOT NULL DEFAULT 1    -- 1 while the columns above wait to be worked out again
);
CREATE INDEX recurring_items_by_last_seen ON recurring_items (last_seen);
CREATE INDEX recurring_items_stale ON recurring_items (id) WHERE stale;

CREATE TABLE episodes (                 -- DERIVED: a stretch of one session on one subject
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    key TEXT NOT NULL UNIQUE,           -- that of its first message
    session_id INTEGER NOT NULL REFERENCES sessions ON DELETE CASCADE,
    started_at TEXT NOT NULL,
    ended_at TEXT NOT NULL,
    title TEXT NOT NULL,
    opening TEXT NOT NULL,              -- the person's first words in it
    hurts INTEGER NOT NULL,             -- 1 if something may have gone wrong in it, or was fixed
    refers_back INTEGER NOT NULL,       -- 1 if the person speaks of its trouble as one met before
    words TEXT NOT NULL,                -- JSON: how much each word says about its subject
    linked INTEGER NOT NULL DEFAULT 0,  -- 1 once it has been compared with other episodes
    item_id INTEGER REFERENCES recurring_items ON DELETE SET NULL,
    counted INTEGER NOT NULL DEFAULT 0  -- 1 if it is an occurrence of the item, not just on the same subject
);
CREATE INDEX episodes_in_order ON episodes (session_id, started_at);
CREATE INDEX episodes_by_end ON episodes (ended_at);
CREATE INDEX episodes_by_item ON episodes (item_id) WHERE item_id IS NOT NULL;
CREATE INDEX episodes_unlinked ON episodes (started_at) WHERE NOT linked;

-- DERIVED: the key words of episodes and of insights, by row id, to find candidates for linking
CREATE VIRTUAL TABLE episode_index USING fts5 (words, detail = none, columnsize = 0);
CREATE VIRTUAL TABLE insight_index USING fts5 (words, detail = none, columnsize = 0);

CREATE TABLE word_counts (              -- DERIVED: how many episodes use a word
    word TEXT PRIMARY KEY,
    episodes INTEGER NOT NULL
) WITHOUT ROWID;

CREATE TABLE insights (                 -- DERIVED: a quoted span that matters, mined or taken from a note
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    key TEXT NOT NULL UNIQUE,           -- from the message's key and the kind as mined, or the note's key
    message_id INTEGER REFERENCES messages ON DELETE CASCADE,   -- NULL for a note that cites no message
    episode_id INTEGER REFERENCES episodes ON DELETE SET NULL,
    said_at TEXT NOT NULL,
    kind TEXT NOT NULL,                 -- after the person's corrections, like confidence and status
    confidence REAL NOT NULL,           -- 0.6 and above is knowledge
    status TEXT NOT NULL DEFAULT 'open',        -- open, done, superseded or dismissed
    quote TEXT NOT NULL,                -- word for word
    subject TEXT NOT NULL,              -- earlier words that the quote refers to, when it does not stand alone
    rationale TEXT NOT NULL,
    qualifiers TEXT NOT NULL,           -- of: one-off project standing pasted group unrecorded reversal finished
    due TEXT,                           -- a todo's local date
    origin TEXT NOT NULL,               -- rules, assistant, model or person
    repeats TEXT,                       -- key of the first insight that said the same
    mined_kind TEXT NOT NULL,
    mined_confidence REAL NOT NULL,
    words TEXT NOT NULL,                -- its content words
    linked INTEGER NOT NULL DEFAULT 0   -- 1 once it has been compared with earlier insights
);
CREATE INDEX insights_by_message ON insights (message_id);
CREATE INDEX insights_by_episode ON insights (episode_id);
CREATE INDEX insights_by_time ON insights (said_at);
CREATE INDEX insights_by_kind ON insights (kind, said_at);
CREATE INDEX insights_repeating ON insights (repeats) WHERE repeats IS NOT NULL;
CREATE INDEX insights_unlinked ON insights (said_at) WHERE NOT linked;

CREATE TABLE closures (                 -- DERIVED: a later message that settles an insight
    insight_key TEXT NOT NULL,
    message_id INTEGER NOT NULL REFERENCES messages ON DELETE CASCADE,
    status TEXT NOT NULL,               -- done or superseded
    PRIMARY KEY (insight_key, message_id)
) WITHOUT ROWID;
CREATE INDEX closures_by_message ON closures (message_id);

CREATE TABLE entities (                 -- DERIVED: a person, project, tool or file that the person named
    id INTEGER PRIMARY KEY,
    key TEXT NOT NULL UNIQUE,           -- from its folded name
    kind TEXT NOT NULL,
    name TEXT NOT NULL
);

CREATE TABLE mentions (                 -- DERIVED
    entity_id INTEGER NOT NULL REFERENCES entities ON DELETE CASCADE,
    message_id INTEGER NOT NULL REFERENCES messages ON DELETE CASCADE,
    PRIMARY KEY (entity_id, message_id)
) WITHOUT ROWID;
CREATE INDEX mentions_by_message ON mentions (message_id);

CREATE TABLE notes (                    -- OWN: what the person, their assistant or a local model added
    key TEXT PRIMARY KEY,
    kind TEXT NOT NULL,                 -- a kind of insight, or trait, title, summary, next_step, …
    origin TEXT NOT NULL,               -- person, assistant or model
    text TEXT NOT NULL,
    quote TEXT,                         -- words of the cited message
    message_key TEXT,
    session TEXT,
    details TEXT NOT NULL DEFAULT '{}', -- JSON: the fields that only this kind has
    about_at TEXT NOT NULL,             -- the time it speaks of: the cited message's, or a given day's
    created_at TEXT NOT NULL
);
CREATE INDEX notes_by_kind ON notes (kind, about_at);
CREATE INDEX notes_by_session ON notes (session) WHERE session IS NOT NULL;

CREATE TABLE verdicts (                 -- OWN: corrections made with `mark`; of two that disagree the later holds
    target TEXT NOT NULL,               -- key of an insight, recurring item, episode's message, proposal or strategy
    verdict TEXT NOT NULL,              -- accept, dismiss, done, reopen, kind, same or split
    value TEXT NOT NULL DEFAULT '',     -- the new kind, or the other key
    decided_at TEXT NOT NULL,
    PRIMARY KEY (target, decided_at, verdict, value)
);

CREATE TABLE tombstones (               -- OWN: what was forgotten and must not come back. It holds no words
    kind TEXT NOT NULL,                 -- session, message, moment, title, project or period
    value TEXT NOT NULL,                -- an id, a hash, or a period's start
    until TEXT NOT NULL DEFAULT '',     -- a period's end; for a project, when it was forgotten
    PRIMARY KEY (kind, value, until)
) WITHOUT ROWID;

CREATE TABLE pages (                    -- OWN, but of this machine only: every file that convkb wrote, for `forget`
    path TEXT PRIMARY KEY,              -- relative to convkb's folder when it lies inside
    whole INTEGER NOT NULL,             -- 1 if all of the file is convkb's, 0 if only its marked block
    recipe TEXT NOT NULL                -- how to make it again, such as "diary 2026-07-31 2026-07-31"; may be empty
) WITHOUT ROWID;

CREATE TABLE changes (                  -- OWN: one confirmed change to an assistant's files, written before it begins
    key TEXT PRIMARY KEY,
    purpose TEXT NOT NULL,              -- promote, tidy, skill, setup, …
    state TEXT NOT NULL CHECK (state IN ('begun', 'applied', 'undone')),  -- begun: the process may have been killed
    made_at TEXT NOT NULL
);

CREATE TABLE changed_files (            -- OWN: the bytes before and after lie in backups/changes/<change>/
    change TEXT NOT NULL,
    place INTEGER NOT NULL,
    path TEXT NOT NULL,                 -- with symlinks resolved
    before_hash TEXT,                   -- NULL if the change created it
    after_hash TEXT,                    -- NULL if the change deleted it
    mode INTEGER,                       -- its permissions before
    new_folders INTEGER NOT NULL,       -- how many folders above it had to be made
    is_private INTEGER NOT NULL,        -- 1 if its content is never to be shown
    PRIMARY KEY (change, place)
) WITHOUT ROWID;

CREATE TABLE promotions (               -- OWN: where a line of memory came from. It counts while its change is applied
    proposal TEXT NOT NULL,
    change TEXT NOT NULL,
    text TEXT NOT NULL,                 -- the line; emptied when its source is forgotten
    scope TEXT NOT NULL,                -- user or workspace
    target TEXT NOT NULL,
    insight_key TEXT,                   -- NULL for an imported line
    message_key TEXT,
    session TEXT,
    promoted_at TEXT NOT NULL,
    PRIMARY KEY (proposal, change)
);
CREATE INDEX promotions_by_message ON promotions (message_key);

CREATE TRIGGER promoted_message_deleted AFTER DELETE ON messages BEGIN
    UPDATE promotions SET text = '' WHERE message_key = old.key;
END;
CREATE TRIGGER promoted_note_deleted AFTER DELETE ON notes BEGIN
    UPDATE promotions SET text = '' WHERE insight_key = 'i' || substr(old.key, 2);
END;

CREATE TABLE imported_memories (        -- OWN: lines from another assistant's export, waiting for review
    key TEXT PRIMARY KEY,               -- the proposal's id
    text TEXT NOT NULL,
    file_name TEXT NOT NULL,
    imported_at TEXT NOT NULL
);

CREATE TABLE strategy_changes (         -- OWN: how strategies came and went. Their words are read from the insights
    strategy TEXT NOT NULL,             -- "s" and the rest of the key of its earliest insight
    change TEXT NOT NULL,               -- proposed, adopted or retired; the person's own changes are verdicts
    changed_at TEXT NOT NULL,
    evidence TEXT NOT NULL,             -- JSON: keys of the insights that it rests on, oldest first
    PRIMARY KEY (strategy, change)
) WITHOUT ROWID;

CREATE TABLE judged_episodes (          -- OWN: how far the local model has read, so that a rebuild asks nothing twice
    episode TEXT PRIMARY KEY,           -- its key
    judged_until TEXT NOT NULL,         -- time of the last message read; empty while every request has failed
    failures INTEGER NOT NULL           -- an episode that the server chokes on goes to the back of the queue
) WITHOUT ROWID;

-- Reading and study plans. Progress, hooks and terms are notes, or are read from the archive when needed.

CREATE TABLE plans (                    -- OWN: a plan as the person set it. Dates are local, as YYYY-MM-DD
    name TEXT PRIMARY KEY,
    units INTEGER NOT NULL CHECK (units > 0),   -- how many chapters, pages or lessons
    unit TEXT NOT NULL,                 -- what one is called, such as 章
    titles TEXT NOT NULL,               -- JSON: the titles of the units in order, or []
    first_day TEXT NOT NULL,
    last_day TEXT NOT NULL,             -- before any rest postpones it
    daily_min INTEGER NOT NULL,
    daily_max INTEGER NOT NULL,
    tone TEXT NOT NULL,                 -- for the assistant that writes to the person: convkb sends nothing
    send_time TEXT NOT NULL,            -- HH:MM or empty, likewise
    when_quiet TEXT NOT NULL CHECK (when_quiet IN ('ease', 'pause', 'keep')),
    quiet_days INTEGER NOT NULL         -- reading days without a word after which when_quiet applies
);

CREATE TABLE plan_rests (               -- OWN: one row for each day off
    plan TEXT NOT NULL REFERENCES plans ON DELETE CASCADE,
    day TEXT NOT NULL,
    postpones INTEGER NOT NULL,         -- 1 if the plan ends a day later for it, 0 if the other days share its load
    PRIMARY KEY (plan, day)
) WITHOUT ROWID;

CREATE TABLE state (                    -- Small facts about the store itself, such as work left to finish
    name TEXT PRIMARY KEY,
    value TEXT NOT NULL
) WITHOUT ROWID;

CREATE TRIGGER episode_unindexed AFTER DELETE ON episodes BEGIN
    DELETE FROM episode_index WHERE rowid = old.id;
    UPDATE word_counts SET episodes = episodes - 1 WHERE word IN (SELECT key FROM json_each(old.words));
    UPDATE recurring_items SET stale = 1 WHERE id = old.item_id;
    INSERT OR IGNORE INTO state VALUES ('edited', '1');
END;
CREATE TRIGGER insight_unindexed AFTER DELETE ON insights BEGIN
    DELETE FROM insight_index WHERE rowid = old.id;
    INSERT OR IGNORE INTO state VALUES ('edited', '1');
END;

-- A change made in a SQLite browser leaves this mark, and the next run repairs the store. To remove something for
-- good, use convkb forget.
CREATE TRIGGER sessions_deleted AFTER DELETE ON sessions BEGIN INSERT OR IGNORE INTO state VALUES ('edited', '1'); END;
CREATE TRIGGER messages_deleted AFTER DELETE ON messages BEGIN INSERT OR IGNORE INTO state VALUES ('edited', '1'); END;
CREATE TRIGGER holdings_deleted AFTER DELETE ON holdings BEGIN INSERT OR IGNORE INTO state VALUES ('edited', '1'); END;
CREATE TRIGGER tool_calls_deleted AFTER DELETE ON tool_calls BEGIN INSERT OR IGNORE INTO state VALUES ('edited', '1'); END;
CREATE TRIGGER index_entries_deleted AFTER DELETE ON index_entries BEGIN INSERT OR IGNORE INTO state VALUES ('edited', '1'); END;
CREATE TRIGGER recurring_items_deleted AFTER DELETE ON recurring_items BEGIN INSERT OR IGNORE INTO state VALUES ('edited', '1'); END;
CREATE TRIGGER closures_deleted AFTER DELETE ON closures BEGIN INSERT OR IGNORE INTO state VALUES ('edited', '1'); END;
CREATE TRIGGER entities_deleted AFTER DELETE ON entities BEGIN INSERT OR IGNORE INTO state VALUES ('edited', '1'); END;
CREATE TRIGGER mentions_deleted AFTER DELETE ON mentions BEGIN INSERT OR IGNORE INTO state VALUES ('edited', '1'); END;
CREATE TRIGGER messages_changed AFTER UPDATE OF text ON messages BEGIN
    INSERT OR IGNORE INTO state VALUES ('edited', '1');
END;

CREATE VIEW v_sessions AS               -- One row per top-level session
SELECT session, source, project,
    coalesce(
        (SELECT text FROM notes WHERE notes.session = sessions.session AND kind = 'title'
         ORDER BY created_at DESC, rowid DESC LIMIT 1),
        title,
        (SELECT substr(replace(text, char(10), ' '), 1, 30) FROM messages WHERE session_id = sessions.id
         ORDER BY role = 'assistant', sent_at, position LIMIT 1),
        ''
    ) AS title,
    started_at, ended_at, cwd, parent
FROM sessions
WHERE started_at IS NOT NULL AND NOT hidden;

CREATE VIEW v_turns AS                  -- One row per message that the person typed or pasted, or piece of prose
SELECT s.session,
    row_number() OVER (PARTITION BY s.session ORDER BY m.sent_at, m.position, m.id) AS seq,
    m.role, m.sent_at, datetime(m.sent_at, 'localtime') AS local_time, m.text, m.key AS message, s.project, s.source
FROM messages m JOIN sessions s ON s.id = m.session_id
WHERE m.origin != 'scheduled' AND NOT s.hidden;

CREATE VIEW v_insights AS               -- One row per occurrence of an insight, at any confidence, unless dismissed
SELECT s.session, i.kind, i.quote, i.confidence, i.status, i.key AS id, m.key AS message, i.said_at AS sent_at,
    datetime(i.said_at, 'localtime') AS local_time, i.subject, i.rationale, i.qualifiers, i.due, i.origin, s.project
FROM insights i LEFT JOIN messages m ON m.id = i.message_id LEFT JOIN sessions s ON s.id = m.session_id
WHERE i.status != 'dismissed';

CREATE VIEW v_recurring AS              -- One row per recurring item
SELECT title, kind, status, session_count, first_seen, last_seen, key AS id, signal, confidence, comebacks
FROM recurring_items
WHERE key IS NOT NULL AND status != 'dismissed';

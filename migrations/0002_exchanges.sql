-- Format 2. convkb/store/table_changes.py first changes the tables of format 1, and drops those that are made anew here.

-- Telling the person's words from everything else that an app files under their role.

CREATE INDEX messages_by_sender ON messages (sender, sender_name, session_id) WHERE sender IS NOT NULL;

CREATE TABLE noticed (                  -- DERIVED: text and senders that may not be the person's; `mark` overrules each
    key TEXT PRIMARY KEY,
    kind TEXT NOT NULL,                 -- opening, ending, clockwork or sender
    edge TEXT NOT NULL,                 -- a wrapper's outermost piece, the whole text, or the sender's name
    boundary TEXT NOT NULL,             -- the piece next to the person's words, or a sender's ids, a line each
    turns INTEGER NOT NULL,             -- how many had it when it was noticed
    holds INTEGER NOT NULL              -- 0 for the sender who is taken for the owner
) WITHOUT ROWID;

-- Rows that arrive other than from a transcript, as by merge, may have been masked by older rules. The next ingest
-- masks them again, and also turns that sifting took out of a wrapper.

CREATE TABLE unmasked (                 -- DERIVED: sessions whose text waits to be masked again
    session_id INTEGER PRIMARY KEY      -- 0 for the person's own rows
);

CREATE TRIGGER message_arrived AFTER INSERT ON messages BEGIN
    INSERT INTO unmasked VALUES (new.session_id) ON CONFLICT DO NOTHING;
END;
CREATE TRIGGER message_sifted AFTER UPDATE OF received ON messages WHEN new.received IS NOT NULL BEGIN
    INSERT INTO unmasked VALUES (new.session_id) ON CONFLICT DO NOTHING;
END;
CREATE TRIGGER call_arrived AFTER INSERT ON tool_calls BEGIN
    INSERT INTO unmasked VALUES (new.session_id) ON CONFLICT DO NOTHING;
END;
CREATE TRIGGER error_arrived AFTER UPDATE OF error ON tool_calls BEGIN
    INSERT INTO unmasked VALUES (new.session_id) ON CONFLICT DO NOTHING;
END;
CREATE TRIGGER title_arrived AFTER UPDATE OF title ON sessions BEGIN
    INSERT INTO unmasked VALUES (new.id) ON CONFLICT DO NOTHING;
END;
CREATE TRIGGER note_arrived AFTER INSERT ON notes BEGIN
    INSERT INTO unmasked VALUES (0) ON CONFLICT DO NOTHING;
END;
CREATE TRIGGER promotion_arrived AFTER INSERT ON promotions BEGIN
    INSERT INTO unmasked VALUES (0) ON CONFLICT DO NOTHING;
END;
CREATE TRIGGER import_arrived AFTER INSERT ON imported_memories BEGIN
    INSERT INTO unmasked VALUES (0) ON CONFLICT DO NOTHING;
END;

-- Reviews: what an assistant or a model made of some exchanges. Rows are only ever added, so that two stores merge.

CREATE TABLE reviews (                  -- OWN: one submitted batch. A `dismiss` verdict on its key drops it
    key TEXT PRIMARY KEY,               -- from the batch and all that was submitted
    batch TEXT NOT NULL,
    reviewer TEXT NOT NULL,             -- assistant or model
    reviewed_at TEXT NOT NULL,
    has_insights INTEGER NOT NULL       -- 1 if it also judged decisions, todos, lessons and ideas
) WITHOUT ROWID;
CREATE INDEX reviews_by_batch ON reviews (batch);

CREATE TABLE reviewed_exchanges (       -- OWN: what a review covered, also where it found nothing
    message_key TEXT NOT NULL,          -- the person's message
    review TEXT NOT NULL,
    replies INTEGER NOT NULL,           -- how many it had then; with more, it awaits review again
    PRIMARY KEY (message_key, review)
) WITHOUT ROWID;
CREATE INDEX reviewed_exchanges_by_review ON reviewed_exchanges (review);

CREATE TABLE judgements (               -- OWN: what a review said of one exchange
    message_key TEXT NOT NULL,
    review TEXT NOT NULL,
    item TEXT NOT NULL,                 -- key of the trouble, rule, work or insight
    kind TEXT NOT NULL,                 -- trouble, fix, same, minor, rule, withdrawn, work, insight or finished
    text TEXT NOT NULL,                 -- the title or line
    state TEXT NOT NULL,                -- status, scope or kind of insight; for `same`, the other trouble
    quote TEXT NOT NULL,
    PRIMARY KEY (message_key, review, item, kind)
);
CREATE INDEX judgements_by_item ON judgements (item);
CREATE INDEX judgements_by_kind ON judgements (kind, state);

CREATE TABLE marked_exchanges (         -- OWN: what an item held when it was marked, so the mark outlives regrouping
    target TEXT NOT NULL,
    decided_at TEXT NOT NULL,
    message_key TEXT NOT NULL,
    PRIMARY KEY (target, decided_at, message_key)
) WITHOUT ROWID;

CREATE TABLE batches (                  -- DERIVED: batches that were handed out for review
    token TEXT PRIMARY KEY,
    scope TEXT NOT NULL,                -- JSON: the period, the apps and the size that were asked for
    exchanges TEXT NOT NULL             -- JSON: each one's message key and number of replies
);

-- The model: exchanges, and the troubles, routines and rules that they amount to. All of it is mined again.

CREATE TABLE episodes (                 -- DERIVED: a stretch of one session on one subject
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    key TEXT NOT NULL UNIQUE,           -- that of its first message
    session_id INTEGER NOT NULL REFERENCES sessions ON DELETE CASCADE,
    started_at TEXT NOT NULL,
    ended_at TEXT NOT NULL,
    title TEXT NOT NULL,                -- empty if nothing in it names a subject
    opening TEXT NOT NULL,              -- the person's first words in it
    hurts INTEGER NOT NULL,             -- 1 if something may have gone wrong in it, or was fixed
    refers_back INTEGER NOT NULL,       -- 1 if the person speaks of its trouble as one met before
    wants TEXT NOT NULL,                -- need or intent, if one is voiced in it
    opens INTEGER NOT NULL,             -- 1 if it is among the first of a sitting; only these are linked
    words TEXT NOT NULL,                -- JSON: how much each word says about its subject
    linked INTEGER NOT NULL DEFAULT 0,  -- 1 once it has been compared with other episodes
    subject INTEGER                     -- the same for episodes on one subject
);
CREATE INDEX episodes_in_order ON episodes (session_id, started_at);
CREATE INDEX episodes_by_end ON episodes (ended_at);
CREATE INDEX episodes_by_subject ON episodes (subject) WHERE subject IS NOT NULL;
CREATE INDEX episodes_unlinked ON episodes (started_at) WHERE NOT linked;

CREATE TABLE exchanges (                -- DERIVED: a turn of the person, with the replies that follow it
    id INTEGER PRIMARY KEY REFERENCES messages ON DELETE CASCADE,
    session_id INTEGER NOT NULL REFERENCES sessions ON DELETE CASCADE,
    episode TEXT,                       -- its key
    previous INTEGER,                   -- the exchange before it
    said_at TEXT NOT NULL,
    ended_at TEXT NOT NULL,
    replies INTEGER NOT NULL,
    answer INTEGER,                     -- the message that is its last real reply
    title TEXT NOT NULL,                -- what it is about, in the person's words; may be empty
    quote TEXT NOT NULL,
    hurt REAL NOT NULL,                 -- the guessed chance that it belongs to a trouble
    pain REAL NOT NULL,                 -- the confidence of a complaint in the person's words
    instructs REAL NOT NULL,            -- the guessed chance that it lays down a rule
    signs TEXT NOT NULL,                -- see kinds.Sign
    fixed_by INTEGER,                   -- the exchange in which the person says that it works now
    words TEXT,                         -- JSON, if it seems troubled: how much each word says
    place INTEGER,                      -- its row in trouble_index, once it has been compared with others
    vector TEXT,                        -- JSON: its words, weighed by their rarity at that time
    strand INTEGER,                     -- the same for exchanges that seem to be one trouble
    review TEXT,                        -- the latest review that covers it and was not dropped
    awaits INTEGER NOT NULL DEFAULT 1   -- 1 if no review has seen all of it
);
CREATE INDEX exchanges_in_order ON exchanges (session_id, said_at);
CREATE INDEX exchanges_by_time ON exchanges (said_at, awaits);
CREATE INDEX exchanges_by_episode ON exchanges (episode);
CREATE INDEX exchanges_by_place ON exchanges (place, said_at) WHERE words IS NOT NULL;
CREATE INDEX exchanges_by_strand ON exchanges (strand) WHERE strand IS NOT NULL;
CREATE INDEX exchanges_retracting ON exchanges (said_at) WHERE signs LIKE '%retracts%';

-- DERIVED: the key words of troubled exchanges, to find earlier ones that may be the same trouble
CREATE VIRTUAL TABLE trouble_index USING fts5 (words, detail = none, columnsize = 0);

CREATE TABLE ungrouped (                -- DERIVED: exchanges whose matters wait to be worked out again
    id INTEGER PRIMARY KEY
);

CREATE TABLE matters (                  -- DERIVED: a trouble, or a need, intent or topic that keeps coming back
    id INTEGER PRIMARY KEY,
    key TEXT NOT NULL,                  -- a review's, or else from its earliest message
    kind TEXT NOT NULL,                 -- pain, need, intent or topic
    title TEXT NOT NULL,
    status TEXT NOT NULL,               -- open, unknown (no ending was said), resolved or dismissed
    basis TEXT NOT NULL,                -- guess, reviewed or confirmed
    signal TEXT NOT NULL,               -- first_query_intent if it opens with the same request each time, else theme
    confidence REAL NOT NULL,
    occasions INTEGER NOT NULL,         -- pairs of session and local day
    session_count INTEGER NOT NULL,
    comebacks INTEGER NOT NULL,         -- times that it returned after a fix
    first_seen TEXT NOT NULL,
    last_seen TEXT NOT NULL
);
CREATE INDEX matters_by_key ON matters (key);
CREATE INDEX matters_by_last_seen ON matters (last_seen);

CREATE TABLE members (                  -- DERIVED: the exchanges of a matter
    matter_id INTEGER NOT NULL REFERENCES matters ON DELETE CASCADE,
    exchange_id INTEGER NOT NULL REFERENCES exchanges ON DELETE CASCADE,
    fixed_by INTEGER,                   -- the exchange that ended it that time
    PRIMARY KEY (matter_id, exchange_id)
) WITHOUT ROWID;
CREATE INDEX members_by_exchange ON members (exchange_id);

CREATE TABLE insights (                 -- DERIVED: a quoted span that matters: mined, noted or reviewed
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    key TEXT NOT NULL UNIQUE,           -- from the message's key and the kind as mined, or the note's key
    message_id INTEGER REFERENCES messages ON DELETE CASCADE,   -- NULL for a note that cites no message
    said_at TEXT NOT NULL,
    kind TEXT NOT NULL,                 -- after reviews and the person's marks, like the next three
    confidence REAL NOT NULL,           -- 0.6 and above is knowledge
    status TEXT NOT NULL DEFAULT 'open',        -- open, done, superseded or dismissed
    basis TEXT NOT NULL,
    quote TEXT NOT NULL,                -- word for word
    subject TEXT NOT NULL,              -- earlier words that the quote refers to, or a reviewer's line
    rationale TEXT NOT NULL,
    qualifiers TEXT NOT NULL,           -- of: one-off project standing pasted group unrecorded reversal finished
    due TEXT,                           -- a todo's local date
    origin TEXT NOT NULL,               -- rules, review, assistant, model or person
    item TEXT,                          -- the reviewed rule that it says
    repeats TEXT,                       -- key of the first insight that said the same
    mined_kind TEXT NOT NULL,
    mined_confidence REAL NOT NULL,
    words TEXT NOT NULL,                -- its content words
    linked INTEGER NOT NULL DEFAULT 0   -- 1 once it has been compared with earlier insights
);
CREATE INDEX insights_by_message ON insights (message_id);
CREATE INDEX insights_by_time ON insights (said_at);
CREATE INDEX insights_by_kind ON insights (kind, said_at);
CREATE INDEX insights_repeating ON insights (repeats) WHERE repeats IS NOT NULL;
CREATE INDEX insights_unlinked ON insights (said_at) WHERE NOT linked;

CREATE TABLE rules (                    -- DERIVED: a lasting instruction, preference or fact
    key TEXT PRIMARY KEY,               -- a review's, or else from its earliest message. It is also the proposal's id
    line TEXT NOT NULL,
    scope TEXT NOT NULL,                -- user or workspace
    state TEXT NOT NULL,                -- in force, doubted, withdrawn or dismissed
    basis TEXT NOT NULL,
    reason TEXT NOT NULL,               -- asked, standing or repeated
    first_said TEXT NOT NULL,
    last_said TEXT NOT NULL,
    ended_at TEXT NOT NULL,             -- when later words took it back, even if the person has reopened it; or empty
    ended_by INTEGER,                   -- that message
    withdrawn_by INTEGER GENERATED ALWAYS AS (iif(state = 'withdrawn', ended_by, NULL))
) WITHOUT ROWID;

CREATE TABLE sayings (                  -- DERIVED: the insights in which a rule was said
    insight_key TEXT PRIMARY KEY,
    rule TEXT NOT NULL,
    line TEXT,                          -- as worded that time, for one insight of each message; the others share its fate
    reason TEXT,
    counts INTEGER GENERATED ALWAYS AS (line IS NOT NULL)
) WITHOUT ROWID;
CREATE INDEX sayings_by_rule ON sayings (rule);

CREATE TRIGGER episode_unindexed AFTER DELETE ON episodes BEGIN
    DELETE FROM episode_index WHERE rowid = old.id;
    UPDATE word_counts SET episodes = episodes - 1 WHERE word IN (SELECT key FROM json_each(old.words));
    INSERT OR IGNORE INTO state VALUES ('edited', '1');
END;
CREATE TRIGGER insight_unindexed AFTER DELETE ON insights BEGIN
    DELETE FROM insight_index WHERE rowid = old.id;
    INSERT OR IGNORE INTO state VALUES ('edited', '1');
END;
CREATE TRIGGER exchange_unindexed AFTER UPDATE OF place ON exchanges WHEN new.place IS NULL BEGIN
    DELETE FROM trouble_index WHERE rowid = old.place;
END;
CREATE TRIGGER exchange_deleted BEFORE DELETE ON exchanges BEGIN
    DELETE FROM trouble_index WHERE rowid = old.place;
    INSERT OR IGNORE INTO ungrouped SELECT exchange_id FROM members
    WHERE matter_id IN (SELECT matter_id FROM members WHERE exchange_id = old.id);
    DELETE FROM matters WHERE id IN (SELECT matter_id FROM members WHERE exchange_id = old.id);
END;
CREATE TRIGGER exchanges_deleted AFTER DELETE ON exchanges BEGIN INSERT OR IGNORE INTO state VALUES ('edited', '1'); END;
CREATE TRIGGER matters_deleted AFTER DELETE ON matters BEGIN INSERT OR IGNORE INTO state VALUES ('edited', '1'); END;
CREATE TRIGGER members_deleted AFTER DELETE ON members BEGIN INSERT OR IGNORE INTO state VALUES ('edited', '1'); END;
CREATE TRIGGER rules_deleted AFTER DELETE ON rules BEGIN INSERT OR IGNORE INTO state VALUES ('edited', '1'); END;
CREATE TRIGGER sayings_deleted AFTER DELETE ON sayings BEGIN INSERT OR IGNORE INTO state VALUES ('edited', '1'); END;
CREATE TRIGGER reviews_deleted AFTER DELETE ON reviews BEGIN INSERT OR IGNORE INTO state VALUES ('edited', '1'); END;
CREATE TRIGGER judgements_deleted AFTER DELETE ON judgements BEGIN INSERT OR IGNORE INTO state VALUES ('edited', '1'); END;
CREATE TRIGGER judgement_arrived AFTER INSERT ON judgements BEGIN
    INSERT INTO unmasked VALUES (0) ON CONFLICT DO NOTHING;
END;

CREATE VIEW live_judgements AS          -- Those of the review that holds for their exchange
SELECT x.id AS exchange_id, x.said_at, j.*, r.reviewed_at
FROM judgements j JOIN messages m ON m.key = j.message_key JOIN exchanges x ON x.id = m.id AND x.review = j.review
JOIN reviews r ON r.key = j.review;

CREATE VIEW live_closures AS            -- Where reviews have seen both ends, only those that they bear out
SELECT c.* FROM closures c
WHERE NOT EXISTS (SELECT 1 FROM insights i WHERE i.key = c.insight_key AND i.origin = 'review' AND i.item IS NULL)
    OR NOT EXISTS (SELECT 1 FROM exchanges x WHERE x.id = c.message_id AND x.review IS NOT NULL)
    OR EXISTS (SELECT 1 FROM live_judgements j WHERE j.exchange_id = c.message_id
        AND iif(c.status = 'done', j.kind = 'finished', j.kind = 'insight' AND j.state = 'decision'));

CREATE VIEW v_sessions AS               -- One row per top-level session. `attended` is 0 for a run that nobody typed in
SELECT session, source, project,
    coalesce(
        (SELECT text FROM notes WHERE notes.session = sessions.session AND kind = 'title'
         ORDER BY created_at DESC, rowid DESC LIMIT 1),
        title,
        (SELECT title FROM episodes WHERE session_id = sessions.id AND title != '' ORDER BY started_at LIMIT 1),
        (SELECT substr(quote, 1, 30) FROM exchanges WHERE session_id = sessions.id ORDER BY said_at LIMIT 1),
        ''
    ) AS title,
    started_at, ended_at, cwd, parent, agent, attended
FROM sessions
WHERE started_at IS NOT NULL AND NOT hidden;

CREATE VIEW v_turns AS                  -- One row per message that somebody typed or pasted, or piece of prose
SELECT s.session,
    row_number() OVER (PARTITION BY s.session ORDER BY m.sent_at, m.position, m.id) AS seq,
    m.role, m.sent_at, datetime(m.sent_at, 'localtime') AS local_time, m.text, m.key AS message, s.project, s.source,
    m.origin, s.agent
FROM messages m JOIN sessions s ON s.id = m.session_id
WHERE m.is_turn AND NOT s.hidden;

CREATE VIEW v_insights AS               -- One row per occurrence of an insight, at any confidence, unless dismissed
SELECT s.session, i.kind, i.quote, i.confidence, i.status, i.key AS id, m.key AS message, i.said_at AS sent_at,
    datetime(i.said_at, 'localtime') AS local_time, i.subject, i.rationale, i.qualifiers, i.due, i.origin, s.project,
    i.basis
FROM insights i LEFT JOIN messages m ON m.id = i.message_id LEFT JOIN sessions s ON s.id = m.session_id
WHERE i.status != 'dismissed';

CREATE VIEW v_recurring AS              -- One row per trouble, need, intent or topic with two or more occasions
SELECT title, kind, iif(status = 'unknown', 'open', status) AS status, session_count, first_seen, last_seen, key AS id,
    signal, confidence, comebacks, occasions, basis
FROM matters
WHERE occasions > 1 AND status != 'dismissed';

CREATE VIEW v_troubles AS               -- One row per trouble, unless dismissed
SELECT title, status, basis, occasions, first_seen, last_seen, key AS id, comebacks
FROM matters
WHERE kind = 'pain' AND status != 'dismissed';

CREATE VIEW v_rules AS                  -- One row per rule, unless dismissed
SELECT line, scope, state, basis, (SELECT sum(counts) FROM sayings WHERE rule = key) AS times_said, first_said,
    last_said, key AS id
FROM rules
WHERE state != 'dismissed';

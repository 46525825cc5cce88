-- The ledger. All that is known of a trouble, rule, piece of work, decision or routine is a list of entries, and how
-- it stands is one fold over them (convkb/ledger/fold.py). In an entry, NULL means that it is silent on that point.

CREATE TABLE entries (                  -- OWN: what reviews and the person said of items. Two stores merge by union
    item TEXT NOT NULL,
    basis TEXT NOT NULL,                -- reviewed, confirmed (by the person), or a guess that either of them acted on
    message_key TEXT NOT NULL,          -- the exchange that it rests on; empty for none
    insight_key TEXT NOT NULL,          -- the quoted span that it rests on; empty for none
    act TEXT NOT NULL,                  -- the review or mark that made it. A `dismiss` verdict on that withdraws it
    made_at TEXT NOT NULL,
    dated TEXT,                         -- its place among the exchanges, if it is not that of its own
    cites INTEGER,                      -- 1 if the exchange belongs to the item, 0 if the person took it out
    quote TEXT,
    kind TEXT,                          -- a kind of insight, topic or work
    wording TEXT,
    state TEXT,                         -- open, unknown (no ending was said), doing, done, superseded or dropped
    verdict TEXT,                       -- accept, dismiss, or reopen to take a dismissal back
    joins TEXT,                         -- another item that is the same thing
    fixed_by TEXT,                      -- the message that ended a trouble that time
    details TEXT NOT NULL,              -- JSON: any of the columns of `items` from `scope` on
    PRIMARY KEY (item, act, basis, message_key, insight_key)
);
CREATE INDEX entries_by_message ON entries (message_key);
CREATE INDEX entries_by_insight ON entries (insight_key) WHERE insight_key != '';
CREATE INDEX entries_by_act ON entries (act);
CREATE INDEX entries_by_time ON entries (made_at);
CREATE INDEX entries_by_link ON entries (joins) WHERE joins IS NOT NULL;
CREATE INDEX entries_by_wording ON entries (wording) WHERE wording IS NOT NULL;

CREATE TABLE mined_entries (            -- DERIVED: guesses, and what notes and promotions say. Columns as in `entries`
    item TEXT NOT NULL,
    basis TEXT NOT NULL,
    message_key TEXT NOT NULL,
    insight_key TEXT NOT NULL,
    act TEXT NOT NULL,                  -- the stage of mining that made it
    made_at TEXT NOT NULL,
    dated TEXT,
    cites INTEGER,
    quote TEXT,
    kind TEXT,
    wording TEXT,
    state TEXT,
    verdict TEXT,
    joins TEXT,
    fixed_by TEXT,
    details TEXT NOT NULL
);
CREATE INDEX mined_entries_by_item ON mined_entries (item);
CREATE INDEX mined_entries_by_message ON mined_entries (message_key);
CREATE INDEX mined_entries_by_link ON mined_entries (joins) WHERE joins IS NOT NULL;

CREATE TABLE unjudged (                 -- DERIVED: the queue of what has changed since the items were last folded
    key TEXT PRIMARY KEY                -- of a message, of a note's insight, or of an item
) WITHOUT ROWID;

CREATE TABLE items (                    -- DERIVED: the fold as of today
    key TEXT PRIMARY KEY,
    sort TEXT NOT NULL,                 -- trouble, routine, rule, work, decision, or remark for any other insight
    kind TEXT NOT NULL,
    wording TEXT NOT NULL,
    state TEXT NOT NULL,                -- that of an entry, dismissed, or doubted for a rule that awaits the person
    basis TEXT NOT NULL,
    doubts TEXT NOT NULL,               -- the columns with a reviewer's text that the person's words do not carry
    first_seen TEXT NOT NULL,
    last_seen TEXT NOT NULL,
    changed_at TEXT NOT NULL,           -- when it came to be in this state
    changed_by TEXT,                    -- the message that put it there
    challenged_by TEXT,                 -- a message that seems to take back a rule which the person accepted
    reviewed_at TEXT,                   -- since when reviewers have known of it
    occasions INTEGER NOT NULL,
    session_count INTEGER NOT NULL,
    comebacks INTEGER NOT NULL,         -- times that it returned after a fix
    scope TEXT NOT NULL,                -- a rule's: user or workspace
    reason TEXT NOT NULL,               -- why it is a rule: asked, standing or repeated
    signal TEXT NOT NULL,               -- first_query_intent if it opens with the same request each time, else theme
    confidence REAL NOT NULL,
    about TEXT NOT NULL,                -- earlier words that a guess refers to
    qualifiers TEXT NOT NULL,
    due TEXT,                           -- a local date
    project TEXT NOT NULL,              -- in the person's own terms
    next_step TEXT NOT NULL,
    part_of TEXT NOT NULL,              -- the piece of work that it belongs to
    is_minor INTEGER NOT NULL,          -- 1 if it is private, or too small for a weekly report
    is_apart INTEGER NOT NULL           -- 1 if the person split it off, so that no guess joins it to another
) WITHOUT ROWID;
CREATE INDEX items_by_sort ON items (sort, last_seen);
CREATE INDEX items_by_change ON items (changed_at);
CREATE INDEX items_by_ending ON items (changed_by) WHERE changed_by IS NOT NULL;

CREATE TABLE evidence (                 -- DERIVED: the exchanges of each item, and its notes that cite no message
    item TEXT NOT NULL,
    key TEXT NOT NULL,                  -- the message's, or else the insight's
    message_id INTEGER,
    insight_key TEXT,
    basis TEXT NOT NULL,
    said_at TEXT NOT NULL,
    quote TEXT,                         -- NULL for the exchange's own
    fixed_by TEXT,
    PRIMARY KEY (item, key)
) WITHOUT ROWID;
CREATE INDEX evidence_by_key ON evidence (key);
CREATE INDEX evidence_by_message ON evidence (message_id);
CREATE INDEX evidence_by_insight ON evidence (insight_key) WHERE insight_key IS NOT NULL;
CREATE INDEX evidence_by_time ON evidence (said_at);

CREATE TABLE aliases (                  -- DERIVED: every key that an item goes by, its own included
    key TEXT PRIMARY KEY,
    item TEXT NOT NULL
) WITHOUT ROWID;
CREATE INDEX aliases_by_item ON aliases (item);

CREATE TABLE exchanges (                -- DERIVED: a turn of the person, with the replies that follow it
    id INTEGER PRIMARY KEY REFERENCES messages ON DELETE CASCADE,
    session_id INTEGER NOT NULL REFERENCES sessions ON DELETE CASCADE,
    episode TEXT,                       -- its key
    previous INTEGER,                   -- the exchange before it
    said_at TEXT NOT NULL,
    ended_at TEXT NOT NULL,
    replies INTEGER NOT NULL,
    answer INTEGER,                     -- the message that is its last real reply
    quote TEXT NOT NULL,
    faults TEXT NOT NULL,               -- if it seems troubled: the reply's sentences on what was wrong, a line each
    hurt REAL NOT NULL,                 -- the guessed chance that it belongs to a trouble
    pain REAL NOT NULL,                 -- the confidence of a complaint in the person's words
    instructs REAL NOT NULL,            -- the guessed chance that it lays down a rule
    signs TEXT NOT NULL,                -- see kinds.Sign
    fixed_by INTEGER,                   -- the exchange in which the person says that it works now
    words TEXT,                         -- JSON, if it seems troubled: how much each word says
    place INTEGER,                      -- its row in trouble_index, once it has been compared with others
    vector TEXT,                        -- JSON: its words, weighed by their rarity at that time
    strand INTEGER,                     -- the same for exchanges that seem to be one trouble
    reviewed_at TEXT,                   -- by the latest review that covers it and was not dropped
    insights_reviewed INTEGER NOT NULL DEFAULT 0,   -- 1 if a review judged its decisions, todos, lessons and ideas
    awaits INTEGER NOT NULL DEFAULT 1   -- 1 if no review has seen all of it
);
CREATE INDEX exchanges_in_order ON exchanges (session_id, said_at);
CREATE INDEX exchanges_by_time ON exchanges (said_at, awaits);
CREATE INDEX exchanges_by_episode ON exchanges (episode);
CREATE INDEX exchanges_by_place ON exchanges (place, said_at) WHERE words IS NOT NULL;
CREATE INDEX exchanges_by_strand ON exchanges (strand) WHERE strand IS NOT NULL;

CREATE TABLE insights (                 -- DERIVED: a quoted span with a kind: mined, noted, or quoted by a review
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    key TEXT NOT NULL UNIQUE,           -- from the message's key and the kind, or the note's key
    message_id INTEGER REFERENCES messages ON DELETE CASCADE,   -- NULL for a note that cites no message
    said_at TEXT NOT NULL,
    kind TEXT NOT NULL,
    confidence REAL NOT NULL,           -- 0.6 and above is knowledge
    quote TEXT NOT NULL,                -- word for word
    subject TEXT NOT NULL,              -- earlier words that the quote refers to
    rationale TEXT NOT NULL,
    qualifiers TEXT NOT NULL,           -- of: one-off project standing pasted group unrecorded reversal finished answered
    due TEXT,                           -- a todo's local date
    origin TEXT NOT NULL,               -- rules, review, assistant, model or person
    words TEXT NOT NULL                 -- its content words
);
CREATE INDEX insights_by_message ON insights (message_id);
CREATE INDEX insights_by_time ON insights (said_at);

CREATE TRIGGER exchange_unindexed AFTER UPDATE OF place ON exchanges WHEN new.place IS NULL BEGIN
    DELETE FROM trouble_index WHERE rowid = old.place;
END;
CREATE TRIGGER exchange_deleted BEFORE DELETE ON exchanges BEGIN
    DELETE FROM trouble_index WHERE rowid = old.place;
    INSERT OR IGNORE INTO unjudged SELECT key FROM messages WHERE id = old.id
    UNION SELECT key FROM evidence WHERE message_id = old.id;
    INSERT OR IGNORE INTO state VALUES ('edited', '1');
END;
CREATE TRIGGER insights_deleted AFTER DELETE ON insights BEGIN INSERT OR IGNORE INTO state VALUES ('edited', '1'); END;
CREATE TRIGGER entries_deleted AFTER DELETE ON entries BEGIN INSERT OR IGNORE INTO state VALUES ('edited', '1'); END;
CREATE TRIGGER mined_entries_deleted AFTER DELETE ON mined_entries BEGIN INSERT OR IGNORE INTO state VALUES ('edited', '1'); END;
CREATE TRIGGER items_deleted AFTER DELETE ON items BEGIN INSERT OR IGNORE INTO state VALUES ('edited', '1'); END;
CREATE TRIGGER evidence_deleted AFTER DELETE ON evidence BEGIN INSERT OR IGNORE INTO state VALUES ('edited', '1'); END;
CREATE TRIGGER aliases_deleted AFTER DELETE ON aliases BEGIN INSERT OR IGNORE INTO state VALUES ('edited', '1'); END;
CREATE TRIGGER entry_arrived AFTER INSERT ON entries BEGIN
    INSERT INTO unmasked VALUES (0) ON CONFLICT DO NOTHING;
    INSERT INTO unjudged VALUES (new.item), (new.message_key), (new.insight_key) ON CONFLICT DO NOTHING;
END;

-- An insight has no state of its own. It belongs to the item that quotes it, or else to the trouble or rule that its
-- exchange is in, and takes its state from there. A guess that a review left in no item falls below knowledge.
CREATE VIEW read_insights AS
SELECT i.id, i.key, i.message_id, i.said_at,
    iif(e.item IS NOT NULL AND t.sort != 'rule' AND t.kind != 'work', t.kind, i.kind) AS kind,
    CASE WHEN e.item IS NOT NULL AND t.basis = 'confirmed' THEN max(i.confidence, 0.95)
        WHEN e.basis = 'reviewed' AND i.origin = 'rules' THEN max(i.confidence, 0.9)
        WHEN t.key IS NULL AND x.reviewed_at IS NOT NULL AND (i.kind IN ('pain', 'blocked', 'preference')
            OR (x.insights_reviewed AND i.kind IN ('decision', 'todo', 'lesson', 'idea'))) THEN min(i.confidence, 0.5)
        ELSE i.confidence END AS confidence,
    CASE WHEN t.state IN ('done', 'superseded', 'dismissed') THEN t.state
        WHEN t.state = 'dropped' THEN 'superseded' ELSE 'open' END AS status,
    coalesce(e.quote, i.quote) AS quote,
    CASE WHEN e.item IS NOT NULL AND t.basis != 'guess' AND t.wording != e.quote AND t.sort != 'rule' THEN t.wording
        WHEN e.basis = 'reviewed' THEN '' ELSE i.subject END AS subject,
    i.rationale, i.qualifiers, iif(e.item IS NULL, i.due, t.due) AS due,
    iif(e.basis = 'reviewed' AND i.origin = 'rules', 'review', i.origin) AS origin,
    i.words, coalesce(t.basis, 'guess') AS basis, t.key AS item, t.sort, x.episode
FROM insights i
LEFT JOIN exchanges x ON x.id = i.message_id
LEFT JOIN evidence e ON (e.item, e.key) = (SELECT item, key FROM evidence WHERE insight_key = i.key LIMIT 1)
LEFT JOIN items t ON t.key = coalesce(e.item, (
    SELECT holder.key FROM evidence JOIN items holder ON holder.key = item WHERE message_id = i.message_id
    AND holder.sort = CASE WHEN i.kind IN ('pain', 'blocked') THEN 'trouble'
        WHEN i.kind IN ('decision', 'preference', 'remember') THEN 'rule' WHEN i.kind = 'todo' AND x.reviewed_at NOT NULL
        AND holder.kind = 'work' THEN 'work' END
    ORDER BY holder.state = 'dismissed', holder.state IN ('done', 'superseded'), holder.key LIMIT 1));

CREATE VIEW v_insights AS               -- One row per occurrence of an insight, at any confidence, unless dismissed
SELECT s.session, i.kind, i.quote, i.confidence, i.status, i.key AS id, m.key AS message, i.said_at AS sent_at,
    datetime(i.said_at, 'localtime') AS local_time, i.subject, i.rationale, i.qualifiers, i.due, i.origin, s.project,
    i.basis
FROM read_insights i LEFT JOIN messages m ON m.id = i.message_id LEFT JOIN sessions s ON s.id = m.session_id
WHERE i.status != 'dismissed';

CREATE VIEW v_recurring AS              -- One row per trouble, need, intent or topic with two or more occasions
SELECT wording AS title, iif(sort = 'trouble', 'pain', kind) AS kind, iif(state = 'done', 'resolved', 'open') AS status,
    session_count, first_seen, last_seen, key AS id, signal, confidence, comebacks, occasions, basis
FROM items
WHERE sort IN ('trouble', 'routine') AND occasions > 1 AND state != 'dismissed';

CREATE VIEW v_troubles AS               -- One row per trouble, unless dismissed
SELECT wording AS title, iif(state = 'done', 'resolved', state) AS status, basis, occasions, first_seen, last_seen,
    key AS id, comebacks
FROM items
WHERE sort = 'trouble' AND state != 'dismissed';

CREATE VIEW v_rules AS                  -- One row per rule, unless dismissed
SELECT wording AS line, scope,
    CASE state WHEN 'open' THEN 'in force' WHEN 'superseded' THEN 'withdrawn' ELSE state END AS state, basis,
    (SELECT count(*) FROM evidence WHERE item = items.key) AS times_said, first_seen AS first_said,
    (SELECT max(said_at) FROM evidence WHERE item = items.key) AS last_said, key AS id
FROM items
WHERE sort = 'rule' AND state != 'dismissed';

CREATE VIEW v_work AS                   -- One row per piece of work or todo, unless dismissed
SELECT wording AS line, iif(state = 'open', 'next', state) AS state, basis, project, next_step, due, first_seen,
    last_seen, changed_at, key AS id
FROM items
WHERE sort = 'work' AND state != 'dismissed';

-- The rest mends what earlier readers stored wrongly, in transcripts that are gone. Those on disk are read again.

-- WorkBuddy's conversations were filed as CodeBuddy's when convkb ran inside WorkBuddy.
UPDATE cursors SET source = 'workbuddy'
WHERE source = 'codebuddy' AND (replace(path, '\', '/') GLOB '*/.workbuddy/projects/*'
    OR replace(path, '\', '/') GLOB '*/.workbuddy-ai/projects/*');

UPDATE sessions SET source = 'workbuddy'
WHERE source = 'codebuddy' AND (session IN (SELECT session FROM cursors WHERE source = 'workbuddy')
    OR session NOT IN (SELECT session FROM cursors WHERE session IS NOT NULL) AND (
        replace(cwd, '\', '/') GLOB '*/WorkBuddy/20[0-9][0-9]*' OR replace(cwd, '\', '/') GLOB '*/WorkBuddy/automation-*'
    ));

-- Two kinds of throwaway folder were taken for projects.
INSERT OR REPLACE INTO unmined SELECT id, '' FROM sessions
WHERE project GLOB '20[0-9][0-9]-[0-9][0-9]-[0-9][0-9]-task-[0-9]*' OR project GLOB 'automation-claw-20[0-9][0-9]*';

UPDATE sessions SET project = NULL
WHERE project GLOB '20[0-9][0-9]-[0-9][0-9]-[0-9][0-9]-task-[0-9]*' OR project GLOB 'automation-claw-20[0-9][0-9]*';

-- Prompts that programs sent counted as typed. With `unwrapped` at 0, a message is given to its reader again.
UPDATE messages SET unwrapped = 0
WHERE role = 'user' AND (coalesce(received, text) GLOB '<scheduled-task name=*'
    OR coalesce(received, text) GLOB 'Automation: *Automation ID: *'
    OR coalesce(received, text) GLOB '<message_quote*'
    OR coalesce(received, text) GLOB '*<active_memory_plugin>*')
OR session_id IN (
    SELECT session_id FROM messages WHERE role = 'user' AND (
        coalesce(received, text) GLOB 'Write a dream diary entry from these memory fragments*'
        OR coalesce(received, text) GLOB 'Context: This summary will be shown in a list to help users and Claude*'
    )
);

INSERT OR REPLACE INTO unmined SELECT DISTINCT session_id, '' FROM messages WHERE NOT unwrapped;

-- Telling the person's words from everything else that an app files under their role.

-- `text` and `origin` are what is left after sifting; these columns keep what the reader gave.
ALTER TABLE messages ADD COLUMN read_as TEXT NOT NULL DEFAULT 'typed';
ALTER TABLE messages ADD COLUMN received TEXT;      -- NULL when sifting cut nothing
ALTER TABLE messages ADD COLUMN sender TEXT;        -- a chat channel's id for whoever sent it
ALTER TABLE messages ADD COLUMN sender_name TEXT;
ALTER TABLE messages ADD COLUMN unwrapped INTEGER NOT NULL DEFAULT 0;   -- 0 if read by format 1, which knew fewer wrappers
ALTER TABLE messages ADD COLUMN is_turn INTEGER GENERATED ALWAYS AS (origin NOT IN ('scheduled', 'machine', 'notice'));
ALTER TABLE messages ADD COLUMN is_own INTEGER GENERATED ALWAYS AS (role = 'user' AND origin IN ('typed', 'rewound', 'group'));
UPDATE messages SET read_as = origin WHERE origin != 'typed';
CREATE INDEX messages_by_sender ON messages (sender, sender_name, session_id) WHERE sender IS NOT NULL;

ALTER TABLE sessions ADD COLUMN agent TEXT;         -- OpenClaw's name for the agent
ALTER TABLE sessions ADD COLUMN attended INTEGER NOT NULL DEFAULT 0;    -- 1 if the person said anything in it
UPDATE sessions SET attended = 1
WHERE id IN (SELECT h.session_id FROM holdings h JOIN messages m ON m.id = h.message_id WHERE m.is_own);

CREATE TABLE noticed (                  -- DERIVED: text and senders that may not be the person's; `mark` overrules each
    key TEXT PRIMARY KEY,
    kind TEXT NOT NULL,                 -- opening, ending, clockwork or sender
    edge TEXT NOT NULL,                 -- a wrapper's outermost piece, the whole text, or the sender's name
    boundary TEXT NOT NULL,             -- the piece next to the person's words, or a sender's ids, a line each
    turns INTEGER NOT NULL,             -- how many had it when it was noticed
    holds INTEGER NOT NULL              -- 0 for the sender who is taken for the owner
) WITHOUT ROWID;

DELETE FROM state WHERE name = 'mining';            -- so that everything is sifted and mined again

DROP VIEW v_sessions;
CREATE VIEW v_sessions AS               -- One row per top-level session. `attended` is 0 for a run that nobody typed in
SELECT session, source, project,
    coalesce(
        (SELECT text FROM notes WHERE notes.session = sessions.session AND kind = 'title'
         ORDER BY created_at DESC, rowid DESC LIMIT 1),
        title,
        (SELECT substr(replace(text, char(10), ' '), 1, 30) FROM messages WHERE session_id = sessions.id AND is_own
         ORDER BY sent_at, position LIMIT 1),
        ''
    ) AS title,
    started_at, ended_at, cwd, parent, agent, attended
FROM sessions
WHERE started_at IS NOT NULL AND NOT hidden;

DROP VIEW v_turns;
CREATE VIEW v_turns AS                  -- One row per message that somebody typed or pasted, or piece of prose
SELECT s.session,
    row_number() OVER (PARTITION BY s.session ORDER BY m.sent_at, m.position, m.id) AS seq,
    m.role, m.sent_at, datetime(m.sent_at, 'localtime') AS local_time, m.text, m.key AS message, s.project, s.source,
    m.origin, s.agent
FROM messages m JOIN sessions s ON s.id = m.session_id
WHERE m.is_turn AND NOT s.hidden;

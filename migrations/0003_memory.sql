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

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

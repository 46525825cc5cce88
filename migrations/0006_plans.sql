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

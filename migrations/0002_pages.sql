CREATE TABLE pages (                    -- OWN, but of this machine only: every file that convkb wrote, for `forget`
    path TEXT PRIMARY KEY,              -- relative to convkb's folder when it lies inside
    whole INTEGER NOT NULL,             -- 1 if all of the file is convkb's, 0 if only its marked block
    recipe TEXT NOT NULL                -- how to make it again, such as "diary 2026-07-31 2026-07-31"; may be empty
) WITHOUT ROWID;

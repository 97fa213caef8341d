-- Who may upload to the site, and what they uploaded. Made at the first invitation; older releases pass over both.
CREATE TABLE IF NOT EXISTS members (
    name       TEXT PRIMARY KEY,
    token_hash TEXT UNIQUE       -- SHA-256 of the token; null once it is revoked
);

CREATE TABLE IF NOT EXISTS uploads (
    id        INTEGER PRIMARY KEY,
    event     INTEGER NOT NULL REFERENCES events,
    member    TEXT NOT NULL REFERENCES members,
    file_name TEXT NOT NULL,
    received  REAL NOT NULL,     -- Unix time
    state     TEXT NOT NULL CHECK (state IN ('waiting', 'passed', 'entered', 'failed')),
    checks    TEXT NOT NULL,     -- JSON, as `check --json` has them
    entrant   TEXT,              -- the name that it plays under, once it has entered
    content   BLOB               -- kept for each member's latest uploads only
);

-- The event's own copy of its submissions. The table is made when the first is stored, and older releases pass over it.
CREATE TABLE IF NOT EXISTS files (
    event   INTEGER NOT NULL REFERENCES events,
    digest  TEXT NOT NULL,  -- SHA-256 of the content
    content BLOB NOT NULL,  -- a file, or a submission's listing: JSON that gives the digest for each of its paths
    PRIMARY KEY (event, digest)
);

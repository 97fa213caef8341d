-- Sums over each agent's moves, kept as its games are stored. Older releases pass over the table.
CREATE TABLE IF NOT EXISTS efforts (
    event        INTEGER NOT NULL,
    entrant      INTEGER NOT NULL,
    games        INTEGER NOT NULL,  -- that the sums cover
    longest      REAL NOT NULL,     -- the seconds of its slowest move
    depths       REAL NOT NULL,
    depth_moves  INTEGER NOT NULL,  -- how many moves gave a depth
    nodes        REAL NOT NULL,
    node_seconds REAL NOT NULL,     -- of the moves that gave their nodes
    PRIMARY KEY (event, entrant),
    FOREIGN KEY (event, entrant) REFERENCES entrants
);

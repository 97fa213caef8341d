CREATE TABLE events (
    id            INTEGER PRIMARY KEY,
    game          TEXT NOT NULL,   -- 'reversi', or the name of the event's rules
    key           TEXT NOT NULL,   -- names the event's folder of logs
    created       TEXT NOT NULL,   -- ISO 8601, UTC
    version       TEXT NOT NULL,   -- of Outflank
    settings      TEXT NOT NULL,   -- JSON
    openings      TEXT NOT NULL,   -- JSON: [start position or null, transcript], in playing order
    decided_after INTEGER          -- the pairs that a sequential test needed for its verdict
);

CREATE TABLE entrants (
    event     INTEGER NOT NULL REFERENCES events,
    number    INTEGER NOT NULL,
    name      TEXT NOT NULL,
    spec      TEXT NOT NULL,       -- JSON: kind, target, options, and its own clock and folder
    file_hash TEXT,                -- SHA-256 of the agent's file
    status    TEXT NOT NULL CHECK (status IN ('active', 'withdrawn', 'left_out')),
    note      TEXT NOT NULL,       -- why it is not active
    idle_cpu  REAL NOT NULL,       -- CPU seconds seen while it was not its turn
    idle_time REAL NOT NULL,       -- seconds watched for that
    PRIMARY KEY (event, number),
    UNIQUE (event, name)
);

CREATE TABLE pairings (
    event         INTEGER NOT NULL REFERENCES events,
    round         INTEGER NOT NULL,
    first         INTEGER NOT NULL,  -- Black in the odd-numbered games
    second        INTEGER,           -- null for a bye, and in a game for one player
    first_game    INTEGER NOT NULL,
    games         INTEGER NOT NULL,
    first_opening INTEGER NOT NULL,
    FOREIGN KEY (event, first) REFERENCES entrants,
    FOREIGN KEY (event, second) REFERENCES entrants
);

-- Games count from 1. Games 2n - 1 and 2n are a colour-swapped pair from one opening.
CREATE TABLE games (
    event         INTEGER NOT NULL REFERENCES events,
    number        INTEGER NOT NULL,
    black         INTEGER NOT NULL,
    white         INTEGER NOT NULL,  -- the same as black in a game for one player
    result        INTEGER NOT NULL CHECK (result IN (-1, 0, 1)),  -- 1 if Black won
    margin        INTEGER,           -- Black's; null unless played out
    termination   TEXT NOT NULL,
    shape         INTEGER NOT NULL,  -- a hash that is equal for games that are the same up to symmetry
    black_moves   INTEGER NOT NULL,  -- chosen by the agent, so without the opening
    white_moves   INTEGER NOT NULL,
    black_seconds REAL NOT NULL,
    white_seconds REAL NOT NULL,
    ended         REAL NOT NULL,     -- Unix time
    start         TEXT,              -- null for the usual position
    moves         TEXT NOT NULL,     -- with the opening: 'f5d6' in Reversi, Base64 in 2048, and '3 1' in other games
    times         BLOB NOT NULL,     -- little-endian float32 seconds for each chosen move; but see move_details.py
    thinking      BLOB,              -- msgpack: [ply, [score, depth, nodes, line]] for moves that had any
    PRIMARY KEY (event, number),
    FOREIGN KEY (event, black) REFERENCES entrants,
    FOREIGN KEY (event, white) REFERENCES entrants
);

CREATE TABLE forfeits (
    event       INTEGER NOT NULL,
    game        INTEGER NOT NULL,
    reason      TEXT NOT NULL,
    position    TEXT NOT NULL,
    reply       TEXT NOT NULL,
    legal_moves TEXT NOT NULL,
    traceback   TEXT NOT NULL,
    PRIMARY KEY (event, game),
    FOREIGN KEY (event, game) REFERENCES games
);

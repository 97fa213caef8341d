-- Schema 2. A column that has a value for each seat holds a JSON array, in the order of the seats.

CREATE TABLE events (
    id            INTEGER PRIMARY KEY AUTOINCREMENT,  -- a deleted event's is never used again
    key           TEXT NOT NULL,     -- names the event's folder of logs
    created       TEXT NOT NULL,     -- ISO 8601, UTC
    version       TEXT NOT NULL,     -- of Outflank
    rules         TEXT NOT NULL,     -- as given to --rules, with a file's absolute path
    source        BLOB,              -- that file's content
    seats         INTEGER NOT NULL,  -- how many players a game has
    is_hidden     INTEGER NOT NULL,  -- whether they get views, and not positions
    has_own_scores INTEGER NOT NULL, -- whether the game gives a score for each, and not the first one's lead
    settings      TEXT NOT NULL,     -- JSON
    openings      TEXT NOT NULL,     -- JSON: [start position or null, transcript], in playing order
    decided_after INTEGER            -- the pairs that a sequential test needed for its verdict
);

CREATE TABLE entrants (
    event     INTEGER NOT NULL REFERENCES events,
    number    INTEGER NOT NULL,
    name      TEXT NOT NULL,
    spec      TEXT NOT NULL,  -- JSON: kind, target, options, and its own clock and folder
    file_hash TEXT,           -- SHA-256 of the agent's file
    status    TEXT NOT NULL CHECK (status IN ('active', 'withdrawn', 'left_out')),
    note      TEXT NOT NULL,  -- why it was left out, or what readers should know of it
    idle_cpu  REAL NOT NULL,  -- CPU seconds seen while it was not its turn
    idle_time REAL NOT NULL,  -- seconds watched for that
    successor INTEGER,        -- the entrant that replaced it
    PRIMARY KEY (event, number),
    UNIQUE (event, name)
);

CREATE TABLE pairings (
    event         INTEGER NOT NULL REFERENCES events,
    round         INTEGER NOT NULL,
    lineup        TEXT NOT NULL,     -- JSON: an entrant for each seat, which they go round; only one in a bye
    first_game    INTEGER NOT NULL,
    games         INTEGER NOT NULL,
    first_opening INTEGER NOT NULL
);

-- Games count from 1. They come in groups, with one opening, in which each player has each seat once.
CREATE TABLE games (
    event         INTEGER NOT NULL REFERENCES events,
    number        INTEGER NOT NULL,
    players       TEXT NOT NULL,     -- each seat's entrant
    places        TEXT NOT NULL,     -- each seat's place, from 1; seats that tie share the better one
    scores        TEXT,              -- each seat's; null if a game against opponents was not played out
    chosen_moves  TEXT NOT NULL,     -- how many moves each seat's agent chose, so without the opening
    seconds       TEXT NOT NULL,     -- that each seat's moves took
    termination   TEXT NOT NULL,
    shape         INTEGER NOT NULL,  -- a hash that is equal for games that are the same up to symmetry
    figures       TEXT,              -- JSON: the game's own by name, such as 2048's largest_tile
    ended         REAL NOT NULL,     -- Unix time
    referee_moves INTEGER NOT NULL,  -- how many moves were draws of chance, or removals of dead stones
    start         TEXT,              -- null for the usual position
    moves         TEXT NOT NULL,     -- with the opening: 'f5d6' in Reversi, Base64 in 2048, and '3 1' in other games
    times         BLOB NOT NULL,     -- little-endian float32 seconds for each chosen move; games.py packs a long game's
    thinking      BLOB,              -- msgpack: [ply, [score, depth, nodes, line]] for moves that had any
    explanations  BLOB,              -- msgpack: [ply, [reasoning, tokens, illegal answers]] for moves that had any
    PRIMARY KEY (event, number)
);

-- The moves so far of the games that must not be begun again, since their moves are paid for or were delayed.
CREATE TABLE unfinished_moves (
    event  INTEGER NOT NULL REFERENCES events,
    game   INTEGER NOT NULL,
    number INTEGER NOT NULL,  -- among the moves that the agents chose, from 0
    move   BLOB NOT NULL,     -- msgpack: [move, seconds, thinking, explanation]
    PRIMARY KEY (event, game, number)
);

-- Why the seat that came last gave a game up.
CREATE TABLE forfeits (
    event       INTEGER NOT NULL,
    game        INTEGER NOT NULL,
    reason      TEXT NOT NULL,
    position    TEXT NOT NULL,
    reply       TEXT NOT NULL,
    legal_moves TEXT NOT NULL,
    traceback   TEXT NOT NULL,
    exchanges   TEXT NOT NULL,  -- what the agent was last sent, and what it answered
    PRIMARY KEY (event, game),
    FOREIGN KEY (event, game) REFERENCES games
);

-- Sums over each agent's moves, kept as its games are stored.
CREATE TABLE efforts (
    event        INTEGER NOT NULL,
    entrant      INTEGER NOT NULL,
    games        INTEGER NOT NULL,  -- that the sums cover
    longest      REAL NOT NULL,     -- the seconds of its slowest move
    depths       REAL NOT NULL,
    depth_moves  INTEGER NOT NULL,  -- how many moves gave a depth
    nodes        REAL NOT NULL,
    node_seconds REAL NOT NULL,     -- of the moves that gave their nodes
    tokens       INTEGER NOT NULL,
    illegal_answers INTEGER NOT NULL,
    PRIMARY KEY (event, entrant),
    FOREIGN KEY (event, entrant) REFERENCES entrants
);

-- Failures that cost no game.
CREATE TABLE incidents (
    event   INTEGER NOT NULL,
    entrant INTEGER NOT NULL,
    kind    TEXT NOT NULL,  -- 'in_a_batch', 'between_games', 'end_hook_hung' or 'end_hook_raised'
    game    INTEGER,        -- the game that was called off, if there was one
    reason  TEXT NOT NULL,
    FOREIGN KEY (event, entrant) REFERENCES entrants
);

-- The event's own copy of its submissions.
CREATE TABLE files (
    event   INTEGER NOT NULL REFERENCES events,
    digest  TEXT NOT NULL,  -- SHA-256 of the content
    content BLOB NOT NULL,  -- a file, or a submission's listing: JSON that gives the digest for each of its paths
    PRIMARY KEY (event, digest)
);

-- Who may upload to the site.
CREATE TABLE members (
    name       TEXT PRIMARY KEY,
    token_hash TEXT UNIQUE  -- SHA-256 of the token; null once it is revoked
);

CREATE TABLE uploads (
    id        INTEGER PRIMARY KEY AUTOINCREMENT,
    event     INTEGER NOT NULL REFERENCES events,
    member    TEXT NOT NULL REFERENCES members,
    file_name TEXT NOT NULL,
    received  REAL NOT NULL,  -- Unix time
    state     TEXT NOT NULL CHECK (state IN ('waiting', 'passed', 'entered', 'failed')),
    checks    TEXT NOT NULL,  -- JSON, as `check --json` has them
    entrant   TEXT,           -- the name that it plays under, once it has entered
    content   BLOB            -- kept for each member's latest uploads only
);

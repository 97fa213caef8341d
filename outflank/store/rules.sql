-- Made when the first event of another game than Reversi is stored. Older releases pass over such events.
CREATE TABLE IF NOT EXISTS rules (
    event   INTEGER PRIMARY KEY REFERENCES events,
    spec    TEXT NOT NULL,     -- as given to --rules, with a file's absolute path
    source  BLOB,              -- that file's content
    players INTEGER NOT NULL   -- 1 or 2
);

CREATE TABLE IF NOT EXISTS chance_moves (
    event INTEGER NOT NULL,
    game  INTEGER NOT NULL,
    count INTEGER NOT NULL,    -- of the game's moves that the referee drew; a game without any has no row
    PRIMARY KEY (event, game),
    FOREIGN KEY (event, game) REFERENCES games
);

CREATE TABLE IF NOT EXISTS largest_tiles (
    event INTEGER NOT NULL,
    game  INTEGER NOT NULL,
    tile  INTEGER NOT NULL,    -- on the last board of a game of 2048
    PRIMARY KEY (event, game),
    FOREIGN KEY (event, game) REFERENCES games
);

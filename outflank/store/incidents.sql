-- Failures that cost no game. The table is made when the first one is stored, and older releases pass over it.
CREATE TABLE IF NOT EXISTS incidents (
    event   INTEGER NOT NULL,
    entrant INTEGER NOT NULL,
    kind    TEXT NOT NULL,  -- 'in_a_batch', 'between_games', 'end_hook_hung' or 'end_hook_raised'
    game    INTEGER,        -- the game that was called off, if there was one
    reason  TEXT NOT NULL,
    FOREIGN KEY (event, entrant) REFERENCES entrants
);

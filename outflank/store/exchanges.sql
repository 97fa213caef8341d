-- What an agent was last sent, and what it answered, before a forfeit. Older releases pass over the table.
CREATE TABLE IF NOT EXISTS exchanges (
    event INTEGER NOT NULL,
    game  INTEGER NOT NULL,
    lines TEXT NOT NULL,
    PRIMARY KEY (event, game),
    FOREIGN KEY (event, game) REFERENCES games
);

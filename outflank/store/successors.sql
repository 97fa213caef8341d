-- Which entrant replaced which. The table is made when the first is stored, and older releases pass over it.
CREATE TABLE IF NOT EXISTS successors (
    event     INTEGER NOT NULL,
    entrant   INTEGER NOT NULL,
    successor INTEGER NOT NULL,
    PRIMARY KEY (event, entrant),
    FOREIGN KEY (event, entrant) REFERENCES entrants,
    FOREIGN KEY (event, successor) REFERENCES entrants
);

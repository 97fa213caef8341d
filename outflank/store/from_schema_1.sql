-- Fills the tables of schema 2 from those of schema 1, whose names have been given the prefix "old_".
-- `by_seat(seats, a, b)` is a JSON array of the first `seats` values. SQLite's own would round fractions.

-- Schema 1 made these only when they were first needed.
CREATE TABLE IF NOT EXISTS old_rules (event INTEGER PRIMARY KEY, spec, source, players);
CREATE TABLE IF NOT EXISTS old_successors (event, entrant, successor);
CREATE TABLE IF NOT EXISTS old_chance_moves (event, game, count);
CREATE TABLE IF NOT EXISTS old_largest_tiles (event, game, tile);
CREATE TABLE IF NOT EXISTS old_exchanges (event, game, lines);
CREATE TABLE IF NOT EXISTS old_efforts (event, entrant, games, longest, depths, depth_moves, nodes, node_seconds);
CREATE TABLE IF NOT EXISTS old_incidents (event, entrant, kind, game, reason);
CREATE TABLE IF NOT EXISTS old_files (event, digest, content);
CREATE TABLE IF NOT EXISTS old_members (name, token_hash);
CREATE TABLE IF NOT EXISTS old_uploads (id, event, member, file_name, received, state, checks, entrant, content);

INSERT INTO events
SELECT id, key, created, version, COALESCE(spec, game), source, COALESCE(players, 2), 0, 0, settings, openings,
    decided_after
FROM old_events LEFT JOIN old_rules ON event = id;

-- The first release named an entrant's successor only in its note.
INSERT INTO entrants
SELECT event, number, name, spec, file_hash, status, note, idle_cpu, idle_time, COALESCE(
    (SELECT successor FROM old_successors WHERE event = own.event AND entrant = own.number),
    (SELECT number FROM old_entrants WHERE event = own.event AND name = substr(own.note, length('replaced by ') + 1)
        AND own.note LIKE 'replaced by %')
) FROM old_entrants AS own;
UPDATE entrants SET note = '' WHERE successor IS NOT NULL;

INSERT INTO games
SELECT old.event, number,
    by_seat(seats, black, white),
    by_seat(seats, 1 + (result < 0), 1 + (result > 0)),
    CASE WHEN margin IS NOT NULL THEN by_seat(seats, margin, -margin) END,
    by_seat(seats, black_moves, white_moves),
    by_seat(seats, black_seconds, white_seconds),
    termination, shape,
    (SELECT json_object('largest_tile', tile) FROM old_largest_tiles WHERE event = old.event AND game = number),
    ended,
    COALESCE((SELECT count FROM old_chance_moves WHERE event = old.event AND game = number), 0),
    start, moves, times, thinking, NULL
FROM old_games AS old CROSS JOIN events ON id = old.event ORDER BY old.rowid;

INSERT INTO forfeits
SELECT event, game, reason, position, reply, legal_moves, traceback, COALESCE(lines, '')
FROM old_forfeits LEFT JOIN old_exchanges USING (event, game);

INSERT INTO pairings
SELECT event, round, by_seat(1 + (second IS NOT NULL), first, second), first_game, games, first_opening
FROM old_pairings ORDER BY rowid;

INSERT INTO efforts SELECT *, 0, 0 FROM old_efforts;
INSERT INTO incidents SELECT * FROM old_incidents ORDER BY rowid;
INSERT INTO files SELECT * FROM old_files;
INSERT INTO members SELECT * FROM old_members;
INSERT INTO uploads SELECT * FROM old_uploads;

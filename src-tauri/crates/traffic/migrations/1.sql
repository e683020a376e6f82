-- Times and durations are in microseconds. AUTOINCREMENT keeps ids rising after a clear, so followers miss nothing.
CREATE TABLE connections (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    started INTEGER NOT NULL,
    origin TEXT NOT NULL,
    client TEXT,
    server TEXT NOT NULL,
    -- The writer that has it open; NULL once it has ended.
    recorder TEXT
) STRICT;
CREATE INDEX open_connections ON connections (recorder) WHERE recorder IS NOT NULL;

CREATE TABLE exchanges (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    connection_id INTEGER NOT NULL,
    time INTEGER NOT NULL,
    direction TEXT NOT NULL,
    method TEXT,
    -- The tool, prompt or resource; for a row that is no message, the start of its text.
    subject TEXT,
    status TEXT NOT NULL,
    duration INTEGER,
    size INTEGER NOT NULL,
    pinned INTEGER NOT NULL DEFAULT 0
) STRICT;
CREATE INDEX exchanges_by_connection ON exchanges (connection_id);

CREATE TABLE frames (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    exchange_id INTEGER NOT NULL,
    time INTEGER NOT NULL,
    direction TEXT NOT NULL,
    kind TEXT NOT NULL,
    -- The frame's own method, or that of the request that it answers.
    method TEXT,
    head TEXT,
    -- The strings that were written with \u escapes, decoded for searching.
    decoded TEXT,
    raw BLOB NOT NULL
) STRICT;
CREATE INDEX frames_by_exchange ON frames (exchange_id);

CREATE TABLE settings (size_limit INTEGER NOT NULL) STRICT;
INSERT INTO settings VALUES (1073741824);

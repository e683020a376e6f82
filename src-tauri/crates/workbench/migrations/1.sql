-- The user's own things. Nothing here is ever pruned. Times are in microseconds, and structured values are JSON.
CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL) STRICT;

CREATE TABLE changes (
    id INTEGER PRIMARY KEY,
    time INTEGER NOT NULL,
    summary TEXT NOT NULL,
    -- Masked.
    diffs TEXT NOT NULL,
    -- Sealed if it can hold a model key.
    record TEXT NOT NULL,
    undoes INTEGER,
    -- Set from just before the files are written until just after.
    pending INTEGER NOT NULL
) STRICT;

-- Commands from projects' files that the user has seen and accepted.
CREATE TABLE accepted_commands (fingerprint TEXT PRIMARY KEY) STRICT;

CREATE TABLE profiles (
    name TEXT PRIMARY KEY,
    -- Secret extras are sealed.
    profile TEXT NOT NULL,
    -- Where the key is, and its SHA-256 for recognising it in a client's file.
    key_reference TEXT,
    key_fingerprint TEXT
) STRICT;

CREATE TABLE saved_calls (name TEXT PRIMARY KEY, call TEXT NOT NULL) STRICT;

CREATE TABLE seen_tools (
    server TEXT NOT NULL,
    tool TEXT NOT NULL,
    definition TEXT NOT NULL,
    -- The definition before the latest change, until the doctor has reported it.
    previous TEXT,
    PRIMARY KEY (server, tool)
) STRICT;

-- Set on what a relay said itself, in the name of one side, and on an exchange that holds such a frame.
ALTER TABLE frames ADD COLUMN by_mcplumb INTEGER NOT NULL DEFAULT 0;
ALTER TABLE exchanges ADD COLUMN by_mcplumb INTEGER NOT NULL DEFAULT 0;

-- A run of frames, the exchanges that they belong to, and a Bloom filter of their text. An empty filter rules nothing out.
CREATE TABLE search_blocks (
    last_frame INTEGER PRIMARY KEY,
    first_frame INTEGER NOT NULL,
    first_exchange INTEGER NOT NULL,
    last_exchange INTEGER NOT NULL,
    bits BLOB NOT NULL
) STRICT;

UPDATE exchanges AS refused SET status = 'negotiation'
WHERE method = 'server/discover' AND status IN ('protocol-error', 'failed', 'cancelled', 'unanswered')
    AND EXISTS (
        SELECT 1 FROM exchanges WHERE connection_id = refused.connection_id AND id > refused.id
            AND method = 'initialize' AND status = 'ok'
    );

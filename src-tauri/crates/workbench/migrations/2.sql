-- Servers that were typed into the playground.
CREATE TABLE typed_in_servers (
    fingerprint TEXT PRIMARY KEY,
    -- Sealed.
    server TEXT NOT NULL
) STRICT;

-- Version 1 kept secrets in the clear. SQL cannot seal them, so this row asks the workbench to.
INSERT INTO settings SELECT 'has-unsealed-secrets', 'true'
WHERE EXISTS (SELECT 1 FROM changes) OR EXISTS (SELECT 1 FROM saved_calls)
    OR EXISTS (SELECT 1 FROM settings WHERE name LIKE 'direct/%');

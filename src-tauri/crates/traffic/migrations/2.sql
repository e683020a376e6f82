-- Which server it was, as JSON, and the short key that stands for that. Both are NULL where only its name is known.
ALTER TABLE connections ADD COLUMN identity TEXT;
ALTER TABLE connections ADD COLUMN server_key TEXT;

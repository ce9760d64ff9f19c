-- The readers' data in format 1. Every later release must open it: never change this file.
PRAGMA user_version = 1;
BEGIN TRANSACTION;
CREATE TABLE token (
                id TEXT PRIMARY KEY,
                digest TEXT NOT NULL UNIQUE,  -- SHA-256 of the secret, which is not stored
                reader_id TEXT NOT NULL,
                reader_name TEXT NOT NULL,
                label TEXT NOT NULL,
                created TEXT NOT NULL,
                expires TEXT NOT NULL
            );
INSERT INTO "token" VALUES('0123456789ab','0000000000000000000000000000000000000000000000000000000000000000','staff','staff','Feed','2027-01-01T00:00:00Z','2027-06-30T00:00:00Z');
COMMIT;

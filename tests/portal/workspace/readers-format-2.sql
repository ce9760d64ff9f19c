-- The readers' data in format 2. Every later release must open it: never change this file.
PRAGMA user_version = 2;
BEGIN TRANSACTION;
CREATE TABLE item (
    id TEXT PRIMARY KEY,
    kind TEXT NOT NULL,  -- list, search or screening
    name TEXT NOT NULL,
    description TEXT NOT NULL,
    created TEXT NOT NULL,
    updated TEXT NOT NULL,
    edit_key TEXT NOT NULL UNIQUE,
    view_key TEXT NOT NULL UNIQUE,
    filter_key TEXT NOT NULL UNIQUE,
    owner TEXT NOT NULL DEFAULT ''  -- the member who created it
);
INSERT INTO "item" VALUES('111111111111','list','Trace elements','','2027-01-01T00:00:00Z','2027-01-01T00:00:00Z','11111111111111111111111111111111','44444444444444444444444444444444','77777777777777777777777777777777','reader staff');
INSERT INTO "item" VALUES('222222222222','search','Zinc','','2027-01-01T00:00:00Z','2027-01-01T00:00:00Z','22222222222222222222222222222222','55555555555555555555555555555555','88888888888888888888888888888888','reader staff');
INSERT INTO "item" VALUES('333333333333','screening','Zinc for colds','','2027-01-01T00:00:00Z','2027-01-01T00:00:00Z','33333333333333333333333333333333','66666666666666666666666666666666','99999999999999999999999999999999','reader staff');
CREATE TABLE list_entry (
    id INTEGER PRIMARY KEY,
    item TEXT NOT NULL REFERENCES item ON DELETE CASCADE,
    paper TEXT NOT NULL,
    note TEXT NOT NULL,
    added TEXT NOT NULL,
    was_retracted INTEGER NOT NULL,  -- when it was added
    UNIQUE (item, paper)
);
INSERT INTO "list_entry" VALUES(1,'111111111111','3b264793471e2eb2b7189e6ca528a6b3 de0f3144 1','Dose?','2027-01-01T00:00:00Z',0);
CREATE TABLE mailed_paper (
    reader_id TEXT NOT NULL,
    topic TEXT NOT NULL,  -- "new" or "retraction"
    paper TEXT NOT NULL,
    PRIMARY KEY (reader_id, topic, paper)
) WITHOUT ROWID;
INSERT INTO "mailed_paper" VALUES('staff','new','3b264793471e2eb2b7189e6ca528a6b3 de0f3144 1');
CREATE TABLE member (
    member TEXT NOT NULL,
    item TEXT NOT NULL REFERENCES item ON DELETE CASCADE,
    PRIMARY KEY (member, item)
) WITHOUT ROWID;
INSERT INTO "member" VALUES('reader staff','111111111111');
INSERT INTO "member" VALUES('reader staff','222222222222');
INSERT INTO "member" VALUES('reader staff','333333333333');
CREATE TABLE saved_search (
    item TEXT PRIMARY KEY REFERENCES item ON DELETE CASCADE,
    query_string TEXT NOT NULL,
    previous_watermark TEXT NOT NULL,  -- what the last visit that had new papers began with
    watermark TEXT NOT NULL            -- of the last visit
);
INSERT INTO "saved_search" VALUES('222222222222','q=zinc','2027-01-01T00:00:00Z-0000000001','2027-01-01T00:00:00Z-0000000001');
CREATE TABLE screening_decision (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    item TEXT NOT NULL REFERENCES item ON DELETE CASCADE,
    paper TEXT NOT NULL,
    paper_id TEXT NOT NULL,  -- derived: what `paper` resolves to in the queue's publication, or ''
    verdict TEXT NOT NULL,  -- include, exclude or maybe
    reason TEXT NOT NULL,
    note TEXT NOT NULL,
    screener_id TEXT NOT NULL,
    screener_name TEXT NOT NULL,
    decided TEXT NOT NULL,
    origin TEXT NOT NULL,  -- queue, finder, lookup or file
    identity TEXT NOT NULL,  -- how the screener's name is known: signed in, typed or imported
    is_resolution INTEGER NOT NULL,  -- it settles a conflict between screeners
    undone TEXT NOT NULL DEFAULT ''
);
INSERT INTO "screening_decision" VALUES(1,'333333333333','3b264793471e2eb2b7189e6ca528a6b3 de0f3144 1','1','include','','','reader staff','staff','2027-01-01T00:00:00Z','queue','signed in',0,'');
CREATE TABLE screening_project (
    item TEXT PRIMARY KEY REFERENCES item ON DELETE CASCADE,
    protocol TEXT NOT NULL,  -- JSON: the search's parameters, the criteria, the exclusion reasons
    ranking_started REAL NOT NULL DEFAULT 0  -- Unix time at which a process began to retrain, or 0
);
INSERT INTO "screening_project" VALUES('333333333333','{}',0.0);
CREATE TABLE screening_queue (
    item TEXT PRIMARY KEY REFERENCES item ON DELETE CASCADE,
    data BLOB NOT NULL  -- the packed candidates, in the order of the latest ranking
);
INSERT INTO "screening_queue" VALUES('333333333333',X'');
CREATE TABLE subscriber (
    reader_id TEXT PRIMARY KEY,
    method TEXT NOT NULL,
    email TEXT NOT NULL,
    collection_url TEXT NOT NULL,
    unsubscribe_key TEXT NOT NULL UNIQUE,
    last_seen TEXT NOT NULL
);
INSERT INTO "subscriber" VALUES('staff','header','staff@example.org','https://example.org/papers/','aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa','2027-01-01T00:00:00Z');
CREATE TABLE subscription (
    reader_id TEXT NOT NULL REFERENCES subscriber ON DELETE CASCADE,
    item TEXT NOT NULL REFERENCES item ON DELETE CASCADE,
    watermark TEXT NOT NULL,  -- of the last mail
    PRIMARY KEY (reader_id, item)
);
INSERT INTO "subscription" VALUES('staff','222222222222','2027-01-01T00:00:00Z-0000000001');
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
CREATE TABLE write_count (
    client TEXT NOT NULL,  -- an HMAC of the address or the reader id
    action TEXT NOT NULL,
    total INTEGER NOT NULL,
    expires INTEGER NOT NULL,  -- Unix time
    PRIMARY KEY (client, action)
) WITHOUT ROWID;
CREATE INDEX member_item ON member (item);
CREATE INDEX screening_decision_item ON screening_decision (item);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('screening_decision',1);
COMMIT;

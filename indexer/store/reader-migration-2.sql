-- From format 1 to format 2 of readers.sqlite. Once released, this file never changes.
-- A column `paper` holds a reference of portal.workspace.paper_references. Times are ISO 8601.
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

-- The signed-in readers and the browsers that have an item in their workspace.
CREATE TABLE member (
    member TEXT NOT NULL,
    item TEXT NOT NULL REFERENCES item ON DELETE CASCADE,
    PRIMARY KEY (member, item)
) WITHOUT ROWID;
CREATE INDEX member_item ON member (item);

CREATE TABLE write_count (
    client TEXT NOT NULL,  -- an HMAC of the address or the reader id
    action TEXT NOT NULL,
    total INTEGER NOT NULL,
    expires INTEGER NOT NULL,  -- Unix time
    PRIMARY KEY (client, action)
) WITHOUT ROWID;

CREATE TABLE list_entry (
    id INTEGER PRIMARY KEY,
    item TEXT NOT NULL REFERENCES item ON DELETE CASCADE,
    paper TEXT NOT NULL,
    note TEXT NOT NULL,
    added TEXT NOT NULL,
    was_retracted INTEGER NOT NULL,  -- when it was added
    UNIQUE (item, paper)
);

-- A watermark is a position in the order in which papers arrived; see portal.workspace.arrivals.
CREATE TABLE saved_search (
    item TEXT PRIMARY KEY REFERENCES item ON DELETE CASCADE,
    query_string TEXT NOT NULL,
    previous_watermark TEXT NOT NULL,  -- what the last visit that had new papers began with
    watermark TEXT NOT NULL            -- of the last visit
);

CREATE TABLE subscriber (
    reader_id TEXT PRIMARY KEY,
    method TEXT NOT NULL,
    email TEXT NOT NULL,
    collection_url TEXT NOT NULL,
    unsubscribe_key TEXT NOT NULL UNIQUE,
    last_seen TEXT NOT NULL
);
CREATE TABLE subscription (
    reader_id TEXT NOT NULL REFERENCES subscriber ON DELETE CASCADE,
    item TEXT NOT NULL REFERENCES item ON DELETE CASCADE,
    watermark TEXT NOT NULL,  -- of the last mail
    PRIMARY KEY (reader_id, item)
);
CREATE TABLE mailed_paper (
    reader_id TEXT NOT NULL,
    topic TEXT NOT NULL,  -- "new" or "retraction"
    paper TEXT NOT NULL,
    PRIMARY KEY (reader_id, topic, paper)
) WITHOUT ROWID;

CREATE TABLE screening_project (
    item TEXT PRIMARY KEY REFERENCES item ON DELETE CASCADE,
    protocol TEXT NOT NULL,  -- JSON: the search's parameters, the criteria, the exclusion reasons
    ranking_started REAL NOT NULL DEFAULT 0  -- Unix time at which a process began to retrain, or 0
);
-- Apart from screening_project, so that a change of the protocol does not rewrite the large value.
CREATE TABLE screening_queue (
    item TEXT PRIMARY KEY REFERENCES item ON DELETE CASCADE,
    data BLOB NOT NULL  -- the packed candidates, in the order of the latest ranking
);
-- A log: a change is a new row, and an undo sets `undone`.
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
CREATE INDEX screening_decision_item ON screening_decision (item);

-- From format 1 to format 2. This file never changes; migrations.py fills the new tables.
ALTER TABLE sighting ADD COLUMN file INTEGER;
ALTER TABLE sighting ADD COLUMN outcome TEXT;
CREATE INDEX sighting_import ON sighting (import);

CREATE TABLE paper_id (number INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, record INTEGER NOT NULL);
CREATE INDEX paper_id_record ON paper_id (record);
INSERT INTO paper_id SELECT NULL, paper, min(id) FROM record GROUP BY paper ORDER BY min(id);
INSERT OR IGNORE INTO paper_id
    SELECT NULL, substr(key, 7), min(record) FROM identifier WHERE key GLOB 'paper:*' GROUP BY key ORDER BY 3;
DELETE FROM identifier WHERE key GLOB 'paper:*';
ALTER TABLE record DROP COLUMN first_paper;
CREATE INDEX record_origin ON record (paper, origin);

CREATE TABLE file (id INTEGER PRIMARY KEY, path TEXT NOT NULL UNIQUE);

CREATE TABLE block (key INTEGER NOT NULL, record INTEGER NOT NULL, PRIMARY KEY (key, record)) WITHOUT ROWID;

CREATE TABLE link (
    first INTEGER NOT NULL,
    second INTEGER NOT NULL,
    kind TEXT NOT NULL,
    score REAL NOT NULL,
    PRIMARY KEY (first, second)
) WITHOUT ROWID;
CREATE INDEX link_second ON link (second);

CREATE TABLE override (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    kind TEXT NOT NULL,
    paper TEXT NOT NULL,
    current_paper TEXT,
    fields TEXT NOT NULL,
    made TEXT NOT NULL,
    undone TEXT,
    last_import INTEGER NOT NULL
);
CREATE INDEX override_current_paper ON override (current_paper);

CREATE TABLE override_record (
    digest BLOB NOT NULL,
    override INTEGER NOT NULL,
    part INTEGER NOT NULL,
    PRIMARY KEY (digest, override)
) WITHOUT ROWID;

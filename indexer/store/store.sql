-- Format 2. A change to this file needs a new format number and a step in migrations.py.
CREATE TABLE setting (name TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;

CREATE TABLE paper (
    id TEXT PRIMARY KEY,
    added TEXT NOT NULL,
    removed INTEGER NOT NULL DEFAULT 0,  -- by the librarian
    live INTEGER NOT NULL DEFAULT 1      -- not removed, and some source still has it
) WITHOUT ROWID;

-- Papers whose rows in Solr may differ from the store.
CREATE TABLE pending (paper TEXT PRIMARY KEY) WITHOUT ROWID;

-- Every version of every source's record. A paper is the merge of its records.
CREATE TABLE record (
    id INTEGER PRIMARY KEY,
    paper TEXT NOT NULL,
    origin TEXT NOT NULL,  -- records of one paper with one origin are versions of each other
    digest BLOB NOT NULL UNIQUE,
    data BLOB NOT NULL
);
CREATE INDEX record_paper ON record (paper);
CREATE INDEX record_origin ON record (paper, origin);

CREATE TABLE identifier (
    key TEXT NOT NULL,  -- doi:..., pmid:..., id:..., title:...
    record INTEGER NOT NULL,
    PRIMARY KEY (key, record)
) WITHOUT ROWID;

CREATE TABLE import (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    source TEXT NOT NULL,
    started TEXT NOT NULL,
    report TEXT NOT NULL
);

-- Each occurrence of a record, or of its deletion, in an import. The latest occurrence applies.
CREATE TABLE sighting (
    id INTEGER PRIMARY KEY,
    record INTEGER NOT NULL,
    import INTEGER NOT NULL,
    deleted INTEGER NOT NULL,
    file INTEGER,  -- NULL in a harvest, and in an import of format 1
    outcome TEXT   -- added, updated, merged or unchanged; NULL for a deletion, and in an import of format 1
);
CREATE INDEX sighting_record ON sighting (record);
CREATE INDEX sighting_import ON sighting (import);

-- Every id that a paper has or had. An id stays with its record; a paper has the earliest id of its records.
CREATE TABLE paper_id (number INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, record INTEGER NOT NULL);
CREATE INDEX paper_id_record ON paper_id (record);

CREATE TABLE file (id INTEGER PRIMARY KEY, path TEXT NOT NULL UNIQUE);

-- Records that share a blocking key are compared.
CREATE TABLE block (key INTEGER NOT NULL, record INTEGER NOT NULL, PRIMARY KEY (key, record)) WITHOUT ROWID;

-- The result of each comparison that found two records to be, or possibly to be, one paper.
CREATE TABLE link (
    first INTEGER NOT NULL,  -- the lower record id
    second INTEGER NOT NULL,
    kind TEXT NOT NULL,  -- identifier, metadata or doubtful; migrated for a merge that format 1 made
    score REAL NOT NULL,
    PRIMARY KEY (first, second)
) WITHOUT ROWID;
CREATE INDEX link_second ON link (second);

-- A librarian's correction. It names records by digest, so it outlasts the undoing of their imports.
CREATE TABLE override (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    kind TEXT NOT NULL,    -- edit, split, merge, distinct, remove or erase
    paper TEXT NOT NULL,   -- the paper's id at the time
    current_paper TEXT,    -- the paper that has or had that id now, if any
    fields TEXT NOT NULL,  -- of an edit: JSON, the new value of each field
    made TEXT NOT NULL,
    undone TEXT,
    last_import INTEGER NOT NULL  -- the latest import at the time
);
CREATE INDEX override_current_paper ON override (current_paper);

CREATE TABLE override_record (
    digest BLOB NOT NULL,
    override INTEGER NOT NULL,
    part INTEGER NOT NULL,  -- records with one part number are one paper, and different parts are not
    PRIMARY KEY (digest, override)
) WITHOUT ROWID;

CREATE TABLE parse (digest BLOB NOT NULL UNIQUE, version TEXT NOT NULL, data BLOB NOT NULL);

CREATE TABLE vocabulary (name TEXT NOT NULL UNIQUE, concepts INTEGER NOT NULL, digest TEXT NOT NULL, data BLOB NOT NULL);

-- The librarian's decisions on terms, which define the collection's local vocabulary.
CREATE TABLE decision (
    key TEXT NOT NULL,
    action TEXT NOT NULL,
    term TEXT NOT NULL,
    concept TEXT NOT NULL,
    concept_name TEXT NOT NULL,
    PRIMARY KEY (key, action, concept)
) WITHOUT ROWID;

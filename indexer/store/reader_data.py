"""The data that a collection's readers create. It has its own SQLite file, so imports never block it."""

import sqlite3
from importlib.resources import files
from pathlib import Path
from typing import Self

from indexer.store.database import IN_JSON_ARRAY, encode_json_array
from indexer.store.versioned_database import VersionedDatabase

READER_DATA_FILE_NAME = "readers.sqlite"
# The tables whose rows belong to an item and are restored with it. A subscription is not: it may have ended.
ITEM_TABLES = (
    "member",
    "list_entry",
    "saved_search",
    "screening_project",
    "screening_queue",
    "screening_decision",
)


class ReaderDatabase(VersionedDatabase):
    """The readers' tokens, lists, saved searches, alerts and screening projects. It is in every backup."""

    MIGRATIONS = (
        (
            """CREATE TABLE token (
                id TEXT PRIMARY KEY,
                digest TEXT NOT NULL UNIQUE,  -- SHA-256 of the secret, which is not stored
                reader_id TEXT NOT NULL,
                reader_name TEXT NOT NULL,
                label TEXT NOT NULL,
                created TEXT NOT NULL,
                expires TEXT NOT NULL
            )""",
        ),
        tuple(files(__package__).joinpath("reader-migration-2.sql").read_text("utf-8").split(";\n")),
    )

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self.execute("PRAGMA foreign_keys = ON")
        self.execute("PRAGMA secure_delete = ON")  # a deleted note must not remain in a free page

    @classmethod
    def open(cls, collection_directory: Path) -> Self:
        """Return the reader data of the collection in `collection_directory`, creating the file if needed."""
        return cls.open_path(collection_directory / READER_DATA_FILE_NAME)

    def add_missing_items(self, source: ReaderDatabase) -> None:
        """Copy from `source` the items, and the papers of lists, that this database lacks. Delete nothing."""
        with self.transaction():
            id_query = "SELECT id FROM item"
            missing_ids = set(source.fetch_column(id_query)) - set(self.fetch_column(id_query))
            id_array = encode_json_array(missing_ids)
            self._insert_rows(
                "item", source.execute(f"SELECT * FROM item WHERE id {IN_JSON_ARRAY}", id_array)
            )
            for table in ITEM_TABLES:
                columns = source.fetch_column(
                    "SELECT name FROM pragma_table_info(?) WHERE name != 'id'", table
                )
                # `id` is assigned again, in the same order, as it may be in use here.
                query = (
                    f"SELECT {', '.join(columns)} FROM {table} NOT INDEXED WHERE ? OR item {IN_JSON_ARRAY}"
                )
                includes_existing_items = table == "list_entry"
                self._insert_rows(table, source.execute(query, includes_existing_items, id_array))

    def _insert_rows(self, table: str, rows: sqlite3.Cursor) -> None:
        """Insert `rows` into `table` by column name, skipping those that violate a unique constraint."""
        columns = [column[0] for column in rows.description]
        query = (
            f"INSERT OR IGNORE INTO {table} ({', '.join(columns)}) VALUES ({','.join('?' * len(columns))})"
        )
        self.connection.executemany(query, rows)

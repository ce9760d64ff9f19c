"""Migrates a store from an older format to STORE_FORMAT_VERSION."""

import sqlite3
import tempfile
import zlib
from importlib.resources import files
from itertools import pairwise
from pathlib import Path

from facetry.errors import StoreError
from facetry.progress import print_message
from indexer.store.integrity import write_snapshot
from indexer.store.linkage.links import create_feature_loader, index_record, insert_links
from indexer.store.overrides.corrections import list_digests
from indexer.store.overrides.table import insert_override
from indexer.store.papers import load_record
from indexer.store.store import STORE_FORMAT_VERSION, Store

COPY_NAME_PATTERN = "store-format-*.sqlite"  # the copy from before a migration, beside the store


def migrate_store(store: Store) -> None:
    """Copy the file of `store`, then migrate it in one transaction. Concurrent callers wait for the first."""
    try:
        with store.transaction():
            format_version = store.fetch_value("PRAGMA user_version")
            if format_version == STORE_FORMAT_VERSION:
                return
            copy_path = _copy_store(store.path, format_version)
            for target_version in range(format_version + 1, STORE_FORMAT_VERSION + 1):
                script = files(__package__).joinpath(f"migration-{target_version}.sql").read_text("utf-8")
                for statement in script.split(";\n"):  # executescript would commit the transaction
                    store.execute(statement)
                DATA_MIGRATIONS[target_version](store)
            store.execute(f"PRAGMA user_version = {STORE_FORMAT_VERSION}")
    except sqlite3.OperationalError:
        raise  # a locked database or a full disk is not corruption
    except (sqlite3.DatabaseError, ValueError, zlib.error) as error:
        raise StoreError(f"{store.path} cannot be migrated, and is unchanged: {error}.") from None
    if store.path.parent.parent.name == "collections":  # and not a backup's temporary copy
        print_message(
            f"The store of {store.name!r} now has format {STORE_FORMAT_VERSION}. "
            f"Its previous state is in {copy_path}, which you can delete."
        )


def _copy_store(path: Path, format_version: int) -> Path:
    """Write a copy of the store at `path` beside it, atomically, and return the copy's path."""
    copy_path = path.with_name(COPY_NAME_PATTERN.replace("*", str(format_version)))
    with tempfile.TemporaryDirectory(dir=path.parent) as directory, Store(path) as reader:
        write_snapshot(reader, Path(directory, "copy"))
        Path(directory, "copy").replace(copy_path)
    return copy_path


def _fill_format_2_tables(store: Store) -> None:
    """Index and compare all records, and turn removals into overrides. Every paper keeps its records and id.

    Matches that format 1 did not find go to the review list.
    """
    row_ids = store.fetch_column("SELECT id FROM record")
    for row_id in row_ids:
        index_record(store, row_id, load_record(store, row_id))
    for members in store.fetch_column(
        "SELECT group_concat(id) FROM record GROUP BY paper HAVING count(*) > 1"
    ):
        pairs = pairwise(sorted(map(int, members.split(","))))
        store.connection.executemany("INSERT INTO link VALUES (?, ?, 'migrated', 0)", pairs)
    insert_links(store, row_ids, create_feature_loader(store))
    store.execute(
        "UPDATE link SET kind = 'doubtful'"
        " WHERE (SELECT paper FROM record WHERE id = first) != (SELECT paper FROM record WHERE id = second)"
    )
    for paper_id in store.fetch_column("SELECT id FROM paper WHERE removed"):
        insert_override(store, "remove", paper_id, [list_digests(store, paper_id)])


DATA_MIGRATIONS = {2: _fill_format_2_tables}  # by the format that they lead to

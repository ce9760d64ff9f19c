"""How often each query was searched for. Only the query and the day are stored, nothing about the reader."""

import logging
import sqlite3
from datetime import UTC, datetime, timedelta
from pathlib import Path
from threading import Lock
from typing import NamedTuple

from facetry.errors import StoreError
from indexer.store.store import Store
from indexer.store.versioned_database import VersionedDatabase

logger = logging.getLogger("portal.failures")

SEARCH_COUNTS_FILE_NAME = "searches.sqlite"
RETENTION_DAYS = 90
MAX_STORED_QUERY_LENGTH = 200
MAX_QUERIES_PER_DAY = 10_000  # distinct ones; bounds the file when a script sends random queries
WRITE_TIMEOUT_MS = 500  # for the other workers' writes


class _SearchCountDatabase(VersionedDatabase):
    """A collection's search counts. They are in no backup, which would outlast RETENTION_DAYS."""

    MIGRATIONS = (
        (
            # Without a rowid, the order of a day's searches is not stored either.
            """CREATE TABLE search (
                day TEXT, query TEXT, search_count INTEGER NOT NULL, total INTEGER NOT NULL,
                PRIMARY KEY (day, query)
            ) WITHOUT ROWID""",
        ),
    )


_writer_lock = Lock()
_writer_by_path: dict[Path, tuple[int, _SearchCountDatabase]] = {}  # with the inode of the file


class QueryCount(NamedTuple):
    """A query, the number of searches for it, and the number of results of the latest one."""

    query: str
    search_count: int
    total: int


def count_search(store: Store, query: str, total: int) -> None:
    """Count one search of the collection of `store` for `query`, which had `total` results.

    A failure is only logged, so that a full disk or a damaged file does not fail the search.
    """
    text = "".join(filter(str.isprintable, " ".join(query.split())))[:MAX_STORED_QUERY_LENGTH]
    # Capitals are kept where they can matter: in operators and abbreviations.
    text = " ".join(word.lower() if word.istitle() else word for word in text.split())
    try:
        with _writer_lock:
            database = _get_writer(store)
            with database.transaction():
                database.execute("DELETE FROM search WHERE day < ?", _format_day(RETENTION_DAYS))
                row = _format_day(), text, total
                update = "UPDATE search SET search_count = search_count + 1, total = ?3"
                if not database.execute(f"{update} WHERE day = ?1 AND query = ?2", *row).rowcount:
                    database.execute(
                        "INSERT INTO search SELECT ?1, ?2, 1, ?3"
                        " WHERE (SELECT count(*) FROM search WHERE day = ?1) < ?4",
                        *row,
                        MAX_QUERIES_PER_DAY,
                    )
    except (StoreError, sqlite3.Error, OSError) as error:
        logger.warning("A search of %r was not counted in %s: %s", store.name, SEARCH_COUNTS_FILE_NAME, error)


def list_common_queries(store: Store, limit: int, has_results: bool) -> list[QueryCount]:
    """Return the `limit` most frequent queries whose latest search had results, or else had none."""
    with _open_database(store) as database:
        rows = database.execute(
            # SQLite takes `total` from the row that has max(day).
            "SELECT query, sum(search_count) AS searches, total, max(day) FROM search WHERE day >= ?"
            " GROUP BY query HAVING (total > 0) = ? ORDER BY searches DESC, query LIMIT ?",
            _format_day(RETENTION_DAYS),
            has_results,
            limit,
        )
        return [QueryCount(query, search_count, total) for query, search_count, total, _ in rows]


def _get_writer(store: Store) -> _SearchCountDatabase:
    """Return this process's connection to the counts of `store`, reopened if its file was deleted."""
    path = store.path.with_name(SEARCH_COUNTS_FILE_NAME)
    if entry := _writer_by_path.get(path):
        inode, database = entry
        if path.exists() and path.stat().st_ino == inode:
            return database
        del _writer_by_path[path]
        database.close()
    database = _open_database(store)
    for pragma in (f"busy_timeout = {WRITE_TIMEOUT_MS}", "synchronous = OFF", "journal_mode = TRUNCATE"):
        database.execute(f"PRAGMA {pragma}")
    _writer_by_path[path] = path.stat().st_ino, database
    return database


def _open_database(store: Store) -> _SearchCountDatabase:
    return _SearchCountDatabase.open_path(store.path.with_name(SEARCH_COUNTS_FILE_NAME))


def _format_day(days_ago: int = 0) -> str:
    """Return the UTC date of `days_ago` days before today, in ISO 8601."""
    return (datetime.now(UTC).date() - timedelta(days=days_ago)).isoformat()

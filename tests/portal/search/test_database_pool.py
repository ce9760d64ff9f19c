"""The reuse of SQLite connections between requests."""

import sqlite3
from functools import partial

import pytest

from indexer.store.database import Database
from portal.search.database_pool import DatabasePool


def create_database(path, value):
    with Database(path, create=True) as database:
        database.execute("PRAGMA journal_mode = WAL")
        database.execute("CREATE TABLE setting (name TEXT PRIMARY KEY, value TEXT)")
        database.set_setting("value", value)


@pytest.fixture
def path(tmp_path):
    create_database(tmp_path / "test.sqlite", 1)
    return tmp_path / "test.sqlite"


@pytest.fixture
def pool():
    pool = DatabasePool()
    yield pool
    pool.close_idle_connections()


@pytest.fixture
def acquire_connection(pool, path):
    return partial(pool.acquire, path, partial(Database, path))


def test_idle_connection_is_reused_and_sees_later_writes(acquire_connection, path):
    with acquire_connection() as first, acquire_connection() as second:
        assert first is not second
        assert first.get_setting("value", 0) == 1
    with Database(path) as writer:
        writer.set_setting("value", 2)
    with acquire_connection() as database:
        assert database in (first, second)
        assert database.get_setting("value", 0) == 2


def test_deleted_or_recreated_file_is_not_read_through_an_old_connection(acquire_connection, pool, path):
    with acquire_connection() as database:
        assert database.get_setting("value", 0) == 1
    for file_path in list(path.parent.iterdir()):
        file_path.unlink()
    with pytest.raises(sqlite3.OperationalError), acquire_connection():
        pass
    create_database(path, 2)
    with acquire_connection() as database:
        database.set_setting("value", database.get_setting("value", 0) + 1)
    pool.close_idle_connections()
    with Database(path) as database:
        assert database.get_setting("value", 0) == 3


def test_connection_is_closed_after_an_error(acquire_connection):
    with pytest.raises(KeyError), acquire_connection() as database:
        raise KeyError
    with pytest.raises(sqlite3.ProgrammingError, match="closed"):
        database.get_setting("value", 0)

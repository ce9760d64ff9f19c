"""Reuses SQLite connections between requests.

A new connection parses the schema and starts with no prepared statements, and the last one to close removes
the write-ahead log. Without a pool, that is a tenth of the time of a results page.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import Lock, Timer
from typing import cast
from weakref import finalize

from indexer.store.database import Database

FileIdentity = tuple[Path, int, int, int]  # path, inode, size, modification time

MAX_IDLE_SECONDS = 20.0  # an open connection keeps a deleted file on the disk
MMAP_BYTES = 1 << 30


class DatabasePool:
    """Idle connections, each reused only while its file is neither replaced nor rewritten."""

    def __init__(self) -> None:
        self._idle_databases: dict[FileIdentity, list[Database]] = {}
        self._lock = Lock()
        self._has_timer = False
        finalize(self, _close_databases, self._idle_databases)

    @contextmanager
    def acquire[T: Database](self, path: Path, open_database: Callable[[], T]) -> Iterator[T]:
        """Yield an idle connection to `path`, or else the result of `open_database`.

        The connection then returns to the pool, or is closed if the block raises.
        """
        try:
            file_status = path.stat()
        except OSError:
            with open_database() as database:  # raises the caller's own error for a missing file
                yield database
            return
        identity = path, file_status.st_ino, file_status.st_size, file_status.st_mtime_ns
        with self._lock:
            idle_databases = self._idle_databases.get(identity)
            idle_database = cast(T, idle_databases.pop()) if idle_databases else None
        database = idle_database or open_database()
        try:
            if not idle_database:
                database.execute(f"PRAGMA mmap_size = {MMAP_BYTES}")
            yield database
        except BaseException:
            database.close()  # a traceback can hold a cursor, and with it an old snapshot
            raise
        self._release(identity, database)

    def close_idle_connections(self) -> None:
        """Close the connections that are not in use."""
        with self._lock:
            idle_databases = self._idle_databases.copy()
            self._idle_databases.clear()
            self._has_timer = False
        _close_databases(idle_databases)

    def _release(self, identity: FileIdentity, database: Database) -> None:
        """Return `database` to the pool, which closes it within MAX_IDLE_SECONDS unless it is reused."""
        with self._lock:
            self._idle_databases.setdefault(identity, []).append(database)
            if not self._has_timer:
                self._has_timer = True
                timer = Timer(MAX_IDLE_SECONDS, self.close_idle_connections)
                timer.daemon = True
                timer.start()


def _close_databases(databases_by_identity: dict[FileIdentity, list[Database]]) -> None:
    """Close every connection in `databases_by_identity`, which other threads can still change at exit."""
    for databases in list(databases_by_identity.values()):
        for database in databases:
            database.close()

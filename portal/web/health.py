"""The checks behind /healthz: every published collection's files are intact, and its cores answer."""

import logging
import sqlite3
import threading
import time
from dataclasses import dataclass, field
from pathlib import Path

from facetry.errors import NotFoundError, StoreError
from facetry.system_errors import is_caused_by_full_disk
from indexer.store.database import Database
from indexer.store.paths import list_collection_names
from indexer.store.store import Store
from portal.search.collection import Collection, run_on_live_generation
from solr_config.client import SolrClient

logger = logging.getLogger("portal.failures")

MAX_SYNCHRONOUS_SCAN_BYTES = 1 << 24  # a larger file is scanned in the background
MAX_SCAN_TIME_SHARE = 0.005  # bounds the CPU time of the background scans of a file that keeps changing


@dataclass
class _FileScan:
    """The latest run of SQLite's `quick_check` on one file."""

    version: tuple[int, int, int] | None = None  # inode, size and modification time
    error: str = ""
    next_start_time: float = 0  # by `time.monotonic`
    lock: threading.Lock = field(default_factory=threading.Lock)


_scan_by_path: dict[Path, _FileScan] = {}


def list_damaged_collections(home: Path, solr: SolrClient) -> list[str]:
    """Return and log the published collections with unusable files. Raise SolrError if Solr fails."""
    damaged_names = []
    for name in list_collection_names(home):
        try:
            with Store.open(home, name) as store:
                is_served = store.profile.published and store.generation
            if is_served:
                run_on_live_generation(home, solr, name, check_collection_health)
        except (NotFoundError, StoreError, sqlite3.DatabaseError) as error:
            if is_caused_by_full_disk(error, home):
                raise
            if name in list_collection_names(home):  # or else it has just been deleted
                logger.warning("The collection %r cannot be served: %s", name, error)
                damaged_names.append(name)
    return damaged_names


def check_collection_health(collection: Collection) -> None:
    """Raise StoreError if a file of `collection` is corrupt, and SolrError if a core does not answer."""
    for path in (collection.store.path, collection.catalog.path):
        if error := _find_corruption(path):
            raise StoreError(f"{path} is damaged: {error}. Run `facetry verify -c {collection.name}`.")
    collection.generation.check_health()


def _find_corruption(path: Path) -> str:
    """Return what the latest scan found wrong in the database `path`, or "". Rescan it if it has changed."""
    status, scan = path.stat(), _scan_by_path.setdefault(path, _FileScan())
    version = status.st_ino, status.st_size, status.st_mtime_ns
    if version != scan.version:
        if status.st_size <= MAX_SYNCHRONOUS_SCAN_BYTES:
            scan.lock.acquire()
            _scan_file(path, version, scan)
        elif (scan.error or time.monotonic() >= scan.next_start_time) and scan.lock.acquire(blocking=False):
            threading.Thread(target=_scan_file, args=(path, version, scan), daemon=True).start()
    return scan.error


def _scan_file(path: Path, version: tuple[int, int, int], scan: _FileScan) -> None:
    """Check the database `path`, record the result in `scan`, and release the lock of `scan`."""
    start_cpu_seconds = time.thread_time()
    try:
        with Database(path) as database:
            message = database.fetch_value("PRAGMA quick_check(1)")
        scan.version, scan.error = version, "" if message == "ok" else " ".join(message.split())
    except sqlite3.OperationalError:
        pass  # a deleted or locked file is not corrupt, and the next call tries again
    except sqlite3.DatabaseError as error:
        scan.version, scan.error = version, str(error)
    finally:
        cpu_seconds = time.thread_time() - start_cpu_seconds
        scan.next_start_time = time.monotonic() + cpu_seconds / MAX_SCAN_TIME_SHARE
        scan.lock.release()

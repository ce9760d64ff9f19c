"""Messages that name the cause of a failure of the disk or of a database file."""

import errno
import shutil
import sqlite3
from contextlib import suppress
from pathlib import Path

from facetry.errors import SolrError, StoreError
from facetry.limits import MB

MIN_FREE_DISK_MB = 100  # a write that fails for lack of space frees some again
DISK_FULL_CODES = ("SQLITE_FULL", errno.ENOSPC, errno.EDQUOT)
CORRUPTION_CODES = ("SQLITE_CORRUPT", "SQLITE_NOTADB")
DISK_FULL_ADVICE = "Nothing is lost: free some space or move FACETRY_HOME, then try again."
DAMAGE_ADVICE = "`facetry verify` says which, and how to repair it."


def get_free_megabytes(directory: Path) -> float:
    """Return the free space on the disk of `directory`, or infinity if it cannot be determined."""
    with suppress(OSError):
        return shutil.disk_usage(directory).free // MB
    return float("inf")


def is_caused_by_full_disk(error: Exception, home: Path) -> bool:
    """Return True if `error` says that a disk is full, or is a failure of I/O while that of `home` is.

    SQLite reports "disk I/O error" when it cannot create its shared memory file, and Solr a status of 500.
    """
    if _get_error_code(error) in DISK_FULL_CODES:
        return True
    is_io_failure = isinstance(error, sqlite3.OperationalError | SolrError) or (
        isinstance(error, StoreError) and isinstance(error.__context__, sqlite3.OperationalError)
    )
    return is_io_failure and get_free_megabytes(home) < MIN_FREE_DISK_MB


def is_caused_by_damage(error: Exception) -> bool:
    """Return True if `error` is SQLite's for a file that is corrupt, or that lacks its tables."""
    return isinstance(error, sqlite3.DatabaseError) and (
        _get_error_code(error) in CORRUPTION_CODES or str(error).startswith("no such table")
    )


def describe_failure(error: Exception, home: Path) -> str:
    """Return the message of `error`, with its cause if that is a full disk or a damaged file in `home`."""
    if is_caused_by_full_disk(error, home):
        return f"The disk is full ({str(error).rstrip('.')}). {DISK_FULL_ADVICE}"
    if is_caused_by_damage(error):
        return f"A collection's file is damaged: {error}. {DAMAGE_ADVICE}"
    return str(error)


def _get_error_code(error: Exception) -> object:
    """Return the name of SQLite's result code in `error`, or else its errno, or None."""
    return getattr(error, "sqlite_errorname", None) or getattr(error, "errno", None)

"""The file lock that allows one writer at a time for each collection."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from facetry.errors import StoreError
from indexer.store.host_claim import claim_home
from indexer.store.paths import STORE_FILE_NAME, get_collection_directory
from indexer.store.store import CollectionProfile, Store
from indexer.store.vocabularies import list_vocabularies

LOCK_TIMEOUT_SECONDS = 1.0  # longer than a status check holds the lock


@contextmanager
def lock_collection(home: Path, name: str, timeout_seconds: float = LOCK_TIMEOUT_SECONDS) -> Iterator[Path]:
    """Hold the write lock of the collection `name`, and yield the path of its store, which need not exist.

    Raise StoreError if another command still holds the lock after `timeout_seconds`.
    """
    directory = get_collection_directory(home, name)
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    claim_home(home)
    directory.parent.mkdir(mode=0o700, exist_ok=True)
    try:
        lock = FileLock(directory.with_name(f"{name}.lock")).acquire(timeout_seconds)
    except Timeout:
        raise StoreError(f"Another command is changing {name!r}. Try again when it has finished.") from None
    with lock:
        yield directory / STORE_FILE_NAME


@contextmanager
def open_store_for_writing(home: Path, name: str, create: bool = False) -> Iterator[Store]:
    """Yield the store of the collection `name` under its write lock.

    With `create`, a missing collection is created, and deleted again if it is still empty afterwards.
    """
    with lock_collection(home, name) as store_path:
        is_new = create and not store_path.exists()
        if is_new:
            store_path.parent.mkdir(exist_ok=True)
            Store.create(store_path)
        with Store.open(home, name) as store:
            try:
                yield store
            finally:
                if is_new and _is_empty(store):
                    shutil.rmtree(store_path.parent)


def _is_empty(store: Store) -> bool:
    """Return True if `store` has no paper, no ontology and the default profile."""
    return not store.count_papers() and not list_vocabularies(store) and store.profile == CollectionProfile()

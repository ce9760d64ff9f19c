"""A collection opened for one request. Its live generation is read once, so generations never mix."""

import sqlite3
from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack, closing, suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, Self

from facetry.errors import FacetryError, NotFoundError, SignInRequiredError, StoreError
from indexer.catalog.reader import INDEX_FORMAT_VERSION, Catalog, Paper, get_catalog_path
from indexer.store.database import Database
from indexer.store.papers import resolve_identifier
from indexer.store.paths import (
    COLLECTION_NAME_PATTERN,
    STORE_FILE_NAME,
    get_collection_directory,
    list_collection_names,
)
from indexer.store.store import CollectionProfile, Store
from portal.access.policy import OWNER, Permissions, Reader, authorize
from portal.search.database_pool import DatabasePool
from solr_config.client import SolrClient
from solr_config.generation import Generation


@dataclass(frozen=True)
class Collection:
    """The store, and the catalog and Solr collections of one generation. Close it after use."""

    store: Store
    catalog: Catalog
    generation: Generation
    permissions: Permissions  # of the reader for whom it was opened
    _exit_stack: ExitStack = field(default_factory=ExitStack, repr=False, compare=False)

    @classmethod
    def open(
        cls, home: Path, solr: SolrClient, name: str, reader: Reader = OWNER, pool: DatabasePool | None = None
    ) -> Self:
        """Open the live generation of `name` for `reader`, or raise the error of `authorize`.

        Raise NotFoundError if there is no generation in the current format. With `pool`, the
        connections are taken from it, and returned to it on closing.
        """

        def connect[T: Database](path: Path, open_database: Callable[[], T]) -> AbstractContextManager[T]:
            return pool.acquire(path, open_database) if pool else closing(open_database())

        if not COLLECTION_NAME_PATTERN.fullmatch(name):
            raise NotFoundError(f"There is no collection named {name!r}.")
        with ExitStack() as exit_stack:
            store_path = get_collection_directory(home, name) / STORE_FILE_NAME
            store = exit_stack.enter_context(connect(store_path, partial(Store.open, home, name)))
            permissions = authorize(reader, name, store.profile)  # first: the other errors reveal the name
            generation = Generation(solr, name, store.id, store.generation)
            if not (path := get_catalog_path(store, generation.number)).exists():
                raise NotFoundError(f"Nothing is published in {name!r} yet. Run `facetry reindex -c {name}`.")
            catalog = exit_stack.enter_context(connect(path, partial(Catalog, path)))
            if catalog.fingerprint.schema != INDEX_FORMAT_VERSION:
                raise NotFoundError(
                    f"{name!r} was indexed by another release of Facetry. Run `facetry reindex -c {name}`."
                )
            return cls(store, catalog, generation, permissions, exit_stack.pop_all())

    def close(self) -> None:
        """Close the connections of the store and the catalog, or return them to their pool."""
        self._exit_stack.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception_info: Any) -> None:
        self._exit_stack.__exit__(*exception_info)

    @property
    def name(self) -> str:
        return self.generation.collection_name

    @property
    def cache_key(self) -> tuple[str, int, int]:
        """The key for cached results, which changes with every publication."""
        return self.generation.store_id, self.generation.number, self.catalog.revision

    def get_paper(self, identifier: str) -> Paper:
        """Return the paper with the current or former `identifier`, or raise `NotFoundError`."""
        if papers := self.catalog.get_papers(resolve_identifier(self.store, identifier)):
            return papers[0]
        raise NotFoundError(f"No paper in this collection has the id {identifier!r}.")


def run_on_live_generation[T](
    home: Path,
    solr: SolrClient,
    name: str,
    function: Callable[[Collection], T],
    reader: Reader = OWNER,
    pool: DatabasePool | None = None,
) -> T:
    """Return `function(collection)` for the collection `name`. Retry if it fails because of a reindex."""
    with Collection.open(home, solr, name, reader, pool) as collection:
        try:
            return function(collection)
        except FacetryError:
            if collection.store.generation == collection.generation.number:
                raise
    return run_on_live_generation(home, solr, name, function, reader, pool)


def list_readable_collections(
    home: Path, solr: SolrClient, reader: Reader
) -> dict[str, tuple[CollectionProfile, int]]:
    """Return (profile, paper count) by name, for the built and undamaged collections open to `reader`."""
    collections = {}
    for name in list_collection_names(home):
        with (
            suppress(NotFoundError, SignInRequiredError, StoreError, sqlite3.DatabaseError),
            Collection.open(home, solr, name, reader) as collection,
        ):
            collections[name] = collection.store.profile, collection.catalog.paper_count
    return collections

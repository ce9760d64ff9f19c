"""A collection's cache of sentence embeddings, in a SQLite file beside its store."""

from collections.abc import Iterable, Mapping
from typing import Self

from indexer.catalog.vectors import Vectors, pack_vectors, unpack_vector
from indexer.store.database import Database
from indexer.store.store import Store

EMBEDDING_CACHE_FILE_NAME = "embeddings.sqlite"


class EmbeddingCache(Database):
    """Embeddings by the digest of text and model. They can be recomputed, so backups leave them out."""

    @classmethod
    def open_for_store(cls, store: Store) -> Self:
        """Return the cache of `store`, which is created if it is missing."""
        cache = cls(store.path.with_name(EMBEDDING_CACHE_FILE_NAME), create=True)
        cache.execute("CREATE TABLE IF NOT EXISTS embedding (digest BLOB NOT NULL UNIQUE, data BLOB)")
        return cache

    def read(self, digests: Iterable[bytes]) -> dict[bytes, Vectors]:
        """Return the embedding of each of `digests` that is cached."""
        query = "SELECT data FROM embedding WHERE digest = ?"
        return {
            digest: unpack_vector(blob) for digest in digests if (blob := self.fetch_value(query, digest))
        }

    def write(self, vector_by_digest: Mapping[bytes, Vectors]) -> dict[bytes, Vectors]:
        """Save the vectors, and return them at their stored precision, so that every build gets the same."""
        if vector_by_digest:
            with self.transaction():
                rows = pack_vectors(vector_by_digest)
                self.connection.executemany("REPLACE INTO embedding VALUES (?, ?)", rows)
        return self.read(vector_by_digest)

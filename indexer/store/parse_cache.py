"""The store's cache of parse results, so that a rebuild does not parse unchanged text again."""

import hashlib
from collections.abc import Iterable

from facetry.models.record import Record
from indexer.store.store import Store


def compute_text_digest(record: Record) -> bytes:
    """Return the cache key of `record`: a hash of its title and abstract, the only text that is parsed."""
    return hashlib.blake2b(f"{record.title}\0{record.abstract}".encode(), digest_size=16).digest()


def get_cached_parse(store: Store, digest: bytes, parser_version: str) -> bytes | None:
    """Return the packed parse of the text with `digest`, or None if `parser_version` has not parsed it."""
    query = "SELECT data FROM parse WHERE digest = ? AND version = ?"
    return store.fetch_value(query, digest, parser_version)


def save_parses(store: Store, parses: Iterable[tuple[bytes, bytes]], parser_version: str) -> None:
    """Save each (text digest, packed parse) of `parses`, replacing that of another parser version."""
    rows = ((digest, parser_version, blob) for digest, blob in parses)
    with store.transaction():
        store.connection.executemany("REPLACE INTO parse VALUES (?, ?, ?)", rows)

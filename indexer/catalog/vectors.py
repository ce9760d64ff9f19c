"""The catalog's word statistics and term vectors, for passage search. Vectors are stored as float16."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from indexer.catalog.reader import Catalog
from indexer.store.database import IN_JSON_ARRAY, encode_json_array

Vectors = NDArray[np.float32]


class WordStatistics(NamedTuple):
    """How informative a word is. The defaults apply to a word that is too rare to have been counted."""

    weight: float = 1.0  # its boost in a query
    normalized_idf: float = 1.0  # as a share of the highest possible IDF


def get_term_vectors(catalog: Catalog, keys: Iterable[str]) -> dict[str, Vectors]:
    """Return the vector of each object of `keys` that was frequent enough to get one."""
    rows = catalog.execute(f"SELECT key, data FROM vector WHERE key {IN_JSON_ARRAY}", encode_json_array(keys))
    return {key: unpack_vector(blob) for key, blob in rows}


def get_word_statistics(catalog: Catalog, keys: Iterable[str]) -> dict[str, WordStatistics]:
    """Return the statistics of each normalized word of `keys`, with the defaults for an unknown word."""
    defaults = dict.fromkeys(keys, WordStatistics())
    query = f"SELECT key, weight, rarity FROM word WHERE key {IN_JSON_ARRAY}"
    rows = catalog.execute(query, encode_json_array(defaults))
    return defaults | {key: WordStatistics(weight, normalized_idf) for key, weight, normalized_idf in rows}


def save_term_model(
    catalog: Catalog, statistics_by_word: Mapping[str, WordStatistics], vector_by_key: Mapping[str, Vectors]
) -> None:
    """Write the word statistics and the term vectors to `catalog` in one transaction."""
    word_rows = ((word, *statistics) for word, statistics in statistics_by_word.items())
    with catalog.transaction():
        catalog.connection.executemany("REPLACE INTO word VALUES (?, ?, ?)", word_rows)
        catalog.connection.executemany("REPLACE INTO vector VALUES (?, ?)", pack_vectors(vector_by_key))


def pack_vectors[K](vector_by_key: Mapping[K, Vectors]) -> list[tuple[K, bytes]]:
    """Return (key, little-endian float16 bytes) for each vector."""
    return [(key, vector.astype("<f2").tobytes()) for key, vector in vector_by_key.items()]


def unpack_vector(blob: bytes) -> Vectors:
    """Return the vector that `pack_vectors` encoded as `blob`."""
    return np.frombuffer(blob, "<f2").astype(np.float32)

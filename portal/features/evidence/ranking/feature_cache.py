"""Keeps the feature matrix of the latest publication in files beside its catalog.

The first request after a publication builds it, and every process then maps the same files into memory.
Their names start with the catalog's, so they are dropped with their generation.
"""

from pathlib import Path
from threading import Lock
from typing import Any

import msgspec
import numpy as np
from cachetools import LRUCache, cached
from filelock import FileLock
from msgspec import Struct
from scipy import sparse

from indexer.catalog.reader import Catalog
from portal.features.evidence.ranking.features import BIGRAM_COLUMN_COUNT, FeatureMatrix, build_feature_matrix
from portal.search.collection import Collection

FEATURE_FORMAT_VERSION = 1  # increment it when the features or the files change
MAX_MAPPED_MATRICES = 4


class _Manifest(Struct, frozen=True):
    """What the arrays were built from. It is written after them, so it marks a complete matrix."""

    version: int
    revision: int
    paper_ids: list[str]
    vocabulary: list[str]


@cached(LRUCache(MAX_MAPPED_MATRICES), key=lambda collection: collection.cache_key, lock=Lock())
def get_feature_matrix(collection: Collection) -> FeatureMatrix:
    """Return the feature matrix of the current publication of `collection`, building it if necessary."""
    catalog = collection.catalog
    with FileLock(_get_path(catalog, "lock")):
        revision, manifest = catalog.revision, _read_manifest(catalog)
        saved_matrix = _map_matrix(catalog, manifest) if manifest else None
        if manifest and saved_matrix and manifest.revision == revision:
            return saved_matrix
        matrix = build_feature_matrix(catalog, saved_matrix)
        manifest = _Manifest(FEATURE_FORMAT_VERSION, revision, matrix.paper_ids, matrix.vocabulary)
        try:
            _save_matrix(catalog, manifest, matrix)
        except OSError:  # the disk is full: this process keeps the matrix in its own memory
            return matrix
        return _map_matrix(catalog, manifest) or matrix


def _get_path(catalog: Catalog, suffix: str) -> Path:
    return catalog.path.with_name(f"{catalog.path.name}-features.{suffix}")


def _read_manifest(catalog: Catalog) -> _Manifest | None:
    """Return the manifest of `catalog`, or None if it is missing, damaged or of another format."""
    try:
        manifest = msgspec.json.decode(_get_path(catalog, "json").read_bytes(), type=_Manifest)
    except OSError, msgspec.DecodeError:
        return None
    return manifest if manifest.version == FEATURE_FORMAT_VERSION else None


def _save_matrix(catalog: Catalog, manifest: _Manifest, matrix: FeatureMatrix) -> None:
    """Write the arrays of `matrix`, then `manifest`."""
    arrays = {
        "papers": matrix.papers,
        "idf": matrix.idf,
        "norms": matrix.norms,
        "weights": matrix.vectors.data,
    }
    for name, array in (("counts", matrix.counts), ("postings", matrix.postings)):
        arrays |= {f"{name}-{part}": getattr(array, part) for part in ("data", "indices", "indptr")}
    _get_path(catalog, "json").unlink(missing_ok=True)
    for name, array in arrays.items():
        path = _get_path(catalog, f"{name}.npy")
        path.unlink(missing_ok=True)  # other processes have mapped it, so it must not be overwritten in place
        np.save(path, array)
    _get_path(catalog, "json").write_bytes(msgspec.json.encode(manifest))


def _map_matrix(catalog: Catalog, manifest: _Manifest) -> FeatureMatrix | None:
    """Return the matrix of `manifest`, backed by its files; None if one is missing or truncated."""

    def map_array(name: str) -> Any:
        return np.asarray(np.load(_get_path(catalog, f"{name}.npy"), mmap_mode="r"))

    def map_parts(name: str) -> tuple[Any, ...]:
        return tuple(map_array(f"{name}-{part}") for part in ("data", "indices", "indptr"))

    row_count, term_count = len(manifest.paper_ids), len(manifest.vocabulary)
    shape = row_count, BIGRAM_COLUMN_COUNT + term_count
    try:
        counts = sparse.csr_array(map_parts("counts"), shape)
        return FeatureMatrix(
            paper_ids=manifest.paper_ids,
            vocabulary=manifest.vocabulary,
            papers=map_array("papers"),
            counts=counts,
            vectors=sparse.csr_array((map_array("weights"), counts.indices, counts.indptr), shape),
            postings=sparse.csc_array(map_parts("postings"), (row_count, term_count)),
            idf=map_array("idf"),
            norms=map_array("norms"),
        )
    except OSError, ValueError, EOFError:
        return None

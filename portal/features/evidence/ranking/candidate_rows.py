"""Selects the rows of the feature matrix that pass a Solr filter."""

from threading import Lock

import numpy as np
from cachetools import LRUCache, cached

from portal.features.evidence.ranking.feature_cache import get_feature_matrix
from portal.features.evidence.ranking.features import Indexes
from portal.search.collection import Collection
from solr_config.query import NotQuery, Query

MAX_CACHED_FILTERS = 32


@cached(
    LRUCache(MAX_CACHED_FILTERS),
    key=lambda collection, paper_filter: (collection.cache_key, paper_filter),
    lock=Lock(),
)
def select_rows(collection: Collection, paper_filter: Query) -> Indexes:
    """Return the ascending rows of the papers that match `paper_filter`, a query of the document core.

    If most papers match, the ids of the other papers are fetched, which is a smaller response.
    """
    matrix, generation = get_feature_matrix(collection), collection.generation
    row_count, match_count = len(matrix.paper_ids), generation.count_rows("document", paper_filter)
    if match_count > row_count / 2:
        is_selected = np.ones(row_count, bool)
        excluded_ids = generation.count_rows_by_paper("document", NotQuery(paper_filter))
        is_selected[matrix.get_rows(excluded_ids)] = False
        if is_selected.sum() == match_count:  # during a publication, the catalog is ahead of Solr
            return np.flatnonzero(is_selected)
    return np.sort(matrix.get_rows(generation.count_rows_by_paper("document", paper_filter)))

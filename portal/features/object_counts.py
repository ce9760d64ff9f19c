"""The count that is shown beside a link to the page of a concept or term."""

from collections.abc import Iterable, Sequence
from itertools import batched
from threading import Lock

from cachetools import LRUCache

from portal.search.collection import Collection
from portal.search.facets.counts import count_subqueries, submit_facet_task
from portal.search.plan import SearchPlan
from portal.search.query.analyzer import format_object_queries
from portal.search.state import Search
from solr_config.query import MATCH_ALL

CACHE_SIZE = 50_000
QUERIES_PER_REQUEST = 20

_count_cache: LRUCache[tuple[str, object], int] = LRUCache(CACHE_SIZE)
_cache_lock = Lock()


def count_object_papers(keys: Iterable[str], collection: Collection) -> dict[str, int]:
    """Return the number of papers on the page of each object of `keys`, cached until the next publication.

    The page is a search, so it finds more papers than the catalog counts: also those on narrower concepts.
    """
    cache_key = collection.cache_key
    with _cache_lock:
        cached_counts = {key: _count_cache.get((key, cache_key)) for key in keys}
    counts = {key: count for key, count in cached_counts.items() if count is not None}
    if missing_keys := [key for key in cached_counts if key not in counts]:
        queries = format_object_queries(missing_keys, collection.catalog)
        counts.update(zip(missing_keys, count_query_papers(queries, collection), strict=True))
        with _cache_lock:
            _count_cache.update({(key, cache_key): counts[key] for key in missing_keys})
    return counts


def count_query_papers(queries: Sequence[str], collection: Collection) -> list[int]:
    """Return the number of papers that each of `queries` finds.

    Solr counts one batch of them while the next is analyzed.
    """
    batch_size = min(len(queries) // 2 + 1, QUERIES_PER_REQUEST)
    futures = [
        submit_facet_task(
            count_subqueries,
            collection.generation,
            "document",
            MATCH_ALL,
            {query: SearchPlan(collection, Search(query)).paper_query for query in batch},
        )
        for batch in batched(queries, batch_size, strict=False)
    ]
    counts = {query: count for future in futures for query, (count, _) in future.result().items()}
    return [counts[query] for query in queries]

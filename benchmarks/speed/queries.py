"""Queries drawn at random from a collection's own objects. None is drawn twice, so no cache has seen it."""

import random
from collections.abc import Callable
from typing import NamedTuple
from urllib.parse import quote

from facetry.settings import Settings
from indexer.catalog.reader import open_live_catalog
from indexer.store.store import Store
from portal.search.query.analyzer import format_object_queries

BROAD_SHARES, NARROW_SHARES = (0.005, 0.08), (0.0005, 0.005)  # shares of the collection's papers
MAX_STRATUM_SIZE = 2000


class SampledQuery(NamedTuple):
    """An object's key, and the query text that finds it."""

    key: str
    text: str

    @property
    def url_encoded(self) -> str:
        return quote(self.text)


QuerySampler = Callable[[int], list[SampledQuery]]


def create_query_sampler(settings: Settings, name: str, seed: int | None = None) -> QuerySampler:
    """Return a function that gives `count` unused queries for `name`, broad and narrow in turn.

    Without `seed` each run draws others, since Solr's caches can outlast a run.
    """
    with Store.open(settings.home, name) as store, open_live_catalog(store) as catalog:
        strata = []
        for low, high in (BROAD_SHARES, NARROW_SHARES):
            bounds = max(2, low * catalog.paper_count), high * catalog.paper_count
            keys = catalog.fetch_column(
                "SELECT key FROM object WHERE papers >= ? AND papers < ? ORDER BY key", *bounds
            )
            keys = random.Random(seed).sample(keys, min(len(keys), MAX_STRATUM_SIZE))
            strata.append(map(SampledQuery, keys, format_object_queries(keys, catalog), strict=True))

    def sample_queries(count: int) -> list[SampledQuery]:
        queries = [next(strata[index % 2], None) for index in range(count)]
        if None in queries:
            raise RuntimeError(f"The collection {name!r} has too few objects for the benchmark's queries.")
        return [query for query in queries if query]

    return sample_queries

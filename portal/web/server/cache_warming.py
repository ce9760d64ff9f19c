"""Fills the caches before readers need them: Solr's at the start, and a worker's after each publication."""

import sqlite3
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

from facetry.errors import FacetryError
from indexer.store.paths import list_collection_names
from portal.features.research_thread import build_research_thread
from portal.search.collection import Collection, run_on_live_generation
from portal.search.executor import execute_search
from portal.search.plan import SearchPlan
from portal.search.state import Search
from solr_config.client import SolrClient

CacheWarmer = Callable[[Collection], None]

POLL_INTERVAL_SECONDS = 3.0
MIN_LARGE_PAPER_COUNT = 5000  # with fewer, a first request takes only a few seconds


def warm_search_caches(collection: Collection) -> None:
    """Run the unfiltered search and research thread of `collection`."""
    plan = SearchPlan(collection, Search())
    execute_search(plan)
    build_research_thread(plan)


def warm_evidence_caches(collection: Collection) -> None:
    """Build the evidence finder's feature matrix, if `collection` is large."""
    if collection.catalog.paper_count >= MIN_LARGE_PAPER_COUNT:
        from portal.features.evidence.ranking.feature_cache import get_feature_matrix  # imports SciPy

        get_feature_matrix(collection)


def warm_solr(home: Path, solr: SolrClient) -> None:
    """Search each large collection of `home`, one at a time.

    A Solr that has just started still interprets its code. Concurrent searches then exceed their timeout.
    """

    def warm_if_large(collection: Collection) -> None:
        if collection.catalog.paper_count >= MIN_LARGE_PAPER_COUNT:
            warm_search_caches(collection)

    _warm_collections(home, solr, warm_if_large)


def run_cache_warmer(home: Path, solr: SolrClient, warm_caches: CacheWarmer) -> NoReturn:
    """Poll the collections of `home` forever, and call `warm_caches` for each one that is newly published."""
    warmed_key_by_name: dict[str, object] = {}

    def warm_if_changed(collection: Collection) -> None:
        if warmed_key_by_name.get(collection.name) != collection.cache_key:
            warm_caches(collection)
            warmed_key_by_name[collection.name] = collection.cache_key

    while True:
        with suppress(OSError):  # from listing `home`
            _warm_collections(home, solr, warm_if_changed)
        time.sleep(POLL_INTERVAL_SECONDS)


def _warm_collections(home: Path, solr: SolrClient, warm_caches: CacheWarmer) -> None:
    """Call `warm_caches` for each collection of `home`. One that fails does not stop the others."""
    for name in list_collection_names(home):
        with suppress(FacetryError, sqlite3.Error, OSError):  # requests for this collection report the error
            run_on_live_generation(home, solr, name, warm_caches)

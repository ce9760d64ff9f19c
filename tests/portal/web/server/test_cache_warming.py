"""The caches that the server fills before readers need them."""

import pytest

from indexer.jobs.sample import index_sample
from portal.search.collection import Collection
from portal.search.facets.counter import count_collection_facets
from portal.web.server import cache_warming


@pytest.fixture
def new_collection(home_settings, solr, name):
    with Collection.open(home_settings.home, solr, index_sample(home_settings, name)) as collection:
        yield collection


def test_only_large_collections_are_warmed(home_settings, solr, new_collection, monkeypatch):
    def warm_and_list_caches():
        cache_warming.warm_solr(home_settings.home, solr)
        cache_warming.warm_evidence_caches(new_collection)
        has_facets = any(key[0] == new_collection.cache_key for key in count_collection_facets.cache)
        return has_facets, any(new_collection.store.path.parent.glob("*-features.json"))

    assert warm_and_list_caches() == (False, False)
    monkeypatch.setattr(cache_warming, "MIN_LARGE_PAPER_COUNT", new_collection.catalog.paper_count)
    assert warm_and_list_caches() == (True, True)

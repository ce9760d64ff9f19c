"""Rebuilds a collection that another release published in a different index format."""

from facetry.progress import print_message
from facetry.settings import Settings
from indexer.catalog.reader import is_index_outdated
from indexer.jobs.build import sync_index
from indexer.jobs.locking import open_store_for_writing
from indexer.store.store import Store
from solr_config.client import SolrClient


def upgrade_index(settings: Settings, solr: SolrClient, name: str) -> None:
    """Rebuild the collection `name` from its store if its live generation has another index format."""
    with Store.open(settings.home, name) as store:
        if not is_index_outdated(store):
            return
    print_message(f"The collection {name!r} was indexed by another release of Facetry.")
    with open_store_for_writing(settings.home, name) as store:
        sync_index(store, solr, settings)

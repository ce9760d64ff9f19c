"""The provenance of an evidence search: what is needed to report it, repeat it and update it."""

from importlib.metadata import version
from threading import Lock

import msgspec
from cachetools import LRUCache, cached
from msgspec import Struct

from indexer.catalog.linker_inputs import load_linker_inputs
from indexer.catalog.reader import BuildFingerprint, Paper
from indexer.store.database import format_current_time
from indexer.store.vocabularies import list_vocabularies
from portal.features.evidence.finder import EvidenceFinder
from portal.search.collection import Collection
from solr_config.query import RangeQuery

# The parameters of a `Search` that restrict its results.
FILTER_PARAMETERS = ("q", "f", "or", "not", "meaning", "synonyms", "narrower")
MAX_CACHED_PAPERS = 16
SOFTWARE = f"Facetry {version('facetry')}"


class CollectionSnapshot(Struct, frozen=True, rename="camel"):
    """The state of a collection at the time of a search."""

    name: str
    paper_count: int = msgspec.field(name="papers")
    newest_date: str = msgspec.field(name="newest")  # the latest publication date
    last_added: str  # the timestamp at which the latest paper was added
    generation: int
    revision: int
    ontologies: list[str]
    fingerprint: BuildFingerprint = msgspec.field(name="recipe")


class SearchProvenance(Struct, frozen=True):
    """When, with which software and against which collection state a search ran."""

    searched_at: str
    software: str
    snapshot: CollectionSnapshot
    parameters: list[tuple[str, str]]  # the URL parameters that repeat the search

    @property
    def update_parameters(self) -> list[tuple[str, str]]:
        """The URL parameters of the same search, restricted to papers that are added later."""
        parameters = [(name, value) for name, value in self.parameters if name != "added"]
        return [*parameters, ("added", self.snapshot.last_added)] if self.snapshot.last_added else parameters


def capture_snapshot(collection: Collection) -> CollectionSnapshot:
    """Return the current state of `collection`."""
    catalog = collection.catalog
    newest_paper = _find_latest_paper(collection, "publishTime")
    last_added_paper = _find_latest_paper(collection, "added")
    return CollectionSnapshot(
        name=collection.name,
        paper_count=catalog.paper_count,
        newest_date=newest_paper.record.date if newest_paper else "",
        last_added=last_added_paper.added if last_added_paper else "",
        generation=collection.generation.number,
        revision=catalog.revision,
        ontologies=_list_ontology_names(collection),
        fingerprint=catalog.fingerprint,
    )


def build_provenance(finder: EvidenceFinder) -> SearchProvenance:
    """Return the provenance of the search of `finder`, with the current time."""
    search_parameters = finder.plan.search.to_parameters()
    filter_parameters = [(name, value) for name, value in search_parameters if name in FILTER_PARAMETERS]
    return SearchProvenance(
        searched_at=format_current_time(),
        software=SOFTWARE,
        snapshot=capture_snapshot(finder.collection),
        parameters=[*finder.request.to_parameters(), *filter_parameters],
    )


def _list_ontology_names(collection: Collection) -> list[str]:
    """Return the names of the ontologies that the live generation of `collection` was linked with.

    The catalog's copy is slow to decode, so it is read only if the store's ontologies have changed since.
    """
    vocabularies = list_vocabularies(collection.store)
    current_digests = [vocabulary.digest for vocabulary in vocabularies]
    if current_digests == collection.catalog.fingerprint.ontologies.split():
        return [vocabulary.name for vocabulary in vocabularies]
    return [vocabulary.name for vocabulary in load_linker_inputs(collection.catalog).vocabularies]


@cached(LRUCache(MAX_CACHED_PAPERS), key=lambda collection, field: (collection.cache_key, field), lock=Lock())
def _find_latest_paper(collection: Collection, date_field: str) -> Paper | None:
    """Return the paper with the greatest value in the Solr field `date_field`, or None if none has one."""
    paper_ids = collection.generation.search_paper_ids(
        RangeQuery(date_field), sort=f"{date_field} desc", limit=1
    )
    return next(iter(collection.catalog.get_papers(paper_ids)), None)

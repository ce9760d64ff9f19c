"""The overview of a collection for its home page, with example queries that have results."""

from threading import Lock

from cachetools import LRUCache, cached
from msgspec import Struct
from msgspec.structs import replace

from indexer.catalog.queries import ObjectEntry, count_concepts, get_object_entries, list_most_frequent_keys
from indexer.catalog.statements.general_terms import is_general_term
from indexer.catalog.statements.tokens import STATEMENTS_FIELD
from portal.features.examples import ExampleEffect, ExampleQuery, build_example_queries, find_asserted_effect
from portal.features.object_counts import count_object_papers
from portal.search.collection import Collection
from portal.search.executor import execute_search
from portal.search.facets.counts import count_subqueries
from portal.search.facets.semantic_types import SEMANTIC_TYPE_FACETS
from portal.search.facets.values import FacetValue
from portal.search.hits import SearchHit
from portal.search.plan import SearchPlan
from portal.search.state import Search
from solr_config.field_values import build_prefix
from solr_config.query import MATCH_ALL, PrefixQuery

TOP_CONCEPT_COUNT = 30
CANDIDATE_COUNT = 1500
NEWEST_PAPER_COUNT = 5
TYPE_FACET_COUNT = 4
MIN_STATEMENT_SHARE = 0.15  # of an object's papers
MULTIWORD_WEIGHT = 4  # the most frequent single words ("model", "cell") say little about a field


class CollectionOverview(Struct, frozen=True):
    """Everything that a collection's home page shows."""

    paper_count: int
    concept_count: int
    facets: dict[str, list[FacetValue]]
    type_facet_names: list[str]  # of the most frequent semantic types
    top_concepts: list[ObjectEntry]
    examples: list[ExampleQuery]
    example_effect: ExampleEffect | None
    newest_hits: list[SearchHit]


@cached(LRUCache(32), key=lambda collection: collection.cache_key, lock=Lock())
def build_overview(collection: Collection) -> CollectionOverview:
    """Return the overview of `collection`, which is cached until the next publication."""
    results = execute_search(SearchPlan(collection, Search(limit=NEWEST_PAPER_COUNT)))
    top_entries = _select_top_entries(collection)
    counts = count_object_papers((entry.key for entry in top_entries), collection)
    counted_entries = [replace(entry, paper_count=counts[entry.key]) for entry in top_entries]
    return CollectionOverview(
        results.total,
        count_concepts(collection.catalog),
        results.facets,
        _select_type_facet_names(results.facets),
        sorted(counted_entries, key=lambda entry: -entry.paper_count),
        build_example_queries(top_entries, results) if top_entries else [],
        find_example_effect(collection),
        results.hits,
    )


@cached(LRUCache(32), key=lambda collection: collection.cache_key, lock=Lock())
def find_example_effect(collection: Collection) -> ExampleEffect | None:
    """Return the effect that the home page and the empty forms of `collection` offer.

    It is cached until the next publication.
    """
    return find_asserted_effect(_select_top_entries(collection), collection)


def _select_type_facet_names(facets: dict[str, list[FacetValue]]) -> list[str]:
    """Return the names of the semantic type facets in `facets` whose first values have the most papers."""
    names = [facet.name for facet in SEMANTIC_TYPE_FACETS if facets.get(facet.name)]
    return sorted(names, key=lambda name: -facets[name][0].count)[:TYPE_FACET_COUNT]


@cached(LRUCache(32), key=lambda collection: collection.cache_key, lock=Lock())
def _select_top_entries(collection: Collection) -> list[ObjectEntry]:
    """Return the objects that characterize `collection`: concepts first, by weighted paper count.

    Those in few statements come last. They are mostly indexers' check tags, such as "middle aged".
    """

    def get_sort_key(entry: ObjectEntry) -> tuple[bool, int]:
        return not entry.is_concept, -entry.paper_count * (MULTIWORD_WEIGHT if " " in entry.key else 1)

    catalog = collection.catalog
    keys = [key for key in list_most_frequent_keys(catalog, CANDIDATE_COUNT) if not is_general_term(key)]
    entries = sorted(get_object_entries(catalog, keys).values(), key=get_sort_key)[: 3 * TOP_CONCEPT_COUNT]
    queries = {entry.key: PrefixQuery(STATEMENTS_FIELD, build_prefix(entry.key)) for entry in entries}
    counts = count_subqueries(collection.generation, "document", MATCH_ALL, queries)
    entries.sort(key=lambda entry: counts[entry.key][0] < MIN_STATEMENT_SHARE * entry.paper_count)
    return entries[:TOP_CONCEPT_COUNT]

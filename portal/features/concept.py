"""The details of one concept or term, from the ontology and from the papers that mention it."""

import re
from collections import defaultdict
from collections.abc import Sequence

from msgspec import Struct

from facetry.errors import NotFoundError
from facetry.models.annotation import UNLINKED_SUFFIX
from indexer.catalog.queries import (
    ConceptNode,
    ObjectEntry,
    get_object_entries,
    list_child_nodes,
    list_concept_links,
    list_parent_nodes,
)
from indexer.catalog.reader import Catalog
from ontology import normalize_term
from ontology.concept import Category, Concept
from portal.features.object_counts import count_object_papers
from portal.features.ontology_tree import find_ancestor_path
from portal.search.collection import Collection
from portal.search.executor import SearchResults, execute_search
from portal.search.plan import SearchPlan
from portal.search.query.analyzer import format_object_queries, format_object_query
from portal.search.state import Search

_MESH_ID_PATTERN = re.compile(r"(?:mesh:\s*|https?://id\.nlm\.nih\.gov/mesh/)?([CD]\d{6,9})", re.IGNORECASE)
_OBO_ID_PATTERN = re.compile(r"([A-Z]+)[:_](\d+)", re.IGNORECASE)
IRI_TEMPLATE_BY_PATTERN = {
    _MESH_ID_PATTERN: "http://id.nlm.nih.gov/mesh/{}",
    _OBO_ID_PATTERN: "http://purl.obolibrary.org/obo/{}_{}",
}
CONCEPT_FACETS = (
    "action",
    "grammatical",
    "denied",
    "modifier",
    "compound",
    "connection",
    "sentenceTerm",
    "year",
)
PAPER_LIMIT = 5
FACET_LIMIT = 5
COUNTED_CONCEPT_LIMIT = 8  # in each list of related concepts
# A year with fewer papers, or a smaller share of the collection, gives too noisy a share.
MIN_YEAR_PAPER_COUNT = 5
MIN_YEAR_SHARE = 0.005


class YearShare(Struct, frozen=True):
    """`paper_count` of the collection's `total_count` papers from `year` mention the object."""

    year: int
    paper_count: int
    total_count: int


class OntologyLinkGroup(Struct, frozen=True):
    """The objects that the ontology links to a concept with one predicate, in one direction."""

    predicate: str
    is_outgoing: bool
    entries: list[ObjectEntry]


class ConceptDetails(Struct, frozen=True):
    """Everything that the page of a concept or term shows."""

    entry: ObjectEntry
    concept: Concept | None  # None for a term outside the ontology
    categories: list[Category]
    homonyms: list[ObjectEntry]
    ancestor_path: list[ConceptNode]  # from the root to its parent
    parents: list[ConceptNode]
    children: list[ConceptNode]
    links: list[OntologyLinkGroup]
    results: SearchResults
    year_shares: list[YearShare]
    related_counts: dict[str, tuple[str, int]]  # by key: a related concept's query, and its total


def resolve_object_key(name: str, catalog: Catalog) -> str:
    """Return the key of the object `name`, or raise `NotFoundError`.

    `name` is a key, label, synonym, abbreviation, IRI or short id such as D000544.
    """
    name = name.strip()
    if get_object_entries(catalog, [name]):
        return name
    iris = [name]
    for pattern, template in IRI_TEMPLATE_BY_PATTERN.items():
        if match := pattern.fullmatch(name):
            iris.append(template.format(*map(str.upper, match.groups())))
    for iri in iris:
        if key := catalog.get_key_by_iri(iri):
            return key
    form = normalize_term(name)
    if senses := catalog.find_senses([form]).get(form):
        return senses[0].key
    # A homonym's label has a qualifier: "Plasma (blood)".
    base_name, _, qualifier = name.partition("(")
    key = f"{normalize_term(base_name)} ({normalize_term(qualifier)})"
    if get_object_entries(catalog, [key]):
        return key
    raise NotFoundError(f"No concept or term in this collection is named {name!r}.")


def get_concept_details(key: str, collection: Collection) -> ConceptDetails:
    """Return the details of the object `key`, which must exist in `collection`."""
    catalog = collection.catalog
    search = Search(format_object_query(key, catalog), limit=PAPER_LIMIT)
    results = execute_search(SearchPlan(collection, search), CONCEPT_FACETS, FACET_LIMIT)
    entry = get_object_entries(catalog, [key])[key]
    parents, children = list_parent_nodes(catalog, key), list_child_nodes(catalog, key)
    links = _group_links(key, catalog)
    return ConceptDetails(
        entry,
        catalog.get_concept(key),
        catalog.get_categories([key]).get(key, []),
        _find_homonyms(entry, catalog),
        find_ancestor_path(key, catalog),
        parents,
        children,
        links,
        results,
        _compute_year_shares(results),
        _count_related_concepts([parents, children, *(group.entries for group in links)], collection),
    )


def _count_related_concepts(
    entry_lists: Sequence[Sequence[ConceptNode | ObjectEntry]], collection: Collection
) -> dict[str, tuple[str, int]]:
    """Return the query and its total, by key, for the most mentioned concepts of each of `entry_lists`."""
    keys = [
        entry.key
        for entries in entry_lists
        for entry in sorted(entries, key=lambda entry: -entry.paper_count)[:COUNTED_CONCEPT_LIMIT]
    ]
    queries, counts = format_object_queries(keys, collection.catalog), count_object_papers(keys, collection)
    return {key: (query, counts[key]) for key, query in zip(keys, queries, strict=True)}


def _find_homonyms(entry: ObjectEntry, catalog: Catalog) -> list[ObjectEntry]:
    """Return the other objects that the label of `entry` can name, and that some paper mentions."""
    form = normalize_term(entry.label.partition(" (")[0])
    return [
        ObjectEntry(sense.key, sense.label, sense.paper_count, sense.is_concept)
        for sense in catalog.find_senses([form]).get(form, [])
        if sense.key != entry.key and sense.paper_count and not sense.key.endswith(UNLINKED_SUFFIX)
    ]


def _group_links(key: str, catalog: Catalog) -> list[OntologyLinkGroup]:
    """Return the ontology's links of `key`, outgoing first. A symmetric link is listed only as outgoing."""
    links = list_concept_links(catalog, key)
    entries = get_object_entries(catalog, (end for source, _, target in links for end in (source, target)))
    groups: dict[tuple[bool, str], list[ObjectEntry]] = defaultdict(list)
    for source, predicate, target in links:
        is_incoming = source != key
        if not (is_incoming and (key, predicate, source) in links):
            groups[is_incoming, predicate].append(entries[source if is_incoming else target])
    return [
        OntologyLinkGroup(predicate, not is_incoming, linked_entries)
        for (is_incoming, predicate), linked_entries in sorted(groups.items())
    ]


def _compute_year_shares(results: SearchResults) -> list[YearShare]:
    """Return the share of `results` in the collection for each year with enough papers, in order."""
    result_count_by_year = {year.value: year.count for year in results.facets["year"]}
    all_years = execute_search(results.plan.with_search(Search(limit=0)), ["year"]).facets["year"]
    min_count = max(MIN_YEAR_PAPER_COUNT, MIN_YEAR_SHARE * sum(year.count for year in all_years))
    return [
        YearShare(int(year.value), result_count_by_year.get(year.value, 0), year.count)
        for year in reversed(all_years)
        if year.value and year.count >= min_count
    ]

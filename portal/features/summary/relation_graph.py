"""Selects the edges of a summary's graph among the statements that the papers assert."""

from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from facetry.models.annotation import UNLINKED_SUFFIX
from facetry.text.generic_nouns import ABSTRACT_NOUNS, BROAD_NOUNS, NON_TERM_NOUNS, TRANSPARENT_NOUNS
from indexer.catalog.queries import ObjectEntry, find_broad_concepts, get_object_entries
from indexer.catalog.reader import Catalog
from indexer.catalog.statements.tokens import STATEMENTS_FIELD
from ontology.drug_forms import DRUG_FORM_WORDS
from portal.features.summary.aspects import ASPECT_BY_NOUN, OTHER_ASPECT, AspectClassifier
from portal.features.summary.relation_queries import RETRACTED_QUERY
from portal.search.facets.counts import count_prefixed_tokens
from portal.search.facets.statement_table import StatementKey, StatementTable, StatementTally
from portal.search.plan import SearchPlan
from portal.text.subterms import are_terms_disjoint
from solr_config.field_values import SUBJECT_MARKER, build_prefix
from solr_config.query import match_all_of

MAX_CORE_EDGES, MAX_EXPANSION_EDGES, MAX_EDGES_PER_NEIGHBOUR = 12, 6, 2
MAX_EXPANDED_NEIGHBOURS = 4
MIN_FULL_GRAPH_EDGES = 8  # a smaller graph is filled with edges from single papers
MAX_OCCURRENCE_EDGES = 2  # edges such as "is found in children", unless there are no others
MIN_EDGE_PAPER_COUNT = 2
SAME_ASPECT_DECAY = 0.6  # each edge of an aspect lowers the next one's score by this factor

MAX_BROAD_DEPTH, MIN_BROAD_DESCENDANTS = 3, 150
# The share of the collection above which an object with MIN_COMMON_PAPER_COUNT papers is generic.
MAX_CONCEPT_SHARE, MAX_TERM_SHARE, MIN_COMMON_PAPER_COUNT = 0.15, 0.02, 50
GENERIC_NAMES = (
    BROAD_NOUNS
    | NON_TERM_NOUNS
    | TRANSPARENT_NOUNS
    | ABSTRACT_NOUNS
    | ASPECT_BY_NOUN.keys()
    | DRUG_FORM_WORDS
)
GENERIC_NAMES |= {"human", "adjustment"}
# A term that ends in one of these describes a study's participants.
PARTICIPANT_NOUNS = ("volunteer", "subject", "participant", "control")


class RelationEdge(NamedTuple):
    """A statement with its papers. Its anchor is the concept or, in an expansion edge, a neighbour."""

    tally: StatementTally
    support: int  # the papers that assert it and are not retracted
    aspect: str

    @property
    def inner_key(self) -> str:
        return self.tally.key[0]

    @property
    def outer_key(self) -> str:
        return self.tally.answer


class StatementEdges:
    """The statements of `plan`'s papers whose tokens have one of `prefixes`, as edges."""

    def __init__(
        self, plan: SearchPlan, prefixes: Sequence[str], classifier: AspectClassifier | None
    ) -> None:
        """Without a `classifier`, no edge has an aspect."""
        collection = plan.collection
        self.table, retracted_table = (
            StatementTable(
                count_prefixed_tokens(collection.generation, query, STATEMENTS_FIELD, prefixes),
                collection.catalog,
            )
            for query in (plan.paper_query, match_all_of([plan.paper_query, RETRACTED_QUERY]))
        )
        self._classifier = classifier
        self._tally_by_key = {tally.key: tally for tally in self.table.list_all_statements("asserted")}
        self._retracted_counts = {
            tally.key: tally.paper_counts["asserted"]
            for tally in retracted_table.list_all_statements("asserted")
        }

    def get_edge(self, key: StatementKey) -> RelationEdge | None:
        """Return the edge of the statement `key`, or None if no paper asserts it."""
        if not (tally := self._tally_by_key.get(key)):
            return None
        _, marker, family, answer = key
        aspect = self._classifier and self._classifier.classify_relation(
            [family], answer, marker == SUBJECT_MARKER
        )
        support = tally.paper_counts["asserted"] - self._retracted_counts.get(key, 0)
        return RelationEdge(tally, support, aspect or OTHER_ASPECT)

    def list_edges(self, min_paper_count: int = MIN_EDGE_PAPER_COUNT) -> list[RelationEdge]:
        """Return the edges with a support of `min_paper_count`, in the order of the statements facet."""
        tallies = [
            tally
            for tally in self.table.list_statements("asserted")
            if tally.paper_counts["asserted"] >= min_paper_count
        ]
        ranked_tallies = self.table.rank_statements(tallies, "asserted", len(tallies))
        edges = (self.get_edge(tally.key) for tally in ranked_tallies)
        return [edge for edge in edges if edge and edge.support >= min_paper_count]


def fetch_neighbour_edges(core_edges: Iterable[RelationEdge], plan: SearchPlan) -> list[RelationEdge]:
    """Return the repeated statements of `plan`'s papers whose subject is a leading neighbour in `core_edges`.

    Neighbours of the occurrence aspect, such as "children", are unrelated to the concept's other statements.
    """
    keys = [edge.outer_key for edge in core_edges if edge.aspect != "occurrence"][:MAX_EXPANDED_NEIGHBOURS]
    return StatementEdges(plan, [build_prefix(key, SUBJECT_MARKER) for key in keys], None).list_edges()


def find_generic_keys(keys: Collection[str], catalog: Catalog) -> set[str]:
    """Return those of `keys` that are too frequent, too vague or too broad to be informative.

    Depth alone would drop most of a shallow ontology, and does not apply to terms outside it.
    """
    entries, paper_count = get_object_entries(catalog, keys), catalog.paper_count

    def is_generic(entry: ObjectEntry) -> bool:
        is_frequent = entry.paper_count > max(
            MIN_COMMON_PAPER_COUNT, paper_count * (MAX_CONCEPT_SHARE if entry.is_concept else MAX_TERM_SHARE)
        )
        name = entry.key.removesuffix(UNLINKED_SUFFIX)
        return (
            is_frequent
            or entry.label in GENERIC_NAMES
            or name in GENERIC_NAMES
            or name.endswith(PARTICIPANT_NOUNS)
        )

    generic_keys = {key for key in keys if key not in entries or is_generic(entries[key])}
    return generic_keys | find_broad_concepts(
        catalog, entries.keys() - generic_keys, MAX_BROAD_DEPTH, MIN_BROAD_DESCENDANTS
    )


def select_core_edges(edges: Iterable[RelationEdge], concept_keys: Collection[str]) -> list[RelationEdge]:
    """Return the strongest of `edges`, with one edge for each neighbour and a balance of aspects.

    A neighbour in `concept_keys` doubles an edge's score.
    """

    def score_edge(edge: RelationEdge) -> float:
        decay = SAME_ASPECT_DECAY ** sum(edge.aspect == other.aspect for other in selected_edges)
        return edge.support * decay * (1 + (edge.outer_key in concept_keys))

    remaining_edges = list(edges)
    selected_edges: list[RelationEdge] = []
    while remaining_edges and len(selected_edges) < MAX_CORE_EDGES:
        selected_edges.append(max(remaining_edges, key=score_edge))
        has_enough_occurrence_edges = (
            sum(edge.aspect == "occurrence" for edge in selected_edges) >= MAX_OCCURRENCE_EDGES
        )
        remaining_edges = [
            edge
            for edge in remaining_edges
            if are_terms_disjoint(edge.outer_key, selected_edges[-1].outer_key)
        ]
        if has_enough_occurrence_edges and any(edge.aspect != "occurrence" for edge in selected_edges):
            remaining_edges = [edge for edge in remaining_edges if edge.aspect != "occurrence"]
    return selected_edges


def add_quoted_edges(
    graph: Sequence[RelationEdge], quoted_edges: Iterable[RelationEdge]
) -> list[RelationEdge]:
    """Return `graph`, filled up to MIN_FULL_GRAPH_EDGES with `quoted_edges`.

    An edge from a single paper is often a parse error, so it only fills a small graph.
    """
    edges = list(graph)
    for edge in quoted_edges:
        if len(edges) < MIN_FULL_GRAPH_EDGES and _can_add_edge(edge, edges):
            edges.append(edge)
    return edges


def _can_add_edge(edge: RelationEdge, graph: Iterable[RelationEdge]) -> bool:
    """Return True if `edge` leads to an object that is new to `graph`."""
    node_keys = [edge.inner_key, *(key for other in graph for key in (other.inner_key, other.outer_key))]
    return all(are_terms_disjoint(edge.outer_key, key) for key in node_keys)


def select_expansion_edges(
    edges: Iterable[RelationEdge], core_edges: Sequence[RelationEdge]
) -> list[RelationEdge]:
    """Return up to MAX_EXPANSION_EDGES of `edges` that lead to an object outside `core_edges`."""
    selected_edges: list[RelationEdge] = []
    for edge in edges:
        is_within_limits = (
            len(selected_edges) < MAX_EXPANSION_EDGES
            and sum(other.inner_key == edge.inner_key for other in selected_edges) < MAX_EDGES_PER_NEIGHBOUR
        )
        if is_within_limits and _can_add_edge(edge, (*core_edges, *selected_edges)):
            selected_edges.append(edge)
    return selected_edges

"""The facets for the kinds and the aspects of a term. `Facet` documents their methods."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import chain

from facetry.models.annotation import UNLINKED_SUFFIX, Annotation
from indexer.catalog.reader import Catalog
from indexer.catalog.statements.phrases import (
    PHRASE_PREDICATE_BY_FACET,
    find_known_names,
    get_unanchored_facet,
    is_listed_triple,
)
from ontology import normalize_term
from portal.search.conditions import Condition
from portal.search.facets.base import FacetContext, FacetCount
from portal.search.facets.counts import FieldFacetRequest, ValueCounts, count_papers_by_value
from portal.search.facets.types import RelationFacet, parse_triple
from solr_config.field_values import SEPARATOR, Triple, build_prefix
from solr_config.query import MATCH_ALL, Query, TermQuery, TermsQuery, match_all_of

PHRASE_PREDICATE_QUERY = TermsQuery("P", tuple(PHRASE_PREDICATE_BY_FACET.values()))


@dataclass(frozen=True, kw_only=True)
class NounPhraseFacet(RelationFacet):
    """Values are the two parts of a noun phrase, which is a modifier or a compound relation."""

    is_anchor_head: bool  # the anchor's kinds, and not its aspects

    def build_condition(self, value: str) -> Condition:
        triple = parse_triple(value)
        if triple.predicate != PHRASE_PREDICATE_BY_FACET[self.name]:
            part_queries = map(TermQuery, ("relationType", "S", "P", "O"), (self.name, *triple), strict=True)
            return Condition("relation", match_all_of([self.row_query, *part_queries]))
        token = triple.os if self.is_anchor_head else triple.so
        token_query = TermQuery(self.name, token) if is_listed_triple(self.name, triple) else None
        return Condition("relation", match_all_of([self.row_query, _build_parts_query(triple)]), token_query)

    def parse_counts(self, context: FacetContext, counts: ValueCounts) -> list[FacetCount]:
        return [FacetCount(self._decode_token(token, context).spo, count) for token, count in counts]

    def count_in_core(self, context: FacetContext) -> list[FacetCount]:
        anchor, prefix = context.anchor, build_prefix(context.anchor) if context.anchor else ""
        anchor_field, other_field = ("O", "S") if self.is_anchor_head else ("S", "O")

        def is_eligible(value: str) -> bool:
            triple = self._decode_token(prefix + value, context)
            belongs_to_facet = bool(anchor) or get_unanchored_facet(triple.object) == self.name
            return belongs_to_facet and is_listed_triple(self.name, triple)

        anchor_query = TermQuery(anchor_field, anchor) if anchor else MATCH_ALL
        counts = count_papers_by_value(
            context.generation,
            "relation",
            match_all_of(
                [self.row_query, PHRASE_PREDICATE_QUERY, anchor_query, context.build_row_query("relation")]
            ),
            FieldFacetRequest(other_field if anchor else "SO", context.limit, contains=context.contains),
            lambda value: _build_parts_query(self._decode_token(prefix + value, context)),
            is_eligible,
        )
        return self.parse_counts(context, [(prefix + value, count) for value, count in counts])

    def find_relation_indexes(self, value: str, annotation: Annotation) -> list[int]:
        subject, _, object = parse_triple(value)
        return [
            index
            for index, relation in enumerate(annotation.relations)
            if (relation.subject, relation.object) == (subject, object)
            and relation.type in PHRASE_PREDICATE_BY_FACET
        ]

    def find_usual_phrases(
        self, values: Sequence[str], labels: Mapping[str, str], catalog: Catalog
    ) -> Mapping[str, tuple[str, str, str]]:
        triples = [parse_triple(value) for value in values]
        keys_by_triple = {
            triple: (
                f"{triple.subject} {triple.object}".replace(UNLINKED_SUFFIX, ""),
                normalize_term(f"{labels[triple.subject]} {labels[triple.object]}"),
            )
            for triple in triples
        }
        subject_keys = [triple.subject for triple in triples]
        known_names = find_known_names(
            catalog, [*subject_keys, *chain.from_iterable(keys_by_triple.values())]
        )
        phrases = {}
        for triple, keys in keys_by_triple.items():
            # No paper writes the two names side by side, and the first is a noun.
            if triple.subject in known_names and known_names.isdisjoint(keys):
                subject, object = labels[triple.subject], labels[triple.object]
                is_compound = triple.predicate != "modifies"
                label = f"{object} of {subject}" if is_compound else f"{object} ({subject})"
                phrases[triple.spo] = "", "", label
        return phrases

    def _decode_token(self, token: str, context: FacetContext) -> Triple:
        """Return the value for the two keys in `token`, of which an anchor is the first."""
        first_key, head_key = token.split(SEPARATOR)[:: -1 if context.anchor and self.is_anchor_head else 1]
        return Triple(first_key, PHRASE_PREDICATE_BY_FACET[self.name], head_key)


def _build_parts_query(triple: Triple) -> Query:
    """Return the query for the relation rows that have the two parts of `triple`, as modifier or compound."""
    return match_all_of(
        [TermQuery("S", triple.subject), PHRASE_PREDICATE_QUERY, TermQuery("O", triple.object)]
    )

"""The facets for years, languages, categories, terms and relations. `Facet` documents their methods."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice

from facetry.errors import InputError
from facetry.models.annotation import AUTHORS_KEY, Annotation
from facetry.models.study import INFERRED_VALUE
from indexer.catalog.reader import Catalog
from indexer.catalog.statements.general_terms import is_general_term
from indexer.catalog.statements.phrases import is_listed_triple
from ontology import normalize_term
from portal.search.conditions import Condition, ConditionTree
from portal.search.facets.base import Facet, FacetContext, FacetCount
from portal.search.facets.counts import (
    MISSING_VALUE,
    NO_LIMIT,
    FieldFacetRequest,
    ValueCounts,
    count_papers_by_value,
    count_rows_by_value,
    get_count_sort_key,
)
from portal.search.query.dates import UNDATED_CONDITION, build_date_condition
from portal.text.relation_labels import format_relation_phrase, join_phrase
from portal.text.subterms import are_terms_disjoint
from solr_config.field_values import (
    OBJECT_MARKER,
    SEPARATOR,
    SUBJECT_MARKER,
    Triple,
    build_prefix,
    encode_triple,
    get_triples_field,
)
from solr_config.query import MATCH_ALL, NotQuery, Query, TermQuery, match_all_of

EXTRA_TERM_COUNT = 50  # requested in addition, to replace general terms and those that overlap the anchor
NEGATED_QUERY = TermQuery("negated", "true")
AUTHORS_SUBJECT_QUERY = TermQuery("S", AUTHORS_KEY)


class YearFacet(Facet):
    """Lists every year, the latest first. A filter also accepts a range of years."""

    def build_condition(self, value: str) -> Condition:
        if value == MISSING_VALUE:
            return UNDATED_CONDITION
        if condition := build_date_condition(value):
            return condition
        raise InputError(f"{value!r} is not a year, a month or a range such as 2020-2024.")

    def build_request(self, context: FacetContext) -> FieldFacetRequest:
        return FieldFacetRequest(self.name, NO_LIMIT, include_missing=True)

    def parse_counts(self, context: FacetContext, counts: ValueCounts) -> list[FacetCount]:
        return sorted(
            (FacetCount(year, count) for year, count in counts if context.contains in year), reverse=True
        )


class LanguageFacet(Facet):
    """Values are ISO 639 codes, for which pages show the language's name."""

    def format_page_label(self, value: str, label: str) -> str:
        return _get_language_name(value) if value else label


class StudyFacet(Facet):
    """Values are study types. One more, listed after them, selects the papers whose types are inferred."""

    def parse_counts(self, context: FacetContext, counts: ValueCounts) -> list[FacetCount]:
        counts = sorted(counts, key=lambda count: count[0] in (INFERRED_VALUE, MISSING_VALUE))
        return super().parse_counts(context, counts)

    def format_page_label(self, value: str, label: str) -> str:
        return "kind inferred from the text" if value == INFERRED_VALUE else label


class CategoryFacet(Facet):
    """Values are a paper's fields or subfields, which are categories of the ontology."""

    def build_request(self, context: FacetContext) -> FieldFacetRequest:
        # The two levels are shown as a tree, which needs more values than a list.
        return FieldFacetRequest(self.name, 3 * context.limit, contains=context.contains)

    def get_parent_values(self, values: Iterable[str], catalog: Catalog) -> Mapping[str, list[str]]:
        return catalog.get_top_categories(values) if self.parent_facet else {}


class ObjectKeyFacet(Facet):
    """The base of the facets whose values are made of object keys, and are therefore normalized."""

    def normalize_search_text(self, text: str) -> str:
        return normalize_term(text) or text


class PaperTermFacet(ObjectKeyFacet):
    """Values are the keys of the objects that a paper mentions."""

    core = "object"
    has_term_values = True

    def build_condition(self, value: str) -> Condition:
        return Condition("object", TermQuery("objectName", value), TermQuery("objects", value))

    def build_request(self, context: FacetContext) -> FieldFacetRequest:
        return FieldFacetRequest("objects", context.limit + EXTRA_TERM_COUNT, contains=context.contains)

    def parse_counts(self, context: FacetContext, counts: ValueCounts) -> list[FacetCount]:
        listed_counts = (FacetCount(key, count) for key, count in counts if _is_listed_term(key, context))
        return list(islice(listed_counts, context.limit))

    def count_in_core(self, context: FacetContext) -> list[FacetCount]:
        request = FieldFacetRequest("objectName", context.limit + EXTRA_TERM_COUNT, contains=context.contains)
        counts = count_rows_by_value(context.generation, "object", context.build_row_query("object"), request)
        return self.parse_counts(context, counts)

    def get_object_keys(self, value: str) -> list[str]:
        return [value]

    def format_label(self, value: str, labels: Mapping[str, str]) -> str:
        return labels[value]


class SentenceTermFacet(ObjectKeyFacet):
    """Values are `anchor|key`, for an object in the same sentence as the anchor.

    They are always counted in the sentence core, since a document token for each pair would be quadratic.
    """

    core = "sentence"
    has_term_values = True

    def build_condition(self, value: str) -> Condition:
        keys = self.get_object_keys(value)
        return Condition("sentence", match_all_of(TermQuery("objects", key) for key in keys))

    def build_request(self, context: FacetContext) -> None:
        return None

    def count_in_core(self, context: FacetContext) -> list[FacetCount]:
        if not context.anchor:
            return []
        result_query = (
            MATCH_ALL if context.includes_all_anchor_papers else context.build_row_query("sentence")
        )
        counts = count_papers_by_value(
            context.generation,
            "sentence",
            match_all_of([TermQuery("objects", context.anchor), result_query]),
            FieldFacetRequest("objects", context.limit, contains=context.contains),
            build_value_query=lambda key: TermQuery("objects", key),
            is_eligible=lambda key: _is_listed_term(key, context),
        )
        return [FacetCount(build_prefix(context.anchor) + key, count) for key, count in counts]

    def count_sentences(self, context: FacetContext, sentence_query: Query) -> list[FacetCount]:
        if not context.anchor:
            return []
        row_query = match_all_of([sentence_query, TermQuery("objects", context.anchor)])
        request = FieldFacetRequest("objects", context.limit + EXTRA_TERM_COUNT)
        listed_counts = [
            FacetCount(build_prefix(context.anchor) + key, count)
            for key, count in count_rows_by_value(context.generation, "sentence", row_query, request)
            if _is_listed_term(key, context)
        ]
        return listed_counts[: context.limit]

    def get_object_keys(self, value: str) -> list[str]:
        return value.split(SEPARATOR, 1)

    def format_label(self, value: str, labels: Mapping[str, str]) -> str:
        return labels[self.get_object_keys(value)[-1]]

    def format_filter_label(self, value: str, labels: Mapping[str, str]) -> str:
        return " with ".join(labels[key] for key in self.get_object_keys(value))


@dataclass(frozen=True, kw_only=True)
class RelationFacet(ObjectKeyFacet):
    """Values are triples, `S|P|O`. With an anchor, it lists those whose subject or object is the anchor."""

    row_query: Query  # selects the facet's rows in the relation core
    is_negated: bool = False
    accepts_semantic_predicates: bool = False  # a filter `S|TREATS|O` matches every wording of TREATS

    core = "relation"

    def build_condition(self, value: str) -> ConditionTree:
        triple = parse_triple(value)
        if self.accepts_semantic_predicates and triple.predicate.isupper():
            field_queries = map(TermQuery, ("S", "semantic", "O"), triple, strict=True)
            return Condition("relation", match_all_of([*field_queries, NotQuery(NEGATED_QUERY)]))
        row_query = match_all_of([self.row_query, _build_triple_query(triple)])
        token_query = (
            TermQuery(self.name, triple.object_token) if is_listed_triple(self.name, triple) else None
        )
        return Condition("relation", row_query, token_query)

    def build_request(self, context: FacetContext) -> FieldFacetRequest:
        if context.anchor:
            return FieldFacetRequest(self.name, context.limit, build_prefix(context.anchor), context.contains)
        return FieldFacetRequest(get_triples_field(self.name), context.limit, contains=context.contains)

    def parse_counts(self, context: FacetContext, counts: ValueCounts) -> list[FacetCount]:
        # A relation from the anchor to itself has two tokens.
        return list(dict.fromkeys(FacetCount(Triple.decode(token).spo, count) for token, count in counts))

    def count_in_core(self, context: FacetContext) -> list[FacetCount]:
        anchor = context.anchor
        if not anchor:
            return self.parse_counts(context, self._count_tokens(context, "SPO", "", MATCH_ALL))
        counts = [
            *self._count_tokens(context, "PO", build_prefix(anchor, SUBJECT_MARKER), TermQuery("S", anchor)),
            *self._count_tokens(context, "SP", build_prefix(anchor, OBJECT_MARKER), TermQuery("O", anchor)),
        ]
        return self.parse_counts(context, sorted(counts, key=get_count_sort_key)[: context.limit])

    def get_object_keys(self, value: str) -> list[str]:
        triple = parse_triple(value)
        return [triple.subject, triple.object]

    def find_relation_indexes(self, value: str, annotation: Annotation) -> list[int]:
        triple = parse_triple(value)
        return [
            index
            for index, relation in enumerate(annotation.relations)
            if triple
            in (encode_triple(relation), (relation.subject, relation.semantic_predicate, relation.object))
        ]

    def format_label(self, value: str, labels: Mapping[str, str]) -> str:
        return join_phrase(self.format_phrase(value, labels))

    def format_phrase(self, value: str, labels: Mapping[str, str]) -> tuple[str, str, str]:
        subject_key, predicate, object_key = parse_triple(value)
        return format_relation_phrase(labels[subject_key], predicate, labels[object_key], self.is_negated)

    def _count_tokens(
        self, context: FacetContext, field: str, token_prefix: str, anchor_query: Query
    ) -> ValueCounts:
        """Count papers by `field` of the rows that match `anchor_query`, and prepend `token_prefix`."""
        counts = count_papers_by_value(
            context.generation,
            "relation",
            match_all_of([self.row_query, anchor_query, context.build_row_query("relation")]),
            FieldFacetRequest(field, context.limit, contains=context.contains),
            lambda value: _build_triple_query(Triple.decode(token_prefix + value)),
            lambda value: is_listed_triple(self.name, Triple.decode(token_prefix + value)),
        )
        return [(token_prefix + value, count) for value, count in counts]


def _is_listed_term(key: str, context: FacetContext) -> bool:
    """Return True unless `key` overlaps the anchor, or is general like "patient" and not searched for."""
    return (
        (bool(context.contains) or not is_general_term(key))
        and are_terms_disjoint(key, context.anchor)
        and (context.anchor_label == context.anchor or are_terms_disjoint(key, context.anchor_label))
    )


def parse_triple(value: str) -> Triple:
    """Return the triple for the filter value `S|P|O`, or raise `InputError`."""
    if value.count(SEPARATOR) != 2:
        raise InputError(f"{value!r} is not a relation. Write it as subject|predicate|object.")
    return Triple.decode(value)


def _build_triple_query(triple: Triple) -> Query:
    """Return the query for the rows of `triple` in the relation core."""
    return match_all_of(map(TermQuery, "SPO", triple, strict=True))


@lru_cache(maxsize=256)
def _get_language_name(code: str) -> str:
    """Return the English name for the ISO 639 `code`, or `code` if it is unknown."""
    if code == "en":  # most collections then never load the table
        return "English"
    from iso639 import Lang, is_language

    return str(Lang(code).name) if is_language(code) else code

"""The facets for statements, their groups and their wordings. `Facet` documents their methods."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from msgspec import structs

from facetry.errors import InputError
from facetry.models.annotation import ASSERTIONS, Annotation, Assertion
from facetry.models.families import get_family
from indexer.catalog.statements.extraction import TITLE_AND_FINDING_MOVES, Statement
from indexer.catalog.statements.general_terms import is_trivial_statement
from indexer.catalog.statements.tokens import STATEMENTS_FIELD, build_statement_tokens
from portal.search.collection import Collection
from portal.search.conditions import Condition, ConditionTree, build_conjunction
from portal.search.facets.base import AssertionCount, Facet, FacetContext, FacetCount, StatementDetails
from portal.search.facets.counts import (
    NO_LIMIT,
    FieldFacetRequest,
    ValueCounts,
    count_papers_by_value,
    count_prefixed_tokens,
    count_rows_by_value,
)
from portal.search.facets.statement_filters import StatementFilter
from portal.search.facets.statement_table import StatementTable, StatementTally
from portal.search.facets.types import ObjectKeyFacet, RelationFacet
from portal.text.relation_labels import join_phrase
from solr_config.field_values import (
    SEPARATOR,
    SUBJECT_MARKER,
    Triple,
    build_prefix,
    get_triples_field,
)
from solr_config.query import Query, TermQuery, TermsQuery, match_all_of, match_any_of

MAX_ANSWERS = 5  # of a group, unless a filter requires it
MAX_ANSWERS_IF_REQUIRED = 15
STATEMENT_ROW_FIELDS = ("paperId", "subjects", "subjectAspects", "family", "objects", "objectAspects")
NOTE_BY_ASSERTION = {"hedged": " (suggested)", "investigated": " (only studied)"}


@dataclass(frozen=True, kw_only=True)
class StatementFacet(RelationFacet):
    """Values are `subject|family|object`, for the statements with `assertion`.

    A fourth part selects another assertion. A filter also accepts a triple as worded.
    """

    assertion: Assertion

    reads_catalog = True

    def parse_statement(self, value: str) -> StatementFilter | None:
        return StatementFilter.from_value(value, self.assertion)

    def build_condition(self, value: str) -> ConditionTree:
        statement = self.parse_statement(value)
        return statement.build_condition() if statement else super().build_condition(value)

    def build_request(self, context: FacetContext) -> FieldFacetRequest:
        if context.anchor:
            return _build_anchor_request(context.anchor)
        # These are only candidates, since a paper's narrower statement also counts for a broader one.
        return FieldFacetRequest(get_triples_field(self.name), 2 * context.limit, contains=context.contains)

    def parse_counts(self, context: FacetContext, counts: ValueCounts) -> list[FacetCount]:
        if context.anchor:
            return self._select_values(context, _get_anchor_table(context, counts))
        prefixes = _list_candidate_prefixes(counts)
        paper_query = context.build_row_query("document")
        token_counts = count_prefixed_tokens(context.generation, paper_query, STATEMENTS_FIELD, prefixes)
        return self._select_values(context, StatementTable(token_counts, context.catalog))

    def count_in_core(self, context: FacetContext) -> list[FacetCount]:
        if context.anchor:
            return self._select_values(context, _build_anchor_table_from_rows(context))
        counts = count_papers_by_value(
            context.generation,
            "relation",
            match_all_of([TermQuery("assertion", self.assertion), context.build_row_query("relation")]),
            FieldFacetRequest("statement", 2 * context.limit, contains=context.contains),
            lambda value: TermQuery("statement", value),
        )
        prefixes = _list_candidate_prefixes(counts)
        keys = {prefix.partition(SEPARATOR)[0] for prefix in prefixes}
        return self._select_values(context, _build_table_from_rows(context, keys, prefixes))

    def get_object_keys(self, value: str) -> list[str]:
        statement = self.parse_statement(value)
        return _list_keys(statement) if statement else super().get_object_keys(value)

    def find_relation_indexes(self, value: str, annotation: Annotation) -> list[int]:
        if statement := self.parse_statement(value):
            return statement.find_relation_indexes(annotation)
        return super().find_relation_indexes(value, annotation)

    def format_filter_label(self, value: str, labels: Mapping[str, str]) -> str:
        statement = self.parse_statement(value)
        return self.format_label(value, labels) + (
            NOTE_BY_ASSERTION.get(statement.assertion, "") if statement else ""
        )

    def format_phrase(self, value: str, labels: Mapping[str, str]) -> tuple[str, str, str]:
        statement = self.parse_statement(value)
        return _format_phrase(statement, labels) if statement else super().format_phrase(value, labels)

    def _select_values(self, context: FacetContext, table: StatementTable) -> list[FacetCount]:
        """Return the values to list. A search for text finds the unlisted statements too."""
        if context.contains:
            tallies = [
                tally for tally in table.list_all_statements(self.assertion) if _contains(tally, context)
            ]
            tallies = table.rank_statements(tallies, self.assertion, context.limit)
        else:
            tallies = table.select_statements(self.assertion, context.limit)
        return [build_statement_count(tally, self.assertion) for tally in tallies]


class StatementGroupFacet(ObjectKeyFacet):
    """Values are `anchor|>|family` and `anchor|<|family`: a question, with statements as its answers."""

    core = "relation"
    reads_catalog = True

    def parse_statement(self, value: str) -> StatementFilter:
        return StatementFilter.from_group_value(value)

    def build_condition(self, value: str) -> ConditionTree:
        return self.parse_statement(value).build_condition()

    def build_request(self, context: FacetContext) -> FieldFacetRequest | None:
        return _build_anchor_request(context.anchor) if context.anchor else None

    def parse_counts(self, context: FacetContext, counts: ValueCounts) -> list[FacetCount]:
        return self._select_values(context, _get_anchor_table(context, counts))

    def count_in_core(self, context: FacetContext) -> list[FacetCount]:
        return self._select_values(context, _build_anchor_table_from_rows(context)) if context.anchor else []

    def normalize_search_text(self, text: str) -> str:
        return text.lower()

    def get_object_keys(self, value: str) -> list[str]:
        return _list_keys(self.parse_statement(value))

    def find_relation_indexes(self, value: str, annotation: Annotation) -> list[int]:
        return self.parse_statement(value).find_relation_indexes(annotation)

    def format_label(self, value: str, labels: Mapping[str, str]) -> str:
        statement = self.parse_statement(value)
        family = get_family(statement.families[0])
        return family.object_question if statement.subject else family.subject_question

    def format_filter_label(self, value: str, labels: Mapping[str, str]) -> str:
        statement = self.parse_statement(value)
        return join_phrase(_format_phrase(statement, labels)) + NOTE_BY_ASSERTION.get(statement.assertion, "")

    def _select_values(self, context: FacetContext, table: StatementTable) -> list[FacetCount]:
        """Return the groups to list, each with its first answers. Only a required one lists trivial ones."""
        counts, answer_lists = [], []
        for group, statements in table.list_groups():
            count = build_statement_count(group, "asserted")
            if not context.contains or context.contains in self.format_label(count.value, {}).lower():
                is_required = group.build_filter("asserted") in context.required_statements
                counts.append(count)
                specific = [tally for tally in statements if not is_trivial_statement(*tally.key[2:])]
                answer_lists.append(
                    (statements, MAX_ANSWERS_IF_REQUIRED)
                    if is_required
                    else (specific or statements, MAX_ANSWERS)
                )
            if len(counts) == context.limit:
                break
        return [
            count._replace(answers=tuple(build_statement_count(answer, "asserted") for answer in answers))
            for count, answers in zip(
                counts, table.rank_statement_lists(answer_lists, "asserted"), strict=True
            )
        ]


class WordingFacet(Facet):
    """Values are `subject|family|object|assertion|wording`, for the statement that was last required."""

    core = "relation"

    def build_condition(self, value: str) -> ConditionTree:
        statement, wording = _parse_wording_value(value)
        row_query = match_all_of([statement.build_row_query(), TermQuery("P", wording)])
        return build_conjunction([statement.build_condition(), Condition("relation", row_query)])

    def build_request(self, context: FacetContext) -> None:
        return None

    def count_in_core(self, context: FacetContext) -> list[FacetCount]:
        if not context.required_statements:
            return []
        statement = context.required_statements[-1]
        counts = count_papers_by_value(
            context.generation,
            "relation",
            match_all_of([statement.build_row_query(), context.build_row_query("relation")]),
            FieldFacetRequest("P", context.limit, contains=context.contains),
            lambda wording: TermQuery("P", wording),
        )
        return [
            FacetCount(build_prefix(statement.explicit_value) + wording, count) for wording, count in counts
        ]

    def get_object_keys(self, value: str) -> list[str]:
        return _list_keys(_parse_wording_value(value)[0])

    def find_relation_indexes(self, value: str, annotation: Annotation) -> list[int]:
        statement, wording = _parse_wording_value(value)
        indexes = statement.find_relation_indexes(annotation)
        return [index for index in indexes if annotation.relations[index].predicate == wording]

    def format_label(self, value: str, labels: Mapping[str, str]) -> str:
        return _parse_wording_value(value)[1]


def build_statement_count(tally: StatementTally, assertion: Assertion) -> FacetCount:
    """Return the facet value for the papers of `tally` with `assertion`, and its other assertions' counts."""
    statement = tally.build_filter(assertion)
    details = StatementDetails(
        list_assertion_counts(statement, tally.paper_counts),
        tally.collect_aspects(assertion),
        is_answer_subject=not tally.is_anchor_subject,
    )
    return FacetCount(statement.value, tally.paper_counts[assertion], statement=details)


def list_assertion_counts(
    statement: StatementFilter, paper_counts: Mapping[str, int]
) -> tuple[AssertionCount, ...]:
    """Return each assertion that `paper_counts` has papers for, with the filter that selects them."""
    variants = (
        structs.replace(statement, assertion=assertion) for assertion in ASSERTIONS if paper_counts[assertion]
    )
    return tuple(
        AssertionCount(variant.assertion, paper_counts[variant.assertion], variant.facet_name, variant.value)
        for variant in variants
    )


def fetch_anchor_table(collection: Collection, paper_query: Query, anchor: str) -> StatementTable:
    """Return the statements about `anchor` in the papers that match `paper_query`."""
    counts = count_rows_by_value(
        collection.generation, "document", paper_query, _build_anchor_request(anchor)
    )
    return StatementTable(counts, collection.catalog)


def _build_anchor_request(anchor: str) -> FieldFacetRequest:
    """Return the request for all tokens of `anchor`, which the three facets share."""
    return FieldFacetRequest(STATEMENTS_FIELD, NO_LIMIT, build_prefix(anchor))


def _get_anchor_table(context: FacetContext, counts: ValueCounts) -> StatementTable:
    """Return the table for the `counts` of `_build_anchor_request`, built once for each context."""
    if STATEMENTS_FIELD not in context.cache:
        context.cache[STATEMENTS_FIELD] = StatementTable(counts, context.catalog)
    table: StatementTable = context.cache[STATEMENTS_FIELD]
    return table


def _build_anchor_table_from_rows(context: FacetContext) -> StatementTable:
    return _build_table_from_rows(context, [context.anchor], [build_prefix(context.anchor)])


def _build_table_from_rows(
    context: FacetContext, keys: Iterable[str], prefixes: Sequence[str]
) -> StatementTable:
    """Return the table of the tokens with `prefixes`, computed from the result's relation rows of `keys`."""
    key_query: Query = match_any_of(TermsQuery(field, tuple(keys)) for field in ("subjects", "objects"))
    rows = context.generation.search_rows(
        "relation",
        filter=match_all_of([key_query, context.build_row_query("relation")]),
        fields=[*STATEMENT_ROW_FIELDS, "assertion", "moveType"],
        limit=context.generation.count_rows("relation", key_query),
    )
    statements_by_paper = defaultdict(list)
    for row in rows:
        statements_by_paper[row["paperId"]].append(_parse_statement_row(row))
    prefix_tuple = tuple(prefixes)
    token_counts = Counter(
        token
        for statements in statements_by_paper.values()
        for token in build_statement_tokens(statements)
        if token.startswith(prefix_tuple)
    )
    return StatementTable(list(token_counts.items()), context.catalog)


def _parse_statement_row(row: Mapping[str, Any]) -> Statement:
    """Return the statement that a `row` of the relation core holds."""
    subjects, objects = (
        dict(zip(row[f"{role}s"], row.get(f"{role}Aspects") or [""] * len(row[f"{role}s"]), strict=True))
        for role in ("subject", "object")
    )
    return Statement(
        subjects, row["family"], objects, row["assertion"], row.get("moveType") in TITLE_AND_FINDING_MOVES
    )


def _list_candidate_prefixes(counts: ValueCounts) -> list[str]:
    """Return the token prefixes of the encoded statements in `counts`."""
    triples = (Triple.decode(value) for value, _ in counts)
    return [build_prefix(subject, SUBJECT_MARKER, family, object) for subject, family, object in triples]


def _contains(tally: StatementTally, context: FacetContext) -> bool:
    """Return True if the text that `context` searches for is in the family or an argument but the anchor."""
    first_key, _, family, answer = tally.key
    words = f"{'' if context.anchor else first_key} {get_family(family).label} {answer}"
    return context.contains in words


def _list_keys(statement: StatementFilter) -> list[str]:
    return [key for key in (statement.subject, statement.object) if key]


def _format_phrase(statement: StatementFilter, labels: Mapping[str, str]) -> tuple[str, str, str]:
    """Return (subject, verb, object) for `statement`, with "something" for an open argument."""
    subject, object = (labels[key] if key else "something" for key in (statement.subject, statement.object))
    return subject, statement.verb, object


def _parse_wording_value(value: str) -> tuple[StatementFilter, str]:
    """Return the statement and the wording in `value`, or raise `InputError`."""
    statement_value, _, wording = value.rpartition(SEPARATOR)
    if value.count(SEPARATOR) != 4 or not (
        statement := StatementFilter.from_value(statement_value, "asserted")
    ):
        raise InputError(f"{value!r} is not a wording. Write it as subject|family|object|assertion|wording.")
    return statement, wording

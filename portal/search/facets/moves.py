"""The facet for the rhetorical moves of an abstract. `Facet` documents its methods."""

from collections import Counter
from collections.abc import Mapping

from facetry.errors import InputError
from portal.search.conditions import Condition, ConditionTree, to_document_query, to_sentence_query
from portal.search.facets.base import Facet, FacetContext, FacetCount
from portal.search.facets.counts import NO_LIMIT, FieldFacetRequest, ValueCounts, count_subqueries
from portal.search.query.builders import build_field_condition
from solr_config.field_values import MOVE_GROUPS, SEPARATOR, build_prefix, decode_move
from solr_config.query import MATCH_ALL, PrefixQuery, Query, TermQuery, TermsQuery, match_all_of

PAGE_LABEL_BY_GROUP = {
    "background": "Background",
    "objective": "Objectives",
    "method": "Methods",
    "result": "Results",
    "conclusion": "Conclusions",
    "findings": "Findings",
}


class MoveFacet(Facet):
    """Values are `group`, `group|anchor` and `group||query text`, for a group of `MOVE_GROUPS`.

    They select the papers that have such a sentence, that mention the anchor in one, or that have the
    query's words in one.
    """

    core = "sentence"

    def build_condition(self, value: str) -> ConditionTree:
        group, anchor, query_text = _parse_value(value)
        if query_text and (text_condition := build_field_condition(query_text, group)):
            return text_condition
        anchor_query = TermQuery("objects", anchor) if anchor else MATCH_ALL
        row_query = match_all_of([TermsQuery("moveType", MOVE_GROUPS[group]), anchor_query])
        return Condition("sentence", row_query, PrefixQuery("moves", build_prefix(anchor, group)))

    def build_request(self, context: FacetContext) -> FieldFacetRequest | None:
        if context.query_text:
            return None
        return FieldFacetRequest("moves", NO_LIMIT, build_prefix(context.anchor))

    def parse_counts(self, context: FacetContext, counts: ValueCounts) -> list[FacetCount]:
        paper_counts: Counter[str] = Counter()
        sentence_counts: Counter[str] = Counter()
        for token, paper_count in counts:
            group, sentences_per_paper = decode_move(token)
            paper_counts[group] += paper_count
            sentence_counts[group] += paper_count * sentences_per_paper
        return [
            FacetCount(_encode_value(group, context), paper_counts[group], sentence_counts[group])
            for group in MOVE_GROUPS
            if paper_counts[group]
        ]

    def count_in_core(self, context: FacetContext) -> list[FacetCount]:
        core = "document" if context.query_text else "sentence"
        counts = self._count_groups(context, core, context.build_row_query(core))
        return [
            FacetCount(value, paper_count, row_count if core == "sentence" else None)
            for value, (paper_count, row_count) in counts.items()
            if paper_count
        ]

    def count_sentences(self, context: FacetContext, sentence_query: Query) -> list[FacetCount]:
        counts = self._count_groups(context, "sentence", sentence_query)
        return [FacetCount(value, row_count) for value, (_, row_count) in counts.items() if row_count]

    def get_object_keys(self, value: str) -> list[str]:
        _, anchor, _ = _parse_value(value)
        return [anchor] if anchor else []

    def get_moves(self, value: str) -> tuple[str, ...]:
        return MOVE_GROUPS[_parse_value(value)[0]]

    def format_label(self, value: str, labels: Mapping[str, str]) -> str:
        return _parse_value(value)[0]

    def format_page_label(self, value: str, label: str) -> str:
        return PAGE_LABEL_BY_GROUP[label]

    def format_filter_label(self, value: str, labels: Mapping[str, str]) -> str:
        group, anchor, query_text = _parse_value(value)
        if anchor or query_text:
            return f"{labels[anchor] if anchor else query_text} in the {group}"
        return f"has {group}"

    def _count_groups(self, context: FacetContext, core: str, row_query: Query) -> dict[str, tuple[int, int]]:
        """Return (paper count, row count) for each group's value, among `row_query`'s rows of `core`."""
        to_query = to_document_query if core == "document" else to_sentence_query
        values = [_encode_value(group, context) for group in MOVE_GROUPS]
        subqueries = {value: to_query(self.build_condition(value), context.generation) for value in values}
        return count_subqueries(context.generation, core, row_query, subqueries)


def _parse_value(value: str) -> tuple[str, str, str]:
    """Return the group, the anchor and the query text of `value`, or raise `InputError`."""
    group, _, remainder = value.partition(SEPARATOR)
    anchor, _, query_text = remainder.partition(SEPARATOR)
    if group not in MOVE_GROUPS:
        raise InputError(f"{group!r} is not a move. The moves are {', '.join(MOVE_GROUPS)}.")
    return group, anchor, query_text


def _encode_value(group: str, context: FacetContext) -> str:
    """Return the value for `group` with the anchor, or else the query text, of `context`."""
    if context.anchor:
        return f"{group}|{context.anchor}"
    return f"{group}||{context.query_text}" if context.query_text else group

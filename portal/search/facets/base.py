"""The interface of a facet, with the defaults for a metadata field of the document core."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, NamedTuple

from facetry.models.annotation import Annotation, Assertion
from indexer.catalog.reader import Catalog
from portal.search.conditions import Condition, ConditionTree
from portal.search.facets.counts import MISSING_VALUE, FieldFacetRequest, ValueCounts
from portal.search.facets.statement_filters import StatementFilter
from portal.text.aspect_labels import Aspects
from solr_config.generation import Generation
from solr_config.query import NotQuery, Query, RangeQuery, TermQuery

# The verb after a count of papers: singular and plural.
VERBS_BY_ASSERTION = {
    "asserted": ("asserts", "assert"),
    "hedged": ("suggests", "suggest"),
    "investigated": ("only studies", "only study"),
    "negated": ("denies", "deny"),
}


class AssertionCount(NamedTuple):
    """The papers that have a statement with `assertion`, and the filter that selects them."""

    assertion: Assertion
    paper_count: int
    facet: str
    value: str

    @property
    def label(self) -> str:
        """The count with its verb: "3 suggest", "1 denies"."""
        return f"{self.paper_count:,} {VERBS_BY_ASSERTION[self.assertion][self.paper_count != 1]}"


class StatementDetails(NamedTuple):
    """What a statement shows beside its paper count."""

    assertions: tuple[AssertionCount, ...]  # those that have papers
    aspects: tuple[Aspects, Aspects]  # of the subject and of the object
    is_answer_subject: bool  # the argument that is not the anchor is the subject


class FacetCount(NamedTuple):
    """The size of the result after requiring `value`."""

    value: str
    paper_count: int  # in the sentences view, sentences
    sentence_count: int | None = None  # only for moves
    statement: StatementDetails | None = None
    answers: tuple[FacetCount, ...] = ()  # the values of `Facet.answer_facet` under this one


@dataclass(frozen=True)
class FacetContext:
    """The result for which facets are counted, and which of their values are requested."""

    generation: Generation
    build_row_query: Callable[[str], Query]  # from a core to the query for the result's rows in it
    anchor: str  # the key of the object that the facets describe, if any
    query_text: str  # set only if the query has words and no anchor
    limit: int
    contains: str = ""  # count only the values that contain this text
    includes_all_anchor_papers: bool = False  # then counting the anchor's sentences needs no join
    catalog: Catalog = field(kw_only=True)
    anchor_label: str = ""  # normalized; it can differ from the key: "migraine" for "migraine disorder"
    required_statements: tuple[StatementFilter, ...] = ()
    cache: dict[str, Any] = field(default_factory=dict)  # for work that several facets share


@dataclass(frozen=True)
class Facet:
    """A facet on the document core's field `name`. Subclasses override what differs for their values.

    In the formatting methods, `labels` maps each key from `get_object_keys` to that object's label.
    """

    name: str
    title: str
    anchored_title: str = ""  # replaces `title` if the search has an anchor
    counts_missing: bool = False  # also count the papers without a value
    parent_facet: str = ""  # the facet under whose values this facet's values are nested
    answer_facet: str = ""  # the facet of the answers that each value lists

    core: ClassVar[str] = "document"  # in which the intersect engine counts the values
    reads_catalog: ClassVar[bool] = False  # then `count_in_core` must run in the request's own thread
    has_second_request: ClassVar[bool] = False  # `parse_counts` can query Solr, and so runs in a thread
    has_term_values: ClassVar[bool] = False  # its values can be subterms, and be sorted by distinctiveness

    def build_condition(self, value: str) -> ConditionTree:
        """Return the condition of a filter on `value`. Raises `InputError` for a malformed value."""
        query = NotQuery(RangeQuery(self.name)) if value == MISSING_VALUE else TermQuery(self.name, value)
        return Condition("document", query)

    def build_request(self, context: FacetContext) -> FieldFacetRequest | None:
        """Return the request that counts the values on the document core, or None if it cannot."""
        include_missing = self.counts_missing and not context.contains
        return FieldFacetRequest(
            self.name, context.limit, contains=context.contains, include_missing=include_missing
        )

    def parse_counts(self, context: FacetContext, counts: ValueCounts) -> list[FacetCount]:
        """Convert Solr's `counts` for the request from `build_request` to counts of this facet's values."""
        return [FacetCount(value, count) for value, count in counts]

    def count_in_core(self, context: FacetContext) -> list[FacetCount]:
        """Count the values in the child core `core`, without the tokens on the document rows."""
        raise NotImplementedError

    def count_sentences(self, context: FacetContext, sentence_query: Query) -> list[FacetCount] | None:
        """Count the values among the sentences of `sentence_query`. Returns None for a paper-level facet."""
        return None

    def normalize_search_text(self, text: str) -> str:
        """Return the user's `text` in the form in which this facet's values would contain it."""
        return text

    def get_object_keys(self, value: str) -> list[str]:
        """Return the keys of the objects that `value` names."""
        return []

    def get_moves(self, value: str) -> tuple[str, ...]:
        """Return the moves of the sentences that a filter on `value` selects, if it selects by move."""
        return ()

    def find_relation_indexes(self, value: str, annotation: Annotation) -> list[int]:
        """Return the indexes of the relations of `annotation` that a filter on `value` selects."""
        return []

    def parse_statement(self, value: str) -> StatementFilter | None:
        """Return the statements that a filter on `value` selects, if it selects by family."""
        return None

    def get_parent_values(self, values: Iterable[str], catalog: Catalog) -> Mapping[str, list[str]]:
        """Return the values of `parent_facet` under which each of `values` is nested."""
        return {}

    def get_title(self, is_anchored: bool) -> str:
        """Return the heading of the facet's list on a page."""
        return self.anchored_title if is_anchored and self.anchored_title else self.title

    def format_label(self, value: str, labels: Mapping[str, str]) -> str:
        """Return the label of `value` in the facet's list, as the API gives it."""
        return value or "unknown"

    def format_page_label(self, value: str, label: str) -> str:
        """Return the text that a page shows for `value`, whose `format_label` is `label`."""
        return label

    def format_filter_label(self, value: str, labels: Mapping[str, str]) -> str:
        """Return the label of `value` as an active filter, where it must also name its anchor."""
        return self.format_label(value, labels)

    def format_phrase(self, value: str, labels: Mapping[str, str]) -> tuple[str, str, str] | None:
        """Return the label of a relation as (subject, verb or preposition, object). Otherwise None."""
        return None

    def find_usual_phrases(
        self, values: Sequence[str], labels: Mapping[str, str], catalog: Catalog
    ) -> Mapping[str, tuple[str, str, str]]:
        """Return the phrase that replaces `format_phrase` in a list, for those of `values` that have one."""
        return {}

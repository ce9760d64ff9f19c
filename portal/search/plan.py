"""A search resolved against one collection. Every page that has a query or filters starts from a plan."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from operator import attrgetter
from pathlib import Path

from portal.search.collection import Collection
from portal.search.conditions import (
    ConditionTree,
    NotCondition,
    build_conjunction,
    build_disjunction,
    implies_tree,
    iter_conditions,
    join_from_documents,
    to_document_query,
    to_sentence_query,
)
from portal.search.facets.base import FacetContext
from portal.search.facets.registry import get_facet
from portal.search.intersection import select_paper_ids
from portal.search.notices import list_search_notices
from portal.search.query.analysis import AnalyzedQuery
from portal.search.query.analyzer import analyze_query
from portal.search.query.builders import (
    build_field_condition,
    build_object_condition,
    build_paper_ids_condition,
)
from portal.search.state import FacetFilter, Search
from portal.search.stored_filters import STORED_FILTERS, get_stored_filters
from solr_config.query import NotQuery, Query, TermQuery, TermsQuery, match_all_of

LEADING_PAPER_COUNT = 40  # the same for every page, so that paging repeats no paper
RELATED_RESULT_SIZE = 200


@dataclass(frozen=True)
class SearchPlan:
    """The conditions and Solr queries of `search` in `collection`, each computed on first use."""

    collection: Collection
    search: Search
    model_directory: Path | None = None  # `Settings.cache`; without it, ranking uses no embeddings
    parameter_notices: tuple[str, ...] = ()  # about the request that `search` was read from

    @cached_property
    def analyzed_query(self) -> AnalyzedQuery:
        return analyze_query(self.search, self.collection)

    @cached_property
    def notices(self) -> list[str]:
        """One sentence for each part of the request that is not used as written."""
        return [*self.parameter_notices, *list_search_notices(self.search, self.analyzed_query)]

    @cached_property
    def leading_paper_ids(self) -> list[str]:
        """The papers that passage search ranks first for the query's free text, whether they match or not.

        With `match=related` they are a part of the result, and so depend on no facet's filter.
        """
        if self.search.match == "related":
            scope = self.search.replace(filters=get_stored_filters(self.search))
            return self.with_search(scope).rank_papers(RELATED_RESULT_SIZE)
        return self.rank_papers(LEADING_PAPER_COUNT)

    @cached_property
    def query_condition(self) -> ConditionTree:
        """The condition of the query text, with the related papers if the search includes them."""
        condition = self.analyzed_query.condition
        if self.search.match == "related" and self.leading_paper_ids:
            return build_disjunction([condition, build_paper_ids_condition(self.leading_paper_ids)])
        return condition

    @cached_property
    def filter_conditions(self) -> list[tuple[tuple[FacetFilter, ...], ConditionTree]]:
        """(filters, condition) for each filter, except that the alternatives of one facet share an entry."""
        groups: dict[str | FacetFilter, list[FacetFilter]] = defaultdict(list)
        for facet_filter in self.search.filters:
            groups[facet_filter.facet if facet_filter.mode == "any" else facet_filter].append(facet_filter)
        return [
            (
                tuple(group),
                build_disjunction(_build_filter_condition(active, self.collection) for active in group),
            )
            for group in groups.values()
        ]

    @cached_property
    def condition(self) -> ConditionTree:
        """The conjunction of the query text and all filters."""
        return build_conjunction([self.query_condition, *(tree for _, tree in self.filter_conditions)])

    @cached_property
    def paper_query(self) -> Query:
        """The query on the document core for the matching papers."""
        generation = self.collection.generation
        if self.search.engine == "intersect":
            return TermsQuery("paperId", tuple(sorted(select_paper_ids(self.condition, generation))))
        return to_document_query(self.condition, generation)

    @cached_property
    def sentence_query(self) -> Query:
        """The query for the abstract sentences in which the query text and the filters hold together."""
        query = to_sentence_query(self.condition, self.collection.generation)
        leaves = iter_conditions(self.condition)
        if any(is_positive and condition.core == "relation" for condition, is_positive in leaves):
            return query  # a relation is counted in a title too
        return match_all_of([query, NotQuery(TermQuery("moveType", "title"))])

    def build_row_query(self, core: str) -> Query:
        """Return the query for all rows of `core` that belong to the matching papers."""
        if self.search.engine == "intersect":
            return self.paper_query
        return join_from_documents(self.paper_query, core, self.collection.generation)

    def create_facet_context(self, limit: int, contains: str = "") -> FacetContext:
        """Return the context for counting up to `limit` values of a facet that contain `contains`."""
        anchor, query_text = self.analyzed_query.anchor, self.search.q
        has_only_text = (
            not anchor and self.analyzed_query.phrases and build_field_condition(query_text, "result")
        )
        return FacetContext(
            self.collection.generation,
            self.build_row_query,
            anchor,
            query_text if has_only_text else "",
            limit,
            contains,
            catalog=self.collection.catalog,
            includes_all_anchor_papers=(
                self.search.engine == "fast"
                and implies_tree(build_object_condition([anchor]), self.condition)
            ),
        )

    def with_search(self, search: Search) -> SearchPlan:
        """Return the plan for `search` in the same collection."""
        plan = SearchPlan(self.collection, search, self.model_directory)
        if "analyzed_query" in vars(self) and _get_query_options(search) == _get_query_options(self.search):
            vars(plan)["analyzed_query"] = self.analyzed_query
        return plan

    def rank_papers(self, limit: int) -> list[str]:
        """Return the ids of the `limit` papers that passage search ranks first; none without free text."""
        query = self.analyzed_query
        if not query.has_free_text:
            return []
        from portal.search.passages.ranking import rank_passages  # many commands need no NumPy

        ranking = rank_passages(
            self,
            query.text,
            limit,
            model_directory=self.model_directory,
            paper_filter=to_document_query(query.constraint, self.collection.generation),
            max_per_paper=1,
            with_text=False,
        )
        return list(ranking.paper_scores)


_get_query_options = attrgetter("q", "anchor", "meaning", "synonyms", "narrower")  # all that analysis reads


def _build_filter_condition(facet_filter: FacetFilter, collection: Collection) -> ConditionTree:
    """Return the condition of `facet_filter`, negated if the filter excludes its value."""
    if stored_filter := STORED_FILTERS.get(facet_filter.facet):
        condition = stored_filter.build_condition(collection, facet_filter.value)
    else:
        condition = get_facet(facet_filter.facet).build_condition(facet_filter.value)
    return NotCondition(condition) if facet_filter.mode == "exclude" else condition

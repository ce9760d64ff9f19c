"""Executing a search: one page of papers or sentences, with its facets."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial

from portal.search.conditions import (
    ALWAYS,
    NotCondition,
    build_conjunction,
    build_disjunction,
    iter_conditions,
    rewrite_conditions,
    to_document_query,
)
from portal.search.facets.base import FacetCount
from portal.search.facets.counter import FacetCounter, count_collection_facets
from portal.search.facets.registry import FACETS, get_facet
from portal.search.facets.values import (
    ActiveFilter,
    FacetValue,
    build_facet_values,
    build_sidebar_values,
    describe_active_filters,
)
from portal.search.hits import SearchHit, build_hits
from portal.search.plan import LEADING_PAPER_COUNT, SearchPlan
from portal.search.query.analysis import AnalyzedLine
from portal.search.query.dates import build_undecidable_condition
from portal.search.query.parser import is_plain_query, quote_text
from portal.search.query.syntax.tags import FIELD_BY_PREFIX
from portal.search.ranking import build_paper_ranking_query, build_sort_clause
from portal.search.sentence_results import count_sentence_facets, search_sentences
from portal.search.state import FacetFilter, Search
from portal.search.stored_filters import get_stored_filters
from solr_config.query import MATCH_ALL, Query

DEFAULT_FACET_LIMIT = 10
FACET_PAGE_LIMIT = 200
IDS_PER_REQUEST = 20_000
MIN_FREQUENT_TERM_PAPERS = 10


@dataclass(frozen=True)
class SearchResults:
    """One page of hits, with the totals and facets of the whole result."""

    plan: SearchPlan
    total: int  # papers; in the sentences view, sentences, which the facets then count too
    paper_count: int
    hits: list[SearchHit]
    wait_for_facets: Callable[[], dict[str, list[FacetValue]]]
    active_filters: list[ActiveFilter]
    undated_count: int  # papers that a date condition excludes only because their date is missing or vague

    @cached_property
    def facets(self) -> dict[str, list[FacetValue]]:
        """The values of each requested facet. After `start_search`, the first use blocks."""
        return self.wait_for_facets()

    @cached_property
    def related_hits(self) -> list[SearchHit]:
        """The best papers that match only a part of the query, as many as fill the first page."""
        plan, search = self.plan, self.plan.search
        if self.total >= search.limit or (search.page, search.view, search.match) != (1, "papers", "exact"):
            return []
        has_enough_leading_ids = search.limit <= LEADING_PAPER_COUNT
        ranked_ids = plan.leading_paper_ids if has_enough_leading_ids else plan.rank_papers(search.limit)
        exact_ids = {hit.paper.id for hit in self.hits}
        related_ids = [paper_id for paper_id in ranked_ids if paper_id not in exact_ids]
        return build_hits(plan, related_ids[: search.limit - self.total])

    @cached_property
    def line_counts(self) -> list[tuple[AnalyzedLine, int]]:
        """Each line of a strategy, with the number of its papers before any filter."""
        generation = self.plan.collection.generation
        return [
            (line, generation.count_rows("document", to_document_query(line.condition, generation)))
            for line in self.plan.analyzed_query.lines
        ]

    @property
    def related_search(self) -> Search:
        """The search that includes the related papers, with the present filters as a part of its query.

        The related papers were ranked under these filters, whereas a later filter must only narrow them.
        """
        search = self.plan.search
        stored_filters = get_stored_filters(search)
        groups = [filters for filters, _ in self.plan.filter_conditions if filters[0] not in stored_filters]
        clauses = [*map(_format_filter_clause, groups)]
        is_grouped = not clauses or is_plain_query(search.q)
        query = " ".join([search.q if is_grouped else f"({search.q})", *clauses])
        return search.replace(q=query, filters=stored_filters, match="related")


def execute_search(
    plan: SearchPlan, facet_names: Sequence[str] | None = None, facet_limit: int = DEFAULT_FACET_LIMIT
) -> SearchResults:
    """Return the page of results for `plan`, with up to `facet_limit` values of each of `facet_names`.

    By default these are the facets that the search requests.
    """
    results = start_search(plan, facet_names, facet_limit)
    results.facets  # noqa: B018 - evaluated now, since the results can outlive the open collection
    return results


def start_search(
    plan: SearchPlan, facet_names: Sequence[str] | None = None, facet_limit: int = DEFAULT_FACET_LIMIT
) -> SearchResults:
    """Return the results of `execute_search` once the hits are built, while Solr still counts the facets."""
    if facet_names is None:
        facet_names = _list_requested_facets(plan.search)
    wait_for_counts: Callable[[], dict[str, list[FacetCount]]]
    if plan.search.view == "sentences":
        wait_for_counts = partial(count_sentence_facets, plan, facet_names, facet_limit)
    elif not facet_names:
        wait_for_counts = dict
    elif plan.condition == ALWAYS and plan.search.engine == "fast":
        wait_for_counts = partial(count_collection_facets, plan, tuple(facet_names), facet_limit)
    else:
        wait_for_counts = FacetCounter(plan, facet_names, facet_limit).wait_for_counts
    if plan.search.view == "sentences":
        hits, total, paper_count = search_sentences(plan)
    else:
        hits, paper_count = _search_papers(plan)
        total = paper_count
    return SearchResults(
        plan,
        total,
        paper_count,
        hits,
        lambda: build_sidebar_values(plan, wait_for_counts(), facet_limit),
        describe_active_filters(plan),
        _count_undated_papers(plan),
    )


def count_matching_papers(plan: SearchPlan) -> int:
    """Return the number of papers that match `plan`."""
    return plan.collection.generation.count_rows("document", plan.paper_query)


def list_facet_values(
    plan: SearchPlan, facet_name: str, contains: str = "", limit: int = FACET_PAGE_LIMIT
) -> list[FacetValue]:
    """Return the `limit` most frequent values of a facet in the result that contain the text `contains`."""
    contains = get_facet(facet_name).normalize_search_text(" ".join(contains.split()))
    counts = FacetCounter(plan, [facet_name], limit, contains, extra_term_count=0).wait_for_counts()
    return build_facet_values(plan, counts)[facet_name]


def iter_paper_ids(plan: SearchPlan) -> Iterator[str]:
    """Yield the ids of all papers that match `plan` in its sort order, beyond the paging limit too."""
    ranking_query, sort = _build_ranking(plan)
    cursor = "*"
    while True:
        response = plan.collection.generation.execute_query(
            "document",
            ranking_query,
            filter=plan.paper_query,
            params={"cursorMark": cursor},
            sort=f"{sort}, id asc",  # a cursor needs the unique key
            fields="paperId",
            limit=IDS_PER_REQUEST,
        )
        yield from response.paper_ids
        if len(response.rows) < IDS_PER_REQUEST:
            return
        cursor = response.next_cursor


def _list_requested_facets(search: Search) -> list[str]:
    """Return the names in the `facets` parameter of `search`, or raise `InputError` for an unknown one."""
    names = {get_facet(name).name for name in re.findall(r"[^\s,]+", search.facets) if name != "none"}
    return [name for name in FACETS if name in names or not search.facets]


def _format_filter_clause(filters: Sequence[FacetFilter]) -> str:
    """Return one filter, or the alternatives of one facet, in the query language."""
    text = " OR ".join(
        f"facet:{quote_text(f'{name}:{value}')}"
        if name.lower() in FIELD_BY_PREFIX
        else f"{name}:{quote_text(value)}"
        for name, value in ((facet_filter.facet, facet_filter.value) for facet_filter in filters)
    )
    return f"NOT {text}" if filters[0].mode == "exclude" else f"({text})" if len(filters) > 1 else text


def _search_papers(plan: SearchPlan) -> tuple[list[SearchHit], int]:
    """Return the hits on the page that `plan` requests, and the number of matching papers."""
    ranking_query, sort = _build_ranking(plan)
    response = plan.collection.generation.execute_query(
        "document",
        ranking_query,
        filter=plan.paper_query,
        sort=sort,
        fields="paperId",
        offset=plan.search.offset,
        limit=plan.search.limit,
    )
    return build_hits(plan, response.paper_ids), response.total


def _build_ranking(plan: SearchPlan) -> tuple[Query, str]:
    """Return the scoring query and the sort clause of `plan`. A sort by date needs no scores."""
    sort = build_sort_clause(plan.search.sort, plan.analyzed_query)
    if not sort.startswith("score"):
        return MATCH_ALL, sort
    query = plan.analyzed_query
    # For one frequent term, its weight in each paper ranks as well as passage search, in half the time.
    is_one_term = len(query.terms) == 1 and query.text == query.terms[0].text and plan.search.match == "exact"
    is_frequent_term = is_one_term and query.terms[0].sense.paper_count >= MIN_FREQUENT_TERM_PAPERS
    leading_ids = () if is_frequent_term else plan.leading_paper_ids
    return build_paper_ranking_query(query, plan.collection, leading_ids), sort


def _count_undated_papers(plan: SearchPlan) -> int:
    """Return the number of papers that would match if their missing or vague date passed the conditions."""
    undecidable_by_leaf = {
        leaf: undecidable
        for leaf, is_positive in iter_conditions(plan.condition)
        if is_positive and (undecidable := build_undecidable_condition(leaf))
    }
    if not undecidable_by_leaf:
        return 0
    relaxed_tree = rewrite_conditions(
        plan.condition,
        lambda leaf: (
            build_disjunction([leaf, undecidable_by_leaf[leaf]]) if leaf in undecidable_by_leaf else leaf
        ),
    )
    tree = build_conjunction([relaxed_tree, NotCondition(plan.condition)])
    generation = plan.collection.generation
    return generation.count_rows("document", to_document_query(tree, generation))

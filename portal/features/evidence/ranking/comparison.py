"""Compares the evidence methods by result set size, overlap and recall of the cited papers."""

from itertools import combinations_with_replacement

import msgspec
from msgspec import Struct

from portal.features.evidence.finder import SHORTLIST_SIZE, EvidenceFinder
from portal.features.evidence.paper_counts import count_papers_by_query
from portal.features.evidence.ranking.ranker import Decisions
from portal.features.evidence.request import EVIDENCE_METHODS, EvidenceMethod
from solr_config.query import MATCH_ALL, NotQuery, Query, TermsQuery, match_all_of, match_any_of


class MethodComparison(Struct, frozen=True):
    """The result set of one method, compared with those of the others."""

    method: EvidenceMethod
    paper_count: int = msgspec.field(name="count")
    overlap_by_method: dict[EvidenceMethod, int] = msgspec.field(name="shared")
    unique_count: int = msgspec.field(name="only")  # papers that no other method retrieves
    recovered_count: int = msgspec.field(name="recovered")  # cited papers that the method retrieves


def build_method_queries(
    finder: EvidenceFinder, fusion_limit: int = SHORTLIST_SIZE
) -> dict[EvidenceMethod, Query]:
    """Return a query for each method's result set. That of the fusion is its top `fusion_limit` papers."""
    fusion_ranking = (
        finder if finder.request.method == "fusion" else finder.replace_request(method="fusion")
    ).ranking
    fusion_query = TermsQuery("paperId", tuple(fusion_ranking.get_paper_ids(0, fusion_limit)))
    return {"fusion": fusion_query, **finder.baseline_queries}


def compare_methods(finder: EvidenceFinder) -> list[MethodComparison]:
    """Return one comparison row for each method, for the request of `finder`."""
    queries = build_method_queries(finder)
    subqueries: dict[EvidenceMethod | frozenset[EvidenceMethod], Query] = {}
    for pair in combinations_with_replacement(EVIDENCE_METHODS, 2):  # a pair's intersection
        subqueries[frozenset(pair)] = match_all_of([queries[method] for method in pair])
    for method in EVIDENCE_METHODS:  # the papers that only one method retrieves
        other_methods_query = match_any_of(queries[other] for other in EVIDENCE_METHODS if other != method)
        subqueries[method] = match_all_of([queries[method], NotQuery(other_methods_query)])
    paper_counts = count_papers_by_query(finder.collection, subqueries, finder.candidate_filter)
    recovered_counts = _count_recovered_citations(finder)
    return [
        MethodComparison(
            method=method,
            paper_count=paper_counts[frozenset([method])],
            overlap_by_method={other: paper_counts[frozenset([method, other])] for other in EVIDENCE_METHODS},
            unique_count=paper_counts[method],
            recovered_count=recovered_counts[method],
        )
        for method in EVIDENCE_METHODS
    ]


def _count_recovered_citations(finder: EvidenceFinder) -> dict[EvidenceMethod, int]:
    """Return the number of cited papers that each method retrieves.

    Dates and filters are ignored, since cited papers are older. The fusion does not get them as feedback.
    """
    if not (cited_ids := finder.cited.paper_ids):
        return dict.fromkeys(EVIDENCE_METHODS, 0)
    decisions = Decisions(finder.relevant.paper_ids, finder.irrelevant.paper_ids)
    fusion_ids = finder.rank_papers(MATCH_ALL, decisions, is_fused=True).get_paper_ids(0, SHORTLIST_SIZE)
    queries: dict[EvidenceMethod, Query] = {
        "fusion": TermsQuery("paperId", tuple(fusion_ids)),
        **finder.baseline_queries,
    }
    return count_papers_by_query(finder.collection, queries, TermsQuery("paperId", cited_ids))

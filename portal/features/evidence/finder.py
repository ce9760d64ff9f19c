"""Executes one evidence request against a collection, under the filters of a search plan."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from msgspec import structs

from facetry.errors import InputError
from portal.features.evidence.explanation.candidates import EvidenceCandidate, explain_candidates
from portal.features.evidence.identifiers import ResolvedIdentifiers, resolve_identifiers
from portal.features.evidence.notes import list_notes
from portal.features.evidence.pubmed_query import build_pubmed_query
from portal.features.evidence.ranking.baselines import (
    KeywordSelection,
    build_concept_query,
    build_relation_query,
    has_recognized_terms,
    select_keywords,
)
from portal.features.evidence.ranking.ranker import Decisions, Ranking, rank_candidates
from portal.features.evidence.request import EvidenceMethod, EvidenceRequest
from portal.features.evidence.statement.analyzer import AnalyzedStatement, analyze_statement
from portal.features.evidence.statement.terms import StatementTerm
from portal.search.collection import Collection
from portal.search.conditions import to_document_query
from portal.search.plan import SearchPlan
from portal.search.state import FacetFilter
from solr_config.query import (
    MATCH_ALL,
    NotQuery,
    Query,
    RangeQuery,
    TermQuery,
    TermsQuery,
    match_all_of,
    match_any_of,
)

# The papers that a committee screens: the length of an export, and the fusion's set in a comparison.
SHORTLIST_SIZE = 200
MAX_EXPORT_SIZE = 1000  # candidates for each statement
CAVEAT = (
    "A search of one collection does not replace a systematic search, "
    "and a paper's rank is no appraisal of its quality or of what it shows."
)
_UNDATED_QUERY = NotQuery(RangeQuery("year"))


@dataclass(frozen=True)
class EvidenceFinder:
    """The results of one evidence request. Each is computed on first access and then cached."""

    plan: SearchPlan
    request: EvidenceRequest
    model_directory: Path  # `Settings.cache`, which holds the embedding model

    def __post_init__(self) -> None:
        if not self.request.statement:
            raise InputError("Give a statement, such as a guideline's recommendation.")

    @property
    def collection(self) -> Collection:
        return self.plan.collection

    @cached_property
    def analyzed_statement(self) -> AnalyzedStatement:
        """The terms and claims of the request."""
        return analyze_statement(self.request, self.collection)

    @cached_property
    def searched_terms(self) -> list[StatementTerm]:
        """The terms of the request as its method uses them: only the fusion searches narrower terms."""
        terms = self.analyzed_statement.terms
        is_fused = self.request.method == "fusion"
        return [term if is_fused else structs.replace(term, narrower=()) for term in terms]

    @cached_property
    def cited(self) -> ResolvedIdentifiers:
        """The papers that the statement already cites."""
        return resolve_identifiers(self.request.cited, self.collection)

    @cached_property
    def relevant(self) -> ResolvedIdentifiers:
        """The papers that the user marked as relevant."""
        return resolve_identifiers(self.request.relevant, self.collection)

    @cached_property
    def irrelevant(self) -> ResolvedIdentifiers:
        """The papers that the user marked as irrelevant."""
        return resolve_identifiers(self.request.irrelevant, self.collection)

    @cached_property
    def eligibility_filter(self) -> Query:
        """A query for the papers that satisfy the plan's query and filters and the request's options."""
        request, generation = self.request, self.collection.generation
        queries = [to_document_query(self.plan.analyzed_query.condition, generation)]
        for filters, condition in self.plan.filter_conditions:
            query = to_document_query(condition, generation)
            admits_undated = request.undated and _is_year_restriction(filters[0])
            queries.append(match_any_of([query, _UNDATED_QUERY]) if admits_undated else query)
        if request.since:
            queries.append(match_any_of([RangeQuery("year", request.since), _UNDATED_QUERY]))
        if not request.undated:
            queries.append(NotQuery(_UNDATED_QUERY))
        if not request.retracted:
            queries.append(NotQuery(TermQuery("retracted", "true")))
        if request.added:
            queries.append(NotQuery(RangeQuery("added", "*", request.added_cutoff)))
        return match_all_of(queries)

    @cached_property
    def candidate_filter(self) -> Query:
        """A query for the eligible papers that are neither cited nor marked."""
        known_ids = (*self.cited.paper_ids, *self.relevant.paper_ids, *self.irrelevant.paper_ids)
        unseen_query = NotQuery(TermsQuery("paperId", known_ids)) if known_ids else MATCH_ALL
        return match_all_of([self.eligibility_filter, unseen_query])

    @cached_property
    def keyword_selection(self) -> KeywordSelection:
        """The keyword method's terms. They ignore `added` and the marks, so that a rerun keeps them."""
        paper_filter = self.replace_request(added="").eligibility_filter
        return select_keywords(self.analyzed_statement, self.collection, paper_filter, self.cited.paper_ids)

    @cached_property
    def baseline_queries(self) -> dict[EvidenceMethod, Query]:
        """The query of each published method. If no term is recognized, all three search for the words."""
        if not has_recognized_terms(self.analyzed_statement):
            return dict.fromkeys(("keyword", "concept", "relation"), self.keyword_selection.query)
        return {
            "keyword": self.keyword_selection.query,
            "concept": build_concept_query(self.analyzed_statement, self.collection),
            "relation": build_relation_query(self.analyzed_statement, self.collection),
        }

    @cached_property
    def relevance_ranking(self) -> Ranking:
        """Every candidate of the requested method, by descending score."""
        method, paper_filter = self.request.method, self.eligibility_filter
        if method != "fusion":
            paper_filter = match_all_of([paper_filter, self.baseline_queries[method]])
        negative_ids = self.irrelevant.paper_ids
        cited_ids = set(self.cited.paper_ids).difference(negative_ids)
        decisions = Decisions(tuple(cited_ids.union(self.relevant.paper_ids)), negative_ids)
        return self.rank_papers(paper_filter, decisions, is_fused=method == "fusion")

    @cached_property
    def ranking(self) -> Ranking:
        """The candidates as they are listed. If years are restricted, undated ones are last."""
        ranking = self.relevance_ranking
        has_year_restriction = self.request.since or any(map(_is_year_restriction, self.plan.search.filters))
        return ranking.move_undated_last() if has_year_restriction else ranking

    def rank_papers(self, paper_filter: Query, decisions: Decisions, is_fused: bool) -> Ranking:
        """Return the papers of `paper_filter` that are not in `decisions`, by the fusion or else by BM25."""
        return rank_candidates(
            self.collection,
            self.analyzed_statement,
            paper_filter,
            decisions,
            is_fused=is_fused,
            model_directory=self.model_directory if self.request.embeddings else None,
        )

    @cached_property
    def ranked_paper_ids(self) -> list[str]:
        """The ids of all candidates, best first. The ranking does not depend on the page size."""
        return self.ranking.get_paper_ids()

    @property
    def total_count(self) -> int:
        """The number of candidates."""
        return len(self.ranking.rows)

    @property
    def undated_start(self) -> int | None:
        """The index of the first undated candidate, if they are ranked after the dated ones."""
        return self.ranking.undated_start

    def explain_papers(self, paper_ids: Iterable[str]) -> list[EvidenceCandidate]:
        """Return the papers `paper_ids`, each with an explanation of its relevance to the statement."""
        catalog = self.collection.catalog
        papers = catalog.get_papers(paper_ids)
        return explain_candidates(papers, self.analyzed_statement, self.request.hints, catalog)

    @cached_property
    def page_candidates(self) -> list[EvidenceCandidate]:
        """The explained candidates on the requested page."""
        search = self.plan.search
        return self.explain_papers(self.ranking.get_paper_ids(search.offset, search.offset + search.limit))

    @cached_property
    def pubmed_query(self) -> str:
        """The search for the statement in PubMed's query syntax."""
        return build_pubmed_query(self.analyzed_statement, self.keyword_selection, self.request.since)

    @cached_property
    def notes(self) -> list[str]:
        """Warnings for the user about how the request was interpreted."""
        return list_notes(self)

    def replace_request(self, **changes: object) -> EvidenceFinder:
        """Return a new finder whose request has the field values in `changes`."""
        return replace(self, request=self.request.replace(**changes))


def _is_year_restriction(facet_filter: FacetFilter) -> bool:
    """Return True if `facet_filter` selects years, which undated papers may or may not be from."""
    return facet_filter.facet == "year" and facet_filter.mode != "exclude"

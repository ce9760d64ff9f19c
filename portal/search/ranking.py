"""The sort clauses and scoring queries that order the results.

Papers are ordered by tier, then by passage search as far as it has ranked them, and then by their own words.
"""

from collections.abc import Sequence
from itertools import combinations

from indexer.catalog.weights import compute_idf
from ontology.normalization.search_keys import build_text_key
from portal.search.collection import Collection
from portal.search.conditions import to_document_query
from portal.search.query.analysis import AnalyzedQuery
from solr_config.field_values import WEIGHT_SCALE
from solr_config.generation import Generation
from solr_config.query import (
    MATCH_ALL,
    BoostQuery,
    ConstantScoreQuery,
    JoinQuery,
    NotQuery,
    PhraseQuery,
    Query,
    TermFrequencyQuery,
    TermQuery,
    TermsQuery,
    match_all_of,
    match_any_of,
)

FIELD_WEIGHTS = {"title": 1.5, "abstract": 1.0, "keywords": 0.3}
OBJECT_WEIGHT = 15.0  # scales the weight of a paper's leading object to the range of a BM25 score
MAX_SCORED_PHRASES = 60
MAX_SCORED_TERMS = 20
# Each tier is above any sum of the scores below it.
PASSAGE_RANK_SCORE = 900.0  # for the first paper of passage search, and one less for each following one
SHARED_SENTENCE_SCORE = 1e3
STATED_RELATION_SCORE = 4e3
PREFERENCE_SCORE = 2e4  # for the weakest preference, and twice as much for each stronger one
EXACT_MATCH_SCORE = 2e5
MAX_PAIRED_OBJECTS = 3

DATE_SORT_CLAUSES = {"newest": "publishTime desc", "oldest": "publishTime asc"}


def build_sort_clause(sort: str, query: AnalyzedQuery) -> str:
    """Return Solr's sort clause for `Search.sort`. Without scores, relevance means newest."""
    relevance_clause = "score desc" if query.is_ranked else DATE_SORT_CLAUSES["newest"]
    return f"{DATE_SORT_CLAUSES.get(sort, relevance_clause)}, paperId {'asc' if sort == 'oldest' else 'desc'}"


def build_paper_ranking_query(
    query: AnalyzedQuery, collection: Collection, leading_ids: Sequence[str] = ()
) -> Query:
    """Return a query that matches every paper and scores it by its relevance to `query`.

    Within a tier, the papers `leading_ids` come first and in that order.
    """
    clauses = _build_word_scores(query, collection.catalog.paper_count)
    if leading_ids:
        clauses = [match_all_of([NotQuery(TermsQuery("paperId", tuple(leading_ids))), match_any_of(clauses)])]
        clauses += [
            BoostQuery(TermsQuery("paperId", (paper_id,)), PASSAGE_RANK_SCORE - rank)
            for rank, paper_id in enumerate(leading_ids)
        ]
    return match_any_of([MATCH_ALL, *clauses, *_build_tier_scores(query, collection.generation)])


def build_sentence_ranking_query(query: AnalyzedQuery) -> Query:
    """Return a query that matches every sentence and scores it by the objects and phrases of `query`."""
    object_clauses = [TermQuery("objects", term.sense.key) for term in query.terms[:MAX_SCORED_TERMS]]
    phrase_clauses = [PhraseQuery("content", phrase) for phrase in query.phrases[:MAX_SCORED_PHRASES]]
    return match_any_of([MATCH_ALL, *object_clauses, *phrase_clauses])


def _build_word_scores(query: AnalyzedQuery, collection_size: int) -> list[Query]:
    """Return the queries that score the phrases of `query` by BM25, and its terms by their weights."""
    clauses: list[Query] = [
        BoostQuery(PhraseQuery(field, phrase), weight)
        for phrase in query.phrases[:MAX_SCORED_PHRASES]
        for field, weight in FIELD_WEIGHTS.items()
    ]
    for term in query.terms[:MAX_SCORED_TERMS]:
        factor = OBJECT_WEIGHT * compute_idf(collection_size, term.sense.paper_count) / WEIGHT_SCALE
        clauses.append(TermFrequencyQuery("weights", term.sense.key, factor))
    return clauses


def _build_tier_scores(query: AnalyzedQuery, generation: Generation) -> list[Query]:
    """Return the queries that score the tiers: an exact title, a preference, a relation or a sentence."""
    exact_query = match_any_of(
        [
            TermsQuery("paperId", query.exact_paper_ids),
            TermQuery("titleKey", build_text_key(query.text) or "-"),
        ]
    )
    clauses: list[Query] = [ConstantScoreQuery(exact_query, EXACT_MATCH_SCORE)]
    clauses += [
        ConstantScoreQuery(to_document_query(preference, generation), PREFERENCE_SCORE * 2**index)
        for index, preference in enumerate(reversed(query.preferences))
    ]
    if len(query.terms) <= MAX_PAIRED_OBJECTS and not query.plain_words:
        for keys in combinations([term.sense.key for term in query.terms], 2):
            clauses += _build_pair_boosts(keys, generation)
    return clauses


def _build_pair_boosts(keys: tuple[str, str], generation: Generation) -> list[Query]:
    """Return the boosts for papers that have both objects in one sentence, and in one relation."""
    sentence_query = match_all_of(TermQuery("objects", key) for key in keys)
    relation_query = match_any_of(
        match_all_of([TermQuery("S", subject_key), TermQuery("O", object_key)])
        for subject_key, object_key in (keys, keys[::-1])
    )
    return [
        BoostQuery(JoinQuery(generation.get_core_name("sentence"), sentence_query), SHARED_SENTENCE_SCORE),
        BoostQuery(JoinQuery(generation.get_core_name("relation"), relation_query), STATED_RELATION_SCORE),
    ]

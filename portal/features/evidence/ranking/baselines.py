"""The published keyword, concept and relation methods. Each is a Boolean query of the document core."""

import math
from itertools import combinations
from threading import Lock

from cachetools import LRUCache, cached
from msgspec import Struct

from portal.features.evidence.paper_counts import count_papers_by_query
from portal.features.evidence.statement.analyzer import (
    MAX_CACHED_STATEMENTS,
    STATED_ASSERTIONS,
    AnalyzedStatement,
    StatementClaim,
)
from portal.features.evidence.statement.terms import StatementTerm
from portal.search.collection import Collection
from portal.search.passages.query import parse_passage_query
from solr_config.query import (
    MATCH_ALL,
    JoinQuery,
    Query,
    TermQuery,
    TermsQuery,
    WeightedWordsQuery,
    match_all_of,
    match_any_of,
)

TARGET_SET_SIZE = 200  # the number of papers that the keyword method aims to retrieve
SIZE_PENALTY = 0.5  # the loss in recall that equals a result set ten times too large or too small
MAX_RANKED_TERMS = 12  # each pair of terms costs one subquery


class KeywordSelection(Struct, frozen=True):
    """The terms that the keyword method requires, and the resulting query."""

    terms: tuple[StatementTerm, ...]  # a paper must mention each of them, or one of its alternatives
    query: Query


@cached(
    LRUCache(MAX_CACHED_STATEMENTS),
    key=lambda statement, collection, *arguments: (statement, collection.cache_key, *arguments),
    lock=Lock(),
)
def select_keywords(
    statement: AnalyzedStatement, collection: Collection, paper_filter: Query, cited_ids: tuple[str, ...]
) -> KeywordSelection:
    """Return the k top-ranked terms, for the k that best balances result set size and recall of `cited_ids`.

    If no term occurs in the collection, the query matches any word of the statement.
    """
    ranked_terms = _rank_by_cooccurrence(_list_keyword_candidates(statement)[:MAX_RANKED_TERMS], collection)
    if not ranked_terms:
        return KeywordSelection((), build_any_word_query(statement, collection))
    term_queries = [
        match_any_of(alternative.to_query() for alternative in statement.get_alternatives(term))
        for term in ranked_terms
    ]
    queries = {
        term_count: match_all_of(term_queries[:term_count]) for term_count in range(1, len(term_queries) + 1)
    }
    set_sizes = count_papers_by_query(collection, queries, paper_filter)
    cited_counts = (
        count_papers_by_query(collection, queries, TermsQuery("paperId", cited_ids)) if cited_ids else {}
    )
    # One term is only a topic, however few papers it has. Two are preferred unless they lose cited papers.
    prefers_two_terms = set_sizes.get(2, 0) > 0 and cited_counts.get(2) == cited_counts.get(1)

    def score_term_count(term_count: int) -> tuple[bool, float]:
        """Return whether the first `term_count` terms are acceptable, and their size-penalized recall."""
        set_size = set_sizes[term_count]
        recall = cited_counts[term_count] / len(cited_ids) if cited_ids else 0
        is_acceptable = set_size > 0 and not (term_count == 1 and prefers_two_terms)
        return is_acceptable, recall - SIZE_PENALTY * abs(math.log10(max(set_size, 1) / TARGET_SET_SIZE))

    best_term_count = max(queries, key=score_term_count)
    return KeywordSelection(tuple(ranked_terms[:best_term_count]), queries[best_term_count])


def build_concept_query(statement: AnalyzedStatement, collection: Collection) -> Query:
    """Return a query for the papers in which a concept of `statement` is the subject or object of a relation.

    If no term is linked to a concept, the unlinked terms are used.
    """
    keys = tuple(key for term in statement.terms if term.concepts for key in term.keys)
    keys = keys or tuple(term.key for term in statement.terms)
    relation_query = match_any_of([TermsQuery("S", keys), TermsQuery("O", keys)])
    return JoinQuery(collection.generation.get_core_name("relation"), relation_query)


def build_relation_query(
    statement: AnalyzedStatement, collection: Collection, include_narrower: bool = False
) -> Query:
    """Return a query for the papers that assert or negate a claim of `statement`: both are evidence.

    With `include_narrower`, it also matches claims about narrower terms.
    """

    def build_claim_query(claim: StatementClaim) -> Query:
        argument_queries = [
            TermsQuery(field, (*term.keys, *(term.narrower if include_narrower else ())))
            for field, term in (("S", claim.subject), ("O", claim.object))
        ]
        predicate_field = "semantic" if claim.predicate.isupper() else "P"
        return match_all_of([*argument_queries, TermQuery(predicate_field, claim.predicate)])

    assertion_query = TermsQuery("assertion", STATED_ASSERTIONS)
    relation_query = match_all_of([match_any_of(map(build_claim_query, statement.claims)), assertion_query])
    return JoinQuery(collection.generation.get_core_name("relation"), relation_query)


def build_any_word_query(statement: AnalyzedStatement, collection: Collection) -> Query:
    """Return a BM25 query for the papers with any word of `statement` in the title or abstract."""
    words = parse_passage_query(statement.text, collection.catalog).word_weights
    return WeightedWordsQuery((("title", 1), ("abstract", 1)), tuple((word, 1) for word in words))


def has_recognized_terms(statement: AnalyzedStatement) -> bool:
    """Return True if a term of `statement` is linked to a concept or occurs in a paper."""
    return any(term.concepts or term.paper_count for term in statement.terms)


def _list_keyword_candidates(statement: AnalyzedStatement) -> list[StatementTerm]:
    """Return the primary terms that occur in a paper. Those in the slot "aside" are only a fallback."""
    terms = [term for term in statement.primary_terms if term.paper_count]
    return [term for term in terms if term.slot != "aside"] or terms


def _rank_by_cooccurrence(terms: list[StatementTerm], collection: Collection) -> list[StatementTerm]:
    """Return `terms` in greedy order of Dice coefficient, with one term for each list of alternatives.

    The first term co-occurs most with all terms, and each later one with the terms already ranked.
    """
    queries = {frozenset([term.key]): term.to_query() for term in terms}
    queries |= {
        frozenset([first.key, second.key]): match_all_of([first.to_query(), second.to_query()])
        for first, second in combinations(terms, 2)
    }
    paper_counts = count_papers_by_query(collection, queries, MATCH_ALL)
    term_counts = {term.key: paper_counts[frozenset([term.key])] for term in terms}
    ranked_terms: list[StatementTerm] = []

    def compute_dice(first: StatementTerm, second: StatementTerm) -> float:
        pair_count = paper_counts[frozenset([first.key, second.key])] if first.key != second.key else 0
        return 2 * pair_count / max(term_counts[first.key] + term_counts[second.key], 1)

    def score_term(term: StatementTerm) -> tuple[float, int]:
        return sum(compute_dice(term, other) for other in ranked_terms or terms), term_counts[term.key]

    remaining_terms = terms
    while remaining_terms:
        # An intervention and a condition precede a second one of either, which is usually an alternative.
        covered_roles = {"other", *(term.role for term in ranked_terms)}
        candidates = [term for term in remaining_terms if term.role not in covered_roles] or remaining_terms
        best_term = max(candidates, key=score_term)
        ranked_terms.append(best_term)
        remaining_terms = [
            term for term in remaining_terms if term != best_term and term.key not in best_term.alternatives
        ]
    return ranked_terms

"""Scores every candidate for a statement: by its words, its terms, and pseudo-relevance feedback.

The strength of the study multiplies the score.
"""

import re
from collections.abc import Iterable, Mapping, Sequence

import numpy as np
from scipy import sparse

from portal.features.evidence.ranking.features import (
    BIGRAM_COLUMN_COUNT,
    CONCEPT_PREFIX,
    FeatureMatrix,
    Indexes,
    Scores,
    compute_term_weights,
    list_stems,
)
from portal.features.evidence.ranking.feedback import sample_rows
from portal.features.evidence.statement.analyzer import AnalyzedStatement
from portal.features.evidence.statement.terms import StatementTerm

BM25_K1 = 1.6
BM25_B = 0.75
# The weights of the signals, each of which goes up to 1. BM25 has weight 1.
INTERVENTION_WEIGHT = 1.5
CONDITION_WEIGHT = 0.5
PAIR_WEIGHT = 1.5  # of the geometric mean of the two
CONTEXT_WEIGHT = 0.2
PASSAGE_WEIGHT = 0.5
EXPANSION_WEIGHT = 1.0
COMPARISON_WEIGHT = 0.25
# Terms and the strength of a study say most about a treatment. For other statements they count this much.
NON_TREATMENT_FACTOR = 0.2
MENTION_PROBABILITY = 0.15  # that a paper is about a term, given one mention
MIN_COMPARED_MENTIONS = 3  # of each of two drugs that a paper compares
FEEDBACK_DEPTH = 30  # the top papers that expand the statement
FEEDBACK_EXPONENT = 4  # of their scores as their weights, so that a paper that stands out dominates
PINNED_COUNT = 3  # the top papers keep their ranks: they are more reliable than the expansion
BACKGROUND_SAMPLE_SIZE = 500  # the candidates that they are contrasted with
EXPANSION_TERM_COUNT = 200
# Matches a review's genre, which is removed from a statement because it is not a topic.
GENRE_PATTERN = re.compile(
    r"\b(?:(?:systematic|scoping|literature) )+reviews?\b|\bmeta\W?analys[ie]s\b", re.I
)


def score_words(matrix: FeatureMatrix, rows: Indexes, text: str) -> Scores:
    """Return the BM25 score of each of `rows` for the words of `text`, as a fraction of the highest."""
    postings = matrix.get_postings(
        dict.fromkeys(list_stems(GENRE_PATTERN.sub(" ", text)) or list_stems(text))
    )
    paper_counts, lengths = np.diff(postings.indptr), matrix.papers["word_count"]
    idf = np.log1p((len(lengths) - paper_counts + 0.5) / (paper_counts + 0.5))
    saturation = BM25_K1 * (1 - BM25_B + BM25_B * lengths[postings.indices] / lengths.mean())
    postings.data = postings.data / (postings.data + saturation)
    return _scale_to_maximum((postings @ idf)[rows])


def fuse_scores(
    matrix: FeatureMatrix,
    rows: Indexes,
    statement: AnalyzedStatement,
    word_scores: Scores,
    passage_scores: Mapping[str, float],
) -> Scores:
    """Return the relevance of each of `rows` to `statement`. It is 0 for a paper that no signal finds.

    `word_scores` are those of `score_words`, and `passage_scores` those of a passage search, by paper id.
    """
    factor = 1 if statement.is_about_treatment else NON_TREATMENT_FACTOR
    scores = word_scores + factor * _score_terms(matrix, statement)[rows]
    if passage_scores:
        score_by_row = np.array([passage_scores.get(paper_id, 0) for paper_id in matrix.paper_ids])
        scores += PASSAGE_WEIGHT * _scale_to_maximum(score_by_row[rows])
    boosts = 1 + factor * _score_strength(matrix, statement)[rows]
    initial_scores = _scale_to_maximum(scores) * boosts
    top_indexes = np.argsort(-initial_scores, kind="stable")[: min(FEEDBACK_DEPTH, np.count_nonzero(scores))]
    if not len(top_indexes):
        return initial_scores
    expansion_scores = _score_expansion(matrix, rows, rows[top_indexes], initial_scores[top_indexes])
    scores = initial_scores + EXPANSION_WEIGHT * expansion_scores * boosts
    pinned_indexes = top_indexes[:PINNED_COUNT]
    scores[pinned_indexes] = scores.max() + 0.01 * np.arange(len(pinned_indexes), 0, -1)
    return scores


def _score_terms(matrix: FeatureMatrix, statement: AnalyzedStatement) -> Scores:
    """Return how far each paper is about an intervention and a condition of `statement`, or its context."""
    terms = [term for term in statement.terms if term.paper_count]
    scores = CONTEXT_WEIGHT * _estimate_topicality(matrix, [term for term in terms if not term.is_primary])
    # The words of an unlinked term are already in the BM25 score.
    linked_terms = [term for term in terms if term.is_primary and (term.concepts or term.narrower)]
    intervention, condition = (
        _estimate_topicality(matrix, [term for term in linked_terms if term.role == role])
        for role in ("intervention", "condition")
    )
    pair = np.sqrt(intervention * condition)
    return scores + INTERVENTION_WEIGHT * intervention + CONDITION_WEIGHT * condition + PAIR_WEIGHT * pair


def _estimate_topicality(matrix: FeatureMatrix, terms: Sequence[StatementTerm]) -> Scores:
    """Return the probability that each paper is about one of `terms`: a noisy-OR over its mentions."""
    counts = np.zeros(len(matrix.paper_ids))
    for term in terms:
        stems = set(list_stems(term.surface_form))
        if term.concepts or term.narrower:
            counts += _get_key_postings(matrix, (*term.keys[:2], *term.narrower)).sum(axis=1)
        elif stems and stems <= matrix.term_index_by_feature.keys():
            counts += matrix.get_postings(stems).toarray().min(axis=1)
    return 1 - (1 - MENTION_PROBABILITY) ** counts


def _get_key_postings(matrix: FeatureMatrix, keys: Iterable[str]) -> sparse.csc_array:
    """Return the postings of each object of `keys` that is a concept or a single word."""
    features = set()
    for key in keys:
        if CONCEPT_PREFIX + key in matrix.term_index_by_feature:
            features.add(CONCEPT_PREFIX + key)
        elif " " not in key:
            features.update(list_stems(key))
    return matrix.get_postings(features)


def _score_strength(matrix: FeatureMatrix, statement: AnalyzedStatement) -> Scores:
    """Return the quality of each paper's study, and more if it compares drugs of the statement's classes."""
    member_keys = [
        key for term in statement.primary_terms if term.role == "intervention" for key in term.narrower
    ]
    member_postings = _get_key_postings(matrix, (key for key in member_keys if " " not in key))
    is_comparison = (member_postings >= MIN_COMPARED_MENTIONS).sum(axis=1) > 1
    return np.asarray(matrix.papers["quality"] + COMPARISON_WEIGHT * is_comparison)


def _score_expansion(matrix: FeatureMatrix, rows: Indexes, top_rows: Indexes, top_scores: Scores) -> Scores:
    """Return the similarity of each of `rows` to what sets `top_rows` apart from the others (Rocchio)."""
    background = sample_rows(rows, BACKGROUND_SAMPLE_SIZE)
    top_weights = top_scores**FEEDBACK_EXPONENT
    row_weights = np.r_[top_weights / top_weights.sum(), np.full(len(background), -1 / len(background))]
    vectors = matrix.vectors[np.r_[top_rows, background]][:, BIGRAM_COLUMN_COUNT:]
    direction = row_weights @ vectors
    terms = np.flatnonzero(direction > 0)
    terms = terms[np.argsort(-direction[terms], kind="stable")[:EXPANSION_TERM_COUNT]]
    postings = matrix.postings[:, terms]
    postings.data = compute_term_weights(postings.data)
    similarities = postings @ (direction[terms] * matrix.idf[BIGRAM_COLUMN_COUNT + terms]).astype(np.float32)
    return _scale_to_maximum((similarities / matrix.norms)[rows])


def _scale_to_maximum(scores: Scores) -> Scores:
    """Return `scores` as fractions of the highest; unchanged if none is positive."""
    return scores / (scores.max(initial=0) or 1)

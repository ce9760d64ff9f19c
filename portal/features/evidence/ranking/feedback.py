"""Active learning: reranks papers with a linear SVM that is trained on the user's decisions.

Positives are overweighted as in ASReview. Unlabelled negatives are from Cormack and Grossman.
"""

from typing import NamedTuple

import numpy as np

from portal.features.evidence.ranking.features import FeatureMatrix, Indexes, Scores

REGULARIZATION = 0.5  # the SVM's C
TOLERANCE = 0.03  # of its solver; a smaller one does not change the ranking's quality
CLASS_WEIGHT_RATIO = 5  # of all positives to all negatives
UNLABELLED_SAMPLE_SIZE = 500
UNLABELLED_WEIGHT = 0.05  # of an unlabelled paper as a negative; a labelled negative has 1
# The weight of the statement's score falls from their sum to the first as positives accumulate.
MIN_PRIOR_WEIGHT = 0.2
FADING_PRIOR_WEIGHT = 1.0
NEGATIVE_ONLY_WEIGHT = 0.5  # of the similarity to the negatives, while there is no positive


class Labels(NamedTuple):
    """The rows of the papers whose relevance is known."""

    positive: Indexes  # cited, or marked relevant
    negative: Indexes  # marked irrelevant


def apply_feedback(matrix: FeatureMatrix, rows: Indexes, prior: Scores, labels: Labels) -> Scores:
    """Return a score for each of the unlabelled `rows`, from `labels` and the statement's scores `prior`."""
    if not (len(rows) and (len(labels.positive) or len(labels.negative))):
        return prior
    sample = sample_rows(rows, UNLABELLED_SAMPLE_SIZE)
    if not len(labels.positive):
        direction = _compute_centroid(matrix, labels.negative) - _compute_centroid(matrix, sample)
        return _compute_z_scores(prior) - NEGATIVE_ONLY_WEIGHT * _compute_z_scores(
            _compute_dot_products(matrix, rows, direction)
        )
    scores = _compute_dot_products(matrix, rows, _train_svm(matrix, labels, sample))
    prior_weight = MIN_PRIOR_WEIGHT + FADING_PRIOR_WEIGHT / len(labels.positive)
    return _compute_z_scores(scores) + prior_weight * _compute_z_scores(prior)


def sample_rows(rows: Indexes, max_count: int) -> Indexes:
    """Return up to `max_count` evenly spaced items of `rows`: a sample that is the same in every process."""
    return rows[np.linspace(0, len(rows), min(max_count, len(rows)), endpoint=False, dtype=int)]


def _train_svm(matrix: FeatureMatrix, labels: Labels, unlabelled: Indexes) -> Scores:
    """Return the weight of each column in an SVM that separates the positives from the other two groups."""
    from sklearn.svm import LinearSVC

    groups = [np.sort(labels.positive), np.sort(labels.negative), unlabelled]
    sizes = list(map(len, groups))
    positive_weight = CLASS_WEIGHT_RATIO * (sizes[1] + UNLABELLED_WEIGHT * sizes[2]) / sizes[0]
    sample_weights = np.repeat([positive_weight, 1, UNLABELLED_WEIGHT], sizes) / (1 + CLASS_WEIGHT_RATIO)
    classifier = LinearSVC(C=REGULARIZATION, tol=TOLERANCE, dual=True, random_state=0)
    classifier.fit(matrix.vectors[np.concatenate(groups)], np.repeat([1, 0, 0], sizes), sample_weights)
    return np.asarray(classifier.coef_[0], np.float32)


def _compute_centroid(matrix: FeatureMatrix, rows: Indexes) -> Scores:
    """Return the mean of the TF-IDF vectors of `rows`."""
    return np.asarray(np.full(len(rows), 1 / len(rows), np.float32) @ matrix.vectors[np.sort(rows)])


def _compute_dot_products(matrix: FeatureMatrix, rows: Indexes, direction: Scores) -> Scores:
    """Return the dot product of each of `rows` with `direction`. Many rows are not worth copying."""
    if len(rows) > len(matrix.paper_ids) / 3:
        return np.asarray(matrix.vectors @ direction)[rows]
    return np.asarray(matrix.vectors[rows] @ direction)


def _compute_z_scores(scores: Scores) -> Scores:
    """Return `scores` with mean 0 and, unless they are equal, standard deviation 1."""
    return (scores - scores.mean()) / (scores.std() or 1)

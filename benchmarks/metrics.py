"""Precision, recall and F1 of predicted items against gold items."""

from collections.abc import Iterable, Set
from typing import NamedTuple


class Scores(NamedTuple):
    """The item counts and the scores of a prediction. A score with a zero denominator is 0."""

    gold_count: int
    predicted_count: int
    precision: float
    recall: float
    f1: float


def compute_scores(gold_count: int, predicted_count: int, correct_count: int) -> Scores:
    """Return the scores of `predicted_count` items, of which `correct_count` are among `gold_count`."""
    precision, recall = correct_count / max(predicted_count, 1), correct_count / max(gold_count, 1)
    f1 = 2 * correct_count / max(gold_count + predicted_count, 1)
    return Scores(gold_count, predicted_count, precision, recall, f1)


def compute_micro_scores(pairs: Iterable[tuple[Set[object], Set[object]]]) -> Scores:
    """Return the scores micro-averaged over `pairs` of (gold set, predicted set)."""
    counts = [(len(gold), len(predicted), len(gold & predicted)) for gold, predicted in pairs]
    return compute_scores(*map(sum, zip(*counts, strict=True)))

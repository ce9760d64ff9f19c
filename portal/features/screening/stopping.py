"""When to stop screening: the hypergeometric test of Callaghan and Müller-Hansen (2020), Syst Rev 9:273.

The null hypothesis is that recall is below the target. The last n papers read are treated as a random
sample of those that were unread before them, and p is the smallest, over all n, of the probability of
finding so few relevant ones. A ranking that is better than random makes the test conservative.
The biased urns of the authors' later work are not used.
"""

from bisect import bisect_left
from collections.abc import Sequence
from typing import NamedTuple

from portal.features.screening.ledger import Ledger

SIGNIFICANCE_LEVEL = 0.05
RECALL_TARGETS = (80, 90, 95, 99)  # percent
MAX_SAMPLE_HITS = 500  # samples with more relevant papers are not tried, which can only raise p


class ReadingHistory(NamedTuple):
    """The input of the test."""

    labels: Sequence[bool]  # whether each paper that was read in the ranking's order is relevant
    other_relevant_count: int  # of the papers that were read in another order
    unread_count: int

    @classmethod
    def from_ledger(cls, ledger: Ledger, unread_count: int) -> ReadingHistory:
        """Return the history of `ledger`, in which a paper is relevant unless it is excluded.

        A paper whose decisions are hidden counts as unread.
        """
        papers = [paper for paper in ledger.papers.values() if not paper.is_hidden]
        labels = [paper.verdict != "exclude" for paper in papers if paper.history[0].origin == "queue"]
        relevant_count = sum([paper.verdict != "exclude" for paper in papers])
        return cls(labels, relevant_count - sum(labels), unread_count + len(ledger.hidden_paper_ids))

    @property
    def irrelevant_run_length(self) -> int:
        """The number of papers that were read in order since the last relevant one."""
        return next((index for index, label in enumerate(reversed(self.labels)) if label), len(self.labels))


def compute_p_value(history: ReadingHistory, target_percent: int, extra_count: int = 0) -> float:
    """Return p for the hypothesis that recall is below `target_percent`.

    With `extra_count`, return it as it will be after that many more papers, if none of them is relevant.
    """
    import numpy as np
    from scipy.special import gammaln

    def compute_log_binomial(n: np.ndarray | int, k: np.ndarray | int) -> np.ndarray:
        return np.asarray(gammaln(n + 1) - gammaln(k + 1) - gammaln(np.maximum(n - k + 1, 0)))  # -inf: k > n

    hit_offsets = np.flatnonzero(history.labels[::-1])
    unread_count = history.unread_count - extra_count
    found_count = len(hit_offsets) + history.other_relevant_count
    # The fewest relevant papers that are still unread if the target is missed.
    min_missed_count = found_count * 100 // target_percent + 1 - found_count
    if min_missed_count > unread_count:
        return 0.0
    # Of the samples with k relevant papers, the longest has the smallest p. It has a row for each k.
    sample_sizes = np.append(hit_offsets, len(history.labels))[: MAX_SAMPLE_HITS + 1, None] + extra_count
    relevant_counts = np.arange(len(sample_sizes))[:, None] + min_missed_count
    population_sizes = sample_sizes + unread_count
    # At most k relevant papers in the sample means at least `min_missed_count` outside it.
    missed_counts = np.arange(min_missed_count)
    log_probabilities = (
        compute_log_binomial(relevant_counts, missed_counts)
        + compute_log_binomial(population_sizes - relevant_counts, unread_count - missed_counts)
        - compute_log_binomial(population_sizes, unread_count)
    )
    return float(np.clip(1 - np.exp(log_probabilities).sum(axis=1).max(), 0, 1))


def count_papers_until_stop(history: ReadingHistory, target_percent: int) -> int:
    """Return how many more papers must be read before the test suggests stopping, if none is relevant."""
    return bisect_left(
        range(history.unread_count),
        True,
        key=lambda extra_count: compute_p_value(history, target_percent, extra_count) < SIGNIFICANCE_LEVEL,
    )

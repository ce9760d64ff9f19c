"""Estimates from a sample of passages how informative each word is: its IDF, and its weight in a query."""

import math
from collections.abc import Sequence
from itertools import chain

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer

from facetry.caching import Memo
from indexer.catalog.passages import Passage
from indexer.catalog.vectors import WordStatistics
from ontology.normalization.keys import WORD_PATTERN, normalize_word

# The rates of an average word, which has weight 1. They are also the priors for a rare word.
PRIOR_OCCURRENCES_PER_PASSAGE = 1.5
PRIOR_TITLES_PER_ABSTRACT = 0.15
MAX_OCCURRENCES_PER_PASSAGE = 4
MAX_CACHED_TOKENS = 1 << 17


def compute_word_statistics(passages: Sequence[Passage]) -> dict[str, WordStatistics]:
    """Return the statistics of each normalized word that is in at least two of `passages`."""
    if not any(WORD_PATTERN.search(passage.text) for passage in passages):
        return {}
    get_keys = Memo(_extract_word_keys, MAX_CACHED_TOKENS).__getitem__
    vectorizer = CountVectorizer(analyzer=lambda text: chain.from_iterable(map(get_keys, text.split())))
    term_counts = vectorizer.fit_transform(passage.text for passage in passages)
    abstract_indexes = [index for index, passage in enumerate(passages) if passage.number == 0]
    titles = [passages[index].text.partition("\n")[0] for index in abstract_indexes]
    weights = _compute_query_weights(term_counts, term_counts[abstract_indexes], vectorizer.transform(titles))
    # scikit-learn's smoothed IDF is 1 + ln((n + 1) / (df + 1)).
    normalized_idfs = (TfidfTransformer().fit(term_counts).idf_ - 1) / math.log(len(passages) + 1)
    words = vectorizer.get_feature_names_out()
    return {
        words[column]: WordStatistics(float(weights[column]), float(normalized_idfs[column]))
        for column in np.flatnonzero(term_counts.getnnz(axis=0) > 1)
    }


def _extract_word_keys(text: str) -> list[str]:
    """Return the normalized words of `text`."""
    return list(map(normalize_word, WORD_PATTERN.findall(text)))


def _compute_query_weights(
    passage_counts: csr_matrix, abstract_counts: csr_matrix, title_counts: csr_matrix
) -> NDArray[np.float64]:
    """Return each word's weight in a query, from three document-term matrices with the same columns.

    A word that names a topic is repeated where it occurs (Church and Gale 1995), and is used in titles.
    "Whether" and "reported" may be as rare, but are neither.
    """
    occurrence_counts = np.ravel(passage_counts.sum(axis=0))
    repeat_rates = (occurrence_counts + PRIOR_OCCURRENCES_PER_PASSAGE) / (passage_counts.getnnz(axis=0) + 1)
    repeat_ratios = np.minimum(repeat_rates, MAX_OCCURRENCES_PER_PASSAGE) / PRIOR_OCCURRENCES_PER_PASSAGE
    title_rates = (title_counts.getnnz(axis=0) + 2 * PRIOR_TITLES_PER_ABSTRACT) / (
        abstract_counts.getnnz(axis=0) + 2
    )
    return repeat_ratios**0.25 * (title_rates / PRIOR_TITLES_PER_ABSTRACT) ** 0.15

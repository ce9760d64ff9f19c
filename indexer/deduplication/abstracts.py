"""Compares two abstracts. Databases truncate them, and add headings and copyright lines."""

import re
from typing import Literal, NamedTuple

from indexer.deduplication.normalization import differs_only_in_encoding, split_folded_words
from indexer.sources.metadata.retractions import is_retraction_notice

AbstractAgreement = Literal[
    "missing",
    "same",  # one contains the other
    "nearly_same",
    "related",
    "other_results",  # similar words, but other numbers
    "different",
]

MAX_ABSTRACT_LENGTH = 3000
MIN_WORD_COUNT = 4  # an abstract with fewer long words is no evidence, unless its numbers differ
HIGH_OVERLAP, LOW_OVERLAP = 0.9, 0.3  # shares of the shorter abstract's long words

_DIGIT_SEPARATOR_PATTERN = re.compile(r"(?<=\d)[.,/·⁄](?=\d)")
_NUMBER_PATTERN = re.compile(r"\b\d+")


class AbstractFeatures(NamedTuple):
    """The normalized forms of an abstract. They are empty for a retraction notice."""

    text: str
    letters: str
    long_words: frozenset[str]
    numbers: frozenset[str]


def extract_abstract_features(abstract: str) -> AbstractFeatures:
    """Return the normalized forms of `abstract`."""
    text = "" if is_retraction_notice(abstract) else abstract[:MAX_ABSTRACT_LENGTH]
    words = split_folded_words(text)
    numbers = frozenset(_NUMBER_PATTERN.findall(_DIGIT_SEPARATOR_PATTERN.sub("", text)))
    return AbstractFeatures(text, "".join(words), frozenset(word for word in words if len(word) > 4), numbers)


def compare_abstracts(first: AbstractFeatures, second: AbstractFeatures) -> AbstractAgreement:
    """Return how far the abstracts agree."""
    word_count = min(len(first.long_words), len(second.long_words))
    if (
        first.letters in second.letters
        or second.letters in first.letters
        or differs_only_in_encoding(first.text, second.text)
    ):
        return "same" if word_count >= MIN_WORD_COUNT else "missing"
    shared_count = len(first.long_words & second.long_words)
    if word_count >= MIN_WORD_COUNT and shared_count < LOW_OVERLAP * word_count:
        return "different"
    own_number_count = min(len(first.numbers - second.numbers), len(second.numbers - first.numbers))
    if own_number_count and own_number_count >= len(first.numbers & second.numbers) / 2:
        return "other_results"
    is_nearly_same = word_count >= 5 * MIN_WORD_COUNT and shared_count >= HIGH_OVERLAP * word_count
    return "nearly_same" if is_nearly_same and not own_number_count else "related"

"""Splitting a query into words, and recognizing its stop words."""

import re
from collections.abc import Sequence

from facetry.text.stop_words import QUERY_STOP_WORDS

# A run of letters and digits, with the decimals of a number. The limits bound a word's size in a query.
WORD_PATTERN = re.compile(r"[^\W_]{1,40}(?:(?<=\d)\.\d{1,9})?")


def remove_stop_words(words: Sequence[str]) -> list[str]:
    """Return `words` without stop words, or all of them if they are all stop words."""
    return [word for word in words if not is_stop_word(word)] or list(words)


def is_stop_word(word: str) -> bool:
    """Return True if `word` is a stop word. One in capitals, such as "WHO", is taken for an acronym."""
    return word.lower().strip("?.,") in QUERY_STOP_WORDS and not (word.isupper() and len(word) > 1)

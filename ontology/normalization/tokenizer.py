"""Splitting a text into normalized words, with the paper's abbreviations expanded."""

import re
from bisect import bisect_left
from collections.abc import Mapping
from itertools import accumulate
from typing import NamedTuple

from facetry.caching import memoize
from ontology.normalization.keys import WORD_PATTERN, normalize_term, normalize_word

WORD_SPLIT_PATTERN = re.compile(f"({WORD_PATTERN.pattern})")


class NormalizedWords(NamedTuple):
    """The key and the character offsets of each word. A long form's words have its abbreviation's offsets."""

    keys: list[str]
    starts: list[int]
    ends: list[int]


def split_normalized_words(text: str, abbreviations: Mapping[str, str]) -> NormalizedWords:
    """Return the words of `text`, with each short form in `abbreviations` replaced by its long form."""
    segments = WORD_SPLIT_PATTERN.split(text)  # separators and words alternate
    offsets = list(accumulate(map(len, segments)))
    words = NormalizedWords(list(map(normalize_word, segments[1::2])), offsets[:-1:2], offsets[1::2])
    if not (occurrences := _find_abbreviation_occurrences(text, abbreviations, words)):
        return words
    keys, starts, ends = words
    # Replace from right to left, so that the indexes that are still needed stay valid.
    replaced_from = len(keys)
    for first, (last, long_form_keys) in sorted(occurrences.items(), reverse=True):
        if last >= replaced_from:
            continue
        start, end, replaced_from = starts[first], ends[last], first
        # Drop a short form that follows its long form: in "dark matter (DM) halo" the name continues.
        follows_long_form = first and keys[first - 1 : first] == long_form_keys[-1:]
        if follows_long_form and text[start - 1] + text[end : end + 1] == "()":
            ends[first - 1], long_form_keys = end + 1, []
        keys[first : last + 1] = long_form_keys
        starts[first : last + 1] = [start] * len(long_form_keys)
        ends[first : last + 1] = [end] * len(long_form_keys)
    return words


@memoize(1 << 12)
def _split_long_form(long_form: str) -> list[str]:
    """Return the normalized words of `long_form`, which callers must not modify."""
    return normalize_term(long_form).split()


def _find_abbreviation_occurrences(
    text: str, abbreviations: Mapping[str, str], words: NormalizedWords
) -> dict[int, tuple[int, list[str]]]:
    """Return {first word index: (last word index, the long form's keys)} for each short form in `text`."""
    occurrences: dict[int, tuple[int, list[str]]] = {}
    for short_form, long_form in abbreviations.items():
        stem = short_form[:-1] if short_form[-1:] == "s" and short_form[-2:-1].isupper() else short_form
        start = text.find(stem) if stem else -1
        while start >= 0:
            end = start + len(stem)
            end += text.startswith("s", end)
            first, last = bisect_left(words.starts, start), bisect_left(words.ends, end)
            if words.starts[first : first + 1] == [start] and words.ends[last : last + 1] == [end]:
                occurrence = last, _split_long_form(long_form)
                occurrences[first] = max(occurrences.get(first, (0, [])), occurrence)
            start = text.find(stem, end)
    return occurrences

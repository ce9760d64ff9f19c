"""Selecting the sentence that matches a query best, and cutting a text to a length around it."""

import math
import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import chain, pairwise

from msgspec import Struct

from portal.text.highlighting import Highlighter, Span, merge_spans

# Full texts are not parsed, so their sentences are split by punctuation alone.
_SENTENCE_BOUNDARY_PATTERN = re.compile(r"(?<=[.?!])\s+(?=[A-Z])")


class Snippet(Struct, frozen=True):
    """A text of bounded length with its highlights."""

    text: str
    highlights: tuple[Span, ...]
    best_sentence_span: Span  # the whole text if nothing is highlighted

    def get_slice(self, start: int, end: int | None = None) -> tuple[str, list[Span]]:
        """Return `text[start:end]` and the highlights inside it, with offsets relative to `start`."""
        text = self.text[start:end]
        shifted_spans = [(span_start - start, span_end - start) for span_start, span_end in self.highlights]
        return text, [span for span in shifted_spans if span[0] >= 0 and span[1] <= len(text)]


def select_best_sentence(
    matches_by_sentence: Sequence[Mapping[str, float]],
    candidate_indexes: Iterable[int],
    get_bonus: Callable[[int], float] = lambda index: 0.0,
    discount_repeats: bool = False,
) -> int | None:
    """Return the first of `candidate_indexes` with the highest score, or None if there is no candidate.

    A sentence scores the weights of its matches (words or object keys), plus `get_bonus(index)`. With
    `discount_repeats`, each weight is divided by the square root of the number of sentences with that
    match, since a match that is in every sentence does not discriminate between them.
    """
    sentence_counts = Counter(chain.from_iterable(matches_by_sentence)) if discount_repeats else None

    def score_sentence(index: int) -> float:
        matches = matches_by_sentence[index]
        if sentence_counts:
            matches = {match: weight / math.sqrt(sentence_counts[match]) for match, weight in matches.items()}
        return math.fsum(matches.values()) + get_bonus(index)

    return max(candidate_indexes, key=score_sentence, default=None)


def build_snippet(text: str, highlighter: Highlighter, max_length: int) -> Snippet:
    """Return `text` highlighted. Above `max_length` it is cut around its best sentence, with ellipses."""
    snippet = _build_uncut_snippet(text, highlighter)
    if len(text) <= max_length:
        return snippet
    start, end = snippet.best_sentence_span
    if end - start > max_length:  # text without sentence boundaries: center on its first highlight
        start = end = next((offset for offset, _ in snippet.highlights if offset >= start), start)
    start = max(0, min((start + end - max_length) // 2, len(text) - max_length))
    end = start + max_length
    prefix, suffix = "… " if start else "", " …" if end < len(text) else ""
    return _build_uncut_snippet(f"{prefix}{_slice_whole_words(text, start, end)}{suffix}", highlighter)


def _build_uncut_snippet(text: str, highlighter: Highlighter) -> Snippet:
    """Return a snippet of all of `text`, with the highlights of `highlighter` and its best sentence."""
    occurrences = list(highlighter.find_phrases(text))
    if not occurrences:
        return Snippet(text, (), (0, len(text)))
    highlights = merge_spans(span for _, span in occurrences)
    boundaries = [match.end() for match in _SENTENCE_BOUNDARY_PATTERN.finditer(text)]
    sentence_spans = list(pairwise([0, *boundaries, len(text)]))
    matches: list[dict[str, float]] = [{} for _ in sentence_spans]
    for phrase, (start, _) in occurrences:
        matches[bisect_right(boundaries, start)][phrase] = highlighter.weight_by_phrase[phrase]
    # Ties go to the later sentence, since findings follow the background.
    best_index = select_best_sentence(matches, reversed(range(len(matches))))
    return Snippet(text, highlights, sentence_spans[best_index or 0])


def _slice_whole_words(text: str, start: int, end: int) -> str:
    """Return `text[start:end]` without a partial word at either end, unless nothing else would remain."""
    words = text[start:end].split(" ")
    is_first_partial = start > 0 and text[start - 1] != " "
    is_last_partial = text[end : end + 1] not in ("", " ")
    return " ".join(words[is_first_partial : len(words) - is_last_partial] or words).strip()

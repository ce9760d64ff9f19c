"""An index of a page's words by position."""

from bisect import bisect_left, insort
from collections.abc import Iterable, Sequence

from indexer.sources.formats.pdf.text.words import PdfWord


class SpatialIndex:
    """Words that can be looked up by position and merged, while they keep their drawing order."""

    def __init__(self, words: Iterable[PdfWord]) -> None:
        # A word's rank is its position in the drawing order.
        self._word_by_rank = dict(enumerate(words))
        # By identity: overprinted words are equal, and hashing a word is slow.
        self._rank_by_id = {id(word): rank for rank, word in self._word_by_rank.items()}
        self._sorted_baselines = sorted((word.baseline, rank) for rank, word in self._word_by_rank.items())

    def __contains__(self, word: PdfWord) -> bool:
        return id(word) in self._rank_by_id

    def list_words(self) -> list[PdfWord]:
        """Return all words in drawing order."""
        return list(self._word_by_rank.values())

    def find_words(self, left: float, top: float, right: float, bottom: float) -> list[PdfWord]:
        """Return the words that overlap `left` to `right` and have a baseline between `top` and `bottom`."""
        baselines = self._sorted_baselines
        return [
            word
            for _, rank in baselines[bisect_left(baselines, (top,)) : bisect_left(baselines, (bottom,))]
            if (word := self._word_by_rank[rank]).left <= right and word.right >= left
        ]

    def merge(self, parts: Sequence[PdfWord], merged_word: PdfWord) -> None:
        """Replace `parts` by `merged_word`, which takes the first part's position in the drawing order."""
        ranks = [self._rank_by_id.pop(id(part)) for part in parts]
        for rank, part in zip(ranks, parts, strict=True):
            del self._sorted_baselines[bisect_left(self._sorted_baselines, (part.baseline, rank))]
        for rank in ranks[1:]:
            del self._word_by_rank[rank]
        self._word_by_rank[ranks[0]] = merged_word
        self._rank_by_id[id(merged_word)] = ranks[0]
        insort(self._sorted_baselines, (merged_word.baseline, ranks[0]))

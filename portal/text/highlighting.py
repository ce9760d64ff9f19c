"""Finding the words and objects of a query in a text."""

import re
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Mapping
from itertools import islice

from facetry.models.annotation import Sentence
from portal.text.query_words import WORD_PATTERN
from portal.text.stemming import stem_word

Span = tuple[int, int]  # start and end offsets, in characters

MAX_PREFIX_LENGTH = 4
# Thai, kana, Chinese characters and Hangul, in which a word is not delimited by spaces.
_UNSPACED_SCRIPT_PATTERN = re.compile("[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]")
_NON_ASCII_WORD_PATTERN = re.compile(r"(?<![^\W_])[A-Za-z0-9]*+[^\W\0-\x7f]")


class Highlighter:
    """Finds phrases in any inflection, and mentions of objects.

    A phrase is one or more consecutive words. It is identified by its stems, so that "halo" and "halos"
    count as one phrase.
    """

    def __init__(
        self, phrases: Iterable[str] | Mapping[str, float] = (), object_keys: Container[str] = ()
    ) -> None:
        """`phrases` may map each phrase to its weight, which is 1 by default."""
        self.object_keys = object_keys
        self.weight_by_phrase: dict[str, float] = {}
        self._stems_by_first_stem: dict[str, list[list[str]]] = defaultdict(list)
        self._prefixes: set[str] = set()  # in lower case
        self._pattern_by_unspaced_phrase: dict[str, re.Pattern[str]] = {}
        weights = phrases if isinstance(phrases, Mapping) else dict.fromkeys(phrases, 1.0)
        for phrase, weight in weights.items():
            if words := WORD_PATTERN.findall(phrase):
                self._add_phrase(words, weight)

    def highlight_text(self, text: str) -> tuple[Span, ...]:
        """Return the sorted, non-overlapping spans of the phrases in `text`."""
        return merge_spans(span for _, span in self.find_phrases(text))

    def highlight_sentence(self, sentence: Sentence) -> tuple[Span, ...]:
        """Return the sorted, non-overlapping spans of the phrases and the objects in `sentence`."""
        spans = [span for _, span in self.find_phrases(sentence.text)]
        spans += [
            (mention.start, mention.end) for mention in sentence.mentions if mention.key in self.object_keys
        ]
        return merge_spans(spans)

    def match_phrases(self, text: str) -> dict[str, float]:
        """Return the weight of each distinct phrase in `text`, keyed by the phrase's stems."""
        return {phrase: self.weight_by_phrase[phrase] for phrase, _ in self.find_phrases(text)}

    def find_phrases(self, text: str) -> Iterator[tuple[str, Span]]:
        """Yield the stems and the span of each occurrence of a phrase in `text`."""
        for phrase, pattern in self._pattern_by_unspaced_phrase.items():
            yield from ((phrase, match.span()) for match in pattern.finditer(text))
        if not self._stems_by_first_stem:
            return
        for start in self._find_candidate_offsets(text):
            following_words = WORD_PATTERN.finditer(text, start)
            words = [next(following_words)]
            for stems in self._stems_by_first_stem.get(stem_word(words[0][0]), ()):
                words += islice(following_words, max(len(stems) - len(words), 0))
                if [stem_word(word[0]) for word in words[: len(stems)]] == stems:
                    yield " ".join(stems), (start, words[len(stems) - 1].end())

    def _find_candidate_offsets(self, text: str) -> list[int]:
        """Return the ascending offsets of the words of `text` that may start a phrase, and need stemming.

        These start like a phrase, or have an accent or a Greek letter to fold. A regular expression for
        the prefixes would take longer to compile than a page's sentences take to search.
        """
        if text.isascii():
            lower_text, offsets = text.lower(), set()
        else:
            lower_text = text.encode("ascii", "replace").decode().lower()  # the offsets stay the same
            offsets = {match.start() for match in _NON_ASCII_WORD_PATTERN.finditer(text)}
        for prefix in self._prefixes:
            offset = -1
            while (offset := lower_text.find(prefix, offset + 1)) >= 0:
                if text[offset].isalnum() and not (offset and text[offset - 1].isalnum()):
                    offsets.add(offset)
        return sorted(offsets)

    def _add_phrase(self, words: list[str], weight: float) -> None:
        """Register the phrase that consists of `words`."""
        stems = [*map(stem_word, words)]
        phrase = " ".join(stems)
        if _UNSPACED_SCRIPT_PATTERN.search("".join(words)):
            pattern = r"[\W_]+".join(map(re.escape, words))
            self._pattern_by_unspaced_phrase[phrase] = re.compile(pattern, re.IGNORECASE)
        elif phrase not in self.weight_by_phrase:
            self._stems_by_first_stem[stems[0]].append(stems)
            length = max(1, min(len(stems[0]) - 1, MAX_PREFIX_LENGTH))  # stemming can change the last letter
            self._prefixes |= {stems[0][:length], words[0][:length].lower()} - {""}
        self.weight_by_phrase[phrase] = weight


def merge_spans(spans: Iterable[Span]) -> tuple[Span, ...]:
    """Return `spans` sorted, with overlapping and adjacent spans joined."""
    merged_spans: list[Span] = []
    for start, end in sorted(spans):
        if merged_spans and start <= merged_spans[-1][1]:
            start, previous_end = merged_spans.pop()
            end = max(end, previous_end)
        merged_spans.append((start, end))
    return tuple(merged_spans)

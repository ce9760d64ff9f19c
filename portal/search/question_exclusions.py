"""Splitting an exclusion, such as "other than sumatriptan", from the question that contains it."""

import re
from collections.abc import Iterator
from typing import NamedTuple

MAX_EXCLUDED_WORDS = 12

_MARKER_PATTERN = re.compile(
    r"(?:^|,? \(?)(?:other than|rather than|except(?: for)?|besides|(?:apart|aside) from|instead of"
    r"|excluding|not including) ",
    re.IGNORECASE,
)
_SEPARATOR_PATTERN = re.compile(r",? (?:and|or|AND|OR) |, ")
_ARTICLE_PATTERN = re.compile(r"^(?:the|an?|in) ")
# After the excluded names, this continues the topic: "what treats migraine except aspirin in children".
_QUALIFIER_PATTERN = re.compile(r" (?:in|among|during|after) ")


class ExclusionSplit(NamedTuple):
    """A question without its exclusion: the text before it, the excluded names, and the words after it."""

    prefix: str
    excluded_names: tuple[str, ...]
    suffix_words: list[str]


def split_final_exclusion(text: str) -> ExclusionSplit | None:
    """Return the split in which the exclusion extends to a qualifier or to the end of `text`, or None."""
    if not (marker := _MARKER_PATTERN.search(text)):
        return None
    qualifier = _QUALIFIER_PATTERN.search(text, marker.end())
    end = qualifier.start() if qualifier else len(text)
    return ExclusionSplit(text[: marker.start()], _split_names(text[marker.end() : end]), text[end:].split())


def iter_inner_exclusions(text: str) -> Iterator[ExclusionSplit]:
    """Yield each split in which words of `text` follow the exclusion, the shortest exclusion first."""
    if marker := _MARKER_PATTERN.search(text):
        words = text[marker.end() :].split()
        for end in range(1, min(len(words), MAX_EXCLUDED_WORDS + 1)):
            yield ExclusionSplit(text[: marker.start()], _split_names(" ".join(words[:end])), words[end:])


def _split_names(text: str) -> tuple[str, ...]:
    """Return the names in the enumeration `text`, without articles, brackets or further markers."""
    parts = _SEPARATOR_PATTERN.split(re.sub(r"[()]", "", _MARKER_PATTERN.sub(", ", text)))
    return tuple(name for part in parts if (name := _ARTICLE_PATTERN.sub("", part.strip(", "))))

"""Joining printed lines into text: this undoes hyphenation, ligatures and separately drawn accents."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence

from facetry.text.normalization import normalize_line

WordCounts = Counter[str]

_COMBINING_MARK_BY_ACCENT = dict(
    zip(
        "´`¨ˆ˜ˇ˘¸˚˝¯˙",
        "\u0301\u0300\u0308\u0302\u0303\u030c\u0306\u0327\u030a\u030b\u0304\u0307",
        strict=True,
    )
)
COMBINING_MARK_BY_GLYPH = _COMBINING_MARK_BY_ACCENT | {"\u20d7": "\u20d7"}  # adds the vector arrow
_NEGATED_RELATION_PATTERN = re.compile("\u0338 ?([=∈≡∼≈<>≤≥⊂⊆→])")  # TeX draws the stroke first
_SPACING_ACCENT_PATTERN = re.compile(f"([{''.join(_COMBINING_MARK_BY_ACCENT)}])([A-Za-zı])")
_LIGATURE_PATTERN = re.compile("[ﬀ-ﬆ\U0001d400-\U0001d7ff]")  # and the mathematical alphabets
_WORD_PATTERN = re.compile(r"[^\W\d_]+")
_HYPHENATED_PAIR_PATTERN = re.compile(r"(?=\b([^\W\d_]+-[^\W\d_]+))")
_TRAILING_URL_PATTERN = re.compile(r"(?:https?:|www\.|\b10\.\d{4,9}/)\S*$")
_WORD_LIKE_SUFFIXES = frozenset(
    ["able", "age", "ant", "ate", "ion", "ions", "less", "ring", "ship", "sing", "ting", "ward"]
)
_HYPHENATED_PREFIXES = frozenset(["self", "well", "non", "cross", "quasi", "half"])


def count_words(lines: Iterable[str]) -> WordCounts:
    """Return the counts of the lowercased words and hyphenated pairs in `lines`, except at line breaks.

    They show how the paper spells a word when it is not broken over two lines.
    """
    text = _normalize_characters(re.sub(r"\w+-\n\w+", " ", "\n".join(lines))).lower()
    return Counter(_WORD_PATTERN.findall(text) + _HYPHENATED_PAIR_PATTERN.findall(text))


def join_lines(lines: Sequence[str], word_counts: WordCounts) -> str:
    """Return `lines` as one line, with the words and URLs that a line break split joined again.

    `word_counts` helps to decide whether a hyphen at the end of a line belongs to the word.
    """
    text = ""
    for line in map(_normalize_characters, lines):
        last_word = text[-200:].rpartition(" ")[2]
        if _is_split_url(last_word, line):
            text += line
        elif re.search(r"\w[-‐]$", last_word) and not re.match(r"(?:and|or) ", line):
            text = (text if _is_hyphenated_compound(last_word[:-1], line, word_counts) else text[:-1]) + line
        else:
            text += line if re.search(r"\S[–—/\u3000-\u9fff]$", last_word) else " " + line
    return normalize_line(text)


def _is_split_url(last_word: str, next_line: str) -> bool:
    """Return True if `last_word` is a URL or a DOI that continues on `next_line`."""
    if not _TRAILING_URL_PATTERN.search(last_word):
        return False
    return last_word[-1] in "/-_" or (last_word[-1] == "." and not next_line[:1].isupper())


def _normalize_characters(text: str) -> str:
    """Return `text` with ligatures expanded, and accents and negation strokes as combining marks."""
    text = _LIGATURE_PATTERN.sub(lambda match: unicodedata.normalize("NFKC", match[0]), text)
    text = _NEGATED_RELATION_PATTERN.sub("\\1\u0338", text.replace("∆", "Δ"))
    return _SPACING_ACCENT_PATTERN.sub(
        lambda match: match[2].replace("ı", "i") + _COMBINING_MARK_BY_ACCENT[match[1]], text
    )


def _is_hyphenated_compound(text_before: str, text_after: str, word_counts: WordCounts) -> bool:
    """Return True if the line-end hyphen between the two texts belongs to the word, as in "long-term"."""
    first_match, second_match = re.search(r"[^\W\d_]+$", text_before), _WORD_PATTERN.match(text_after)
    if not first_match or not second_match or (second_match[0][0].isupper() and not first_match[0].isupper()):
        return True
    first, second = first_match[0].lower(), second_match[0].lower()
    hyphenated_count, joined_count = word_counts[f"{first}-{second}"], word_counts[first + second]
    if hyphenated_count or joined_count:
        return hyphenated_count > joined_count
    are_both_words = (
        min(len(first), len(second)) > 2
        and word_counts[first] > 0
        and word_counts[second] > 0
        and second not in _WORD_LIKE_SUFFIXES
    )
    return are_both_words or len(first) == 1 or (first in _HYPHENATED_PREFIXES and len(second) > 4)

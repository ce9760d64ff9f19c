"""Detection of author and affiliation lines below a title, in text that has no font information."""

import re
from collections.abc import Sequence

from facetry.models.record import Author
from indexer.sources.formats.sections import AFFILIATION_PATTERN
from indexer.sources.metadata.authors import parse_author_list

_MAX_AFFILIATION_LENGTH = 250
_MAX_NAME_WORD_COUNT = 5
_BY_PREFIX_PATTERN = re.compile(r"by:? ", re.I)
_FOOTNOTE_MARK_PATTERN = re.compile(r"\^[^\s^]+\^|[¹²³⁰⁴-⁹*†‡§]")
_BYLINE_CUE_PATTERN = re.compile(r"(?i:^by\b)|\b[A-Z]\.|\w,")  # "By", an initial or a comma: rare in titles
_UNFINISHED_TITLE_PATTERN = re.compile(
    r"(?:[,:;–—-]|\b(?:an?|the|of|in|on|at|to|by|for|from|with|and|or|among|between|during))$", re.I
)
_NON_NAME_PATTERN = re.compile(
    r"\b(?:the|of|in|on|at|for|from|with|is|are|was|were|we|this|study|trial|review|report|analysis|draft"
    r"|paper|article|version|chapter|part|notes?|evidence|results|methods|contents)\b|[:?!=]|\d{3}|^A \w\w",
    re.I,
)
_LOWERCASE_WORD_PATTERN = re.compile(r"(?<!\S)(?!with|from|among|between|during)[a-z]{4}")


def is_byline_start(title: str, line: str, next_line: str) -> bool:
    """Return True if `line` lists authors. Capitalized words could also continue a `title` in title case."""
    if _UNFINISHED_TITLE_PATTERN.search(title) or not parse_byline(line):
        return False
    has_cue = _BYLINE_CUE_PATTERN.search(line) or _LOWERCASE_WORD_PATTERN.search(title)
    return bool(has_cue) or is_affiliation(next_line)


def parse_byline(line: str) -> Sequence[Author]:
    """Return the authors in `line`, or () unless it contains only personal names."""
    if prefix := _BY_PREFIX_PATTERN.match(line):
        line = line[prefix.end() :]
    line = _FOOTNOTE_MARK_PATTERN.sub("", line)
    names = re.sub(r"\([^()]*\)|\S+@\S+", "", line)
    if (
        _NON_NAME_PATTERN.search(names)
        or AFFILIATION_PATTERN.search(names)
        or re.search(r"[a-z]{4}\.$", names)
    ):
        return ()
    authors = parse_author_list(line)
    return authors if all(map(_is_personal_name, authors)) else ()


def is_affiliation(line: str) -> bool:
    """Return True if `line` is an address. A sentence that names a university has more lowercase words."""
    words = re.findall(r"[^\W\d_]{4,}", re.sub(r"\S+@\S+", "", line))
    lowercase_count = sum(map(str.islower, words))
    return (
        len(line) <= _MAX_AFFILIATION_LENGTH
        and bool(AFFILIATION_PATTERN.search(line))
        and lowercase_count * 3 <= len(words)
    )


def _is_personal_name(author: Author) -> bool:
    """Return True if `author` has the length and capitalization of a person's name."""
    given_words, family_words = author.given.split(), author.family.split()
    if not given_words or len(given_words) + len(family_words) > _MAX_NAME_WORD_COUNT:
        return False
    is_capitalized = all(word[0].isupper() for word in given_words) and not family_words[-1].islower()
    return is_capitalized and not any(word.islower() and len(word) > 5 for word in family_words)

"""Compares two author lists. Databases abbreviate, truncate, transliterate and invert the names."""

import re
from collections.abc import Sequence
from typing import Literal, NamedTuple

from rapidfuzz.distance import Indel

from facetry.models.record import Author
from indexer.deduplication.normalization import differs_only_in_encoding, split_folded_words

AuthorAgreement = Literal[
    "missing",
    "same_team",  # the first author and at least two others
    "same",
    "reordered",
    "overlapping",  # some in common, or namesakes as first authors
    "different",
]

MAX_COMPARED_AUTHORS = 12
MAX_NAME_LENGTH = 200
MIN_NAME_SIMILARITY = 0.8

_PARTICLES = frozenset(["van", "von", "der", "den", "de", "del", "da", "di", "la", "el", "al", "et", "and"])
_NAME_SUFFIXES = frozenset(["jr", "sr", "ii", "iii", "2nd", "3rd"])
_PLACEHOLDER_PATTERN = re.compile(r"\W*(?:anon(?:ymous)?|unknown|no authors?\b.*|et al|others)\W*", re.I)
_GROUP_PATTERN = re.compile(
    r"\b(?:group|collaborat|consorti|committee|investigators|society|association|team|network|organi[sz]ation)",
    re.I,
)
_SPELLING_PATTERN = re.compile(r"(?<=[aou])e|(.)(?=\1)")  # Mueller and Müller; doubled letters


class _Name(NamedTuple):
    """An author's normalized name."""

    author: Author
    family_keys: frozenset[str]
    all_keys: frozenset[str]  # with the given names, which some databases take for the family name


class AuthorFeatures(NamedTuple):
    """The first persons of an author list, or its groups if it has no persons."""

    names: list[_Name]
    all_keys: frozenset[str]
    is_group: bool


def get_family_name_key(author: Author) -> str:
    """Return the last normalized word of `author`'s family name: databases disagree about "van" and "de"."""
    return "".join(split_folded_words(author.family)[-1:])


def extract_author_features(authors: Sequence[Author]) -> AuthorFeatures:
    """Return the normalized names of `authors`."""
    named = [
        author
        for author in authors[:MAX_COMPARED_AUTHORS]
        if not _PLACEHOLDER_PATTERN.fullmatch(author.family)
    ]
    persons = [author for author in named if not _GROUP_PATTERN.search(author.name)]
    names = [_normalize_name(author) for author in persons or named]
    return AuthorFeatures(names, frozenset().union(*(name.all_keys for name in names)), not persons)


def compare_authors(first: AuthorFeatures, second: AuthorFeatures) -> AuthorAgreement:
    """Return how far the author lists agree. A truncated list agrees with the complete list."""
    if not (first.names and second.names) or first.is_group != second.is_group:
        return "missing"
    length = min(len(first.names), len(second.names))
    coauthor_count = min(
        _count_shared_names(first.names[1:], second), _count_shared_names(second.names[1:], first)
    )
    if not _is_same_family_name(first.names[0], second.names[0]):
        shared_count = min(_count_shared_names(first.names, second), _count_shared_names(second.names, first))
        if shared_count >= max(2, 0.6 * length):
            return "reordered"
        return "overlapping" if shared_count else "different"
    if coauthor_count >= max(2, (length - 1) / 2):
        return "same_team"
    if length == 2 and _is_same_family_name(first.names[1], second.names[1]):
        coauthor_count = 1
    if coauthor_count < (length - 1) / 2 or _has_given_name_conflict(
        first.names[0].author, second.names[0].author
    ):
        return "overlapping"
    return "same"


def _normalize_name(author: Author) -> _Name:
    """Return the keys of `author`: each word of the name, and the family name without spaces."""
    family_words = split_folded_words(author.family[:MAX_NAME_LENGTH])
    family_keys = _build_name_keys([] if _GROUP_PATTERN.search(author.family) else family_words)
    family_keys |= {_SPELLING_PATTERN.sub("", "".join(family_words).removeprefix("the"))}
    given_words = split_folded_words(author.given[:MAX_NAME_LENGTH])
    return _Name(author, family_keys, family_keys | _build_name_keys(given_words))


def _build_name_keys(words: list[str]) -> frozenset[str]:
    """Return `words` in a canonical spelling, without initials and particles."""
    return frozenset(
        _SPELLING_PATTERN.sub("", word) for word in words if len(word) > 1 and word not in _PARTICLES
    )


def _count_shared_names(names: list[_Name], other: AuthorFeatures) -> int:
    """Return how many of `names` have their family name in `other`."""
    return sum(not name.family_keys.isdisjoint(other.all_keys) for name in names)


def _is_same_family_name(first: _Name, second: _Name) -> bool:
    """Return True if the family names are equal, apart from a misspelling or an inverted name."""
    if first.family_keys & second.all_keys or second.family_keys & first.all_keys:
        return True
    return differs_only_in_encoding(first.author.family, second.author.family) or any(
        min(len(a), len(b)) >= 5 and Indel.normalized_similarity(a, b) >= MIN_NAME_SIMILARITY
        for a in first.family_keys
        for b in second.family_keys
    )


def _has_given_name_conflict(first: Author, second: Author) -> bool:
    """Return True if the authors share a family name but have incompatible given names."""
    if first.given == second.given or get_family_name_key(first) != get_family_name_key(second):
        return False
    first_names, second_names = _split_given_names(first), _split_given_names(second)
    if not (first_names and second_names) or differs_only_in_encoding(first.given, second.given):
        return False
    if len({_SPELLING_PATTERN.sub("", "".join(names)) for names in (first_names, second_names)}) == 1:
        return False
    if min(len(first_names[0]), len(second_names[0])) > 1 and not _is_name_variant(
        first_names[0], second_names[0]
    ):
        return True
    shorter, longer = sorted(([name[0] for name in names] for names in (first_names, second_names)), key=len)
    remaining_initials = iter(longer)  # `in` consumes the iterator, which makes this a subsequence test
    return not all(initial in remaining_initials for initial in shorter)


def _split_given_names(author: Author) -> list[str]:
    """Return the normalized given names and single initials of `author`. "JA" is two initials."""
    names: list[str] = []
    for part in re.split(r"[\s.-]+", author.given[:MAX_NAME_LENGTH]):
        name = "".join(split_folded_words(part))
        if name and (name not in _NAME_SUFFIXES or not names):
            names += name if part.isupper() and len(name) <= 3 else [name]
    return names


def _is_name_variant(first: str, second: str) -> bool:
    """Return True for variants of a given name: Tim and Timothy, Sergei and Sergey; not Yan and Yang."""
    shorter, longer = sorted((first, second), key=len)
    if len(shorter) >= 5:
        return longer.startswith(shorter) or Indel.normalized_similarity(first, second) >= MIN_NAME_SIMILARITY
    return first == second or (longer.startswith(shorter) and 3 <= len(shorter) <= len(longer) - 3)

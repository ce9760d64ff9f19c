"""Parsing of one author's name into its family and given parts."""

import re
from functools import lru_cache

from facetry import limits
from facetry.models.record import Author
from indexer.sources.metadata.placeholders import PLACEHOLDERS

NAME_SUFFIXES = frozenset(
    ["Jr", "Jr.", "jr", "jr.", "JR.", "Sr", "Sr.", "II", "III", "IV", "2nd", "3rd", "4th"]
)
HONORIFICS = frozenset(["Dr", "Dr.", "Prof", "Prof.", "PhD", "Ph.D.", "Mr.", "Mrs.", "Ms."])
TYPOGRAPHIC_TO_ASCII = str.maketrans("’‘‐‑–", "''---")  # so that one author is one facet value
GROUP_WORD_PATTERN = re.compile(
    r"\b(?:collaborations?|collaborative|collaborators|consortium|consortia|team|group|committee|network"
    r"|investigators|project|society|association|organi[sz]ation|institutes?|university|council|study"
    r"|initiative|survey|experiment|observatory|agency|foundation|commission|task force|working party"
    r"|trialists|trial|programm?e?|department|ministry|academy|college|laboratory|federation|alliance"
    r"|panel|cent(?:er|re)s?)\b",
    re.I,
)
_GROUP_PREFIX_PATTERN = re.compile(r"^(?:(?:for|on behalf of|with|and) )?(?:the )?", re.I)
_PLACEHOLDER_PATTERN = re.compile(
    r"et\.? ?al\.?|(?:and )?others|\[?anon(?:ymous|\.)?\]?,?|\[no authors? .*\]"
    r"|n/a|(?-i:na)|(?:(?:none|(?-i:null|NULL|nan|NaN|NA)|unknown|undefined),? ?)+|[\W\d_]*",
    re.I,
)
_PARTICLE_PATTERN = re.compile(
    r"al|ben|da[ls]?|dalla|de[ilnrs]?|degli|dell?[aeo]?|di|dos?|du|el|ibn|las?|le|lo|los|st\.?|te[nr]"
    r"|van(?:de[nr]?)?|von|zur?",
    re.I,
)
_PARTICLE_LIKE_GIVEN_NAMES = frozenset(["Al", "Ben", "Da", "Di", "Le", "Del"])
_PATRONYMIC_PATTERN = re.compile(r"[А-ЯЁ][а-яё]+(?:[ое]вич|ьич|[ое]вна|ична)")
# Written by exporters for a missing part of a name.
_NULL_PATTERN = re.compile(r"(?<![^\s,])null(?![^\s,])|, ?(?:None|NULL|nan|NaN)$|^(?:None|nan|NaN),")
_INITIALS_PATTERN = re.compile(r"(?:[^\W\d_a-z](?:[a-z]?\.)?[- ]{0,2}|(?<=-)[a-z]\.?)+")
# The position between an initial and a family name that follows it without a space: "A.B.Doe".
_MISSING_SPACE_PATTERN = re.compile(r"(?<=\w\.)(?=[^\W\da-z][^\W\dA-Z]+\b(?!\.))")
_FIRST_CJK_CHARACTER = "\u2e80"  # these scripts write a complete name as one word


@lru_cache(maxsize=1 << 12)
def is_group_name(text: str) -> bool:
    """Return True if `text` names a collaboration or an institution."""
    return len(text) > 7 and " " in text and GROUP_WORD_PATTERN.search(text) is not None


def is_initials(text: str) -> bool:
    """Return True if `text` consists of initials, like "JK" or "J.-P."."""
    is_abbreviated = len(text) <= 3 or ("." in text or " " in text or "-" in text)
    return (
        is_abbreviated
        and _INITIALS_PATTERN.fullmatch(text) is not None
        and not re.search(r"[^\W\d]{4}", text)
        and text[0].isupper()
    )


def is_family_name(text: str) -> bool:
    """Return True if `text` can be a family name alone: one word, after any particles."""
    *particles, word = text.split()
    if not all(
        _PARTICLE_PATTERN.fullmatch(particle) and particle not in _PARTICLE_LIKE_GIVEN_NAMES
        for particle in particles
    ):
        return False
    return "." not in word and word[0] < _FIRST_CJK_CHARACTER


def is_given_name(text: str) -> bool:
    """Return True if `text` can be a given name alone: one word or one initial."""
    return " " not in text and "." not in text[:-1] and text[0] < _FIRST_CJK_CHARACTER


def split_suffix(given: str) -> tuple[str, str]:
    """Return `given` without its final suffix, and that suffix or "". A lone "IV" is a pair of initials."""
    other_words, _, last_word = given.rpartition(" ")
    if other_words and last_word in NAME_SUFFIXES:
        return other_words.rstrip(","), last_word
    return given, ""


@lru_cache(maxsize=1 << 16)
def parse_name(name: str) -> Author | None:
    """Return the Author for one `name` in any common order, or None for a placeholder like "et al."."""
    name, null_count = _NULL_PATTERN.subn("", name) if "," in name or "null" in name else (name, 0)
    name = " ".join((name if name.isascii() else name.translate(TYPOGRAPHIC_TO_ASCII)).split()).strip(" ,")
    if len(name) > limits.MAX_NAME_LENGTH:
        return Author(name)  # the record builder rejects its record
    if name in PLACEHOLDERS or _PLACEHOLDER_PATTERN.fullmatch(name):
        return None
    if is_group_name(name):
        return Author(
            _GROUP_PREFIX_PATTERN.sub("", name).rstrip(".").replace(" collaboration", " Collaboration")
        )
    if null_count and is_family_name(name):
        return Author(name)
    if "," in name:
        family, *other_parts = (part.strip() for part in name.split(","))
        given_parts = [part for part in other_parts if part and part not in HONORIFICS]
        family_words = family.split()
        if len(family_words) > 1 and family_words[-1] in NAME_SUFFIXES:
            given_parts.append(family_words.pop())
        if not all(part in NAME_SUFFIXES for part in given_parts) or len(family_words) == 1:
            given = " ".join(sorted(given_parts, key=NAME_SUFFIXES.__contains__))
            return Author(" ".join(family_words), *split_suffix(given))
        name = " ".join(family_words + given_parts)  # "Ann Doe, Jr."
    return _parse_name_words((_MISSING_SPACE_PATTERN.sub(" ", name) if "." in name else name).split())


def _parse_name_words(words: list[str]) -> Author:
    """Return the Author for the `words` of a name that has no comma."""
    while len(words) > 2 and words[0] in HONORIFICS:
        words = words[1:]
    if len(words) > 2 and words[-2] in NAME_SUFFIXES and is_initials(words[-1]):  # Embase: "Doe Jr. J."
        words[-2:] = words[-1], words[-2]
    suffix = words.pop() if len(words) > 2 and words[-1] in NAME_SUFFIXES else ""
    if len(words) == 1:
        return Author(words[0])
    if (
        len(words) == 3
        and _PATRONYMIC_PATTERN.fullmatch(words[2])
        and not _PATRONYMIC_PATTERN.fullmatch(words[1])
    ):
        return Author(words[0], " ".join(words[1:]))
    if is_initials(words[-1]) and not (is_initials(words[0]) and ("." in words[0] or len(words[0]) == 1)):
        given_start = len(words) - 1  # "Doe JQ"
        while given_start > 1 and is_initials(words[given_start - 1]):
            given_start -= 1
        return Author(" ".join(words[:given_start]), " ".join(words[given_start:]), suffix)
    family_start = _find_family_start(words)
    return Author(" ".join(words[family_start:]), " ".join(words[:family_start]), suffix)


def _find_family_start(words: list[str]) -> int:
    """Return the index in `words` at which the family name starts, in a name with the given names first."""
    start = len(words) - 1
    for index in range(1, start):
        if _PARTICLE_PATTERN.fullmatch(words[index]) or (words[index].islower() and "." not in words[index]):
            start = index - 1 if index > 1 and words[index] in ("y", "i", "e") else index  # "Ramón y Cajal"
            break
    if start > 1 and len(words[0]) == 1:  # MEDLINE gives every given name as an initial: "J M García Acuña"
        return next(index for index, word in enumerate(words) if index == start or not is_initials(word))
    return start

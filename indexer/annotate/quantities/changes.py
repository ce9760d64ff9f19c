"""Distinguishing a change or a difference in a property from a value of that property."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise

from msgspec.structs import replace

from facetry.models.quantity import Quantity
from facetry.quantities.properties import get_property_noun
from facetry.quantities.sample_size import SAMPLE_SIZE
from facetry.quantities.units import get_dimension
from facetry.text.word_lists import parse_word_set
from indexer.annotate.quantities.attachment import Attachment, split_words

MAX_MODIFIER_WORDS = 9  # between "reduction in" and the head of the property's name
MAX_LINK_LENGTH = 40  # characters from "by" or "from" to its value
MAX_LIST_GAP_LENGTH = 70  # characters between two changes of one list

_CHANGE_NOUNS = parse_word_set(
    """change reduction decrease increase fall drop rise decline difference lowering elevation increment
    decrement improvement"""
)
_CHANGE_NOUNS |= {f"{noun}s" for noun in _CHANGE_NOUNS}
_CHANGE_NOUN = f"(?:{'|'.join(sorted(_CHANGE_NOUNS))})"
# Their values stay searchable: they are statistics of a change, or conditions of it.
_EXEMPT_HEADS = _CHANGE_NOUNS | parse_word_set("p-value ratio risk significance dose follow-up coefficient")
# The heads of properties whose values have no sign.
_UNSIGNED_HEADS = parse_word_set(
    """weight mass circumference concentration cholesterol triglycerides glucose creatinine hemoglobin protein
    HbA1c age duration intake thickness diameter height volume prevalence incidence mortality"""
)
# A property -> the lowest value that is common, in the unit of clinical papers.
_MINIMUM_BY_PROPERTY = {"blood pressure": 40, "heart rate": 30, "body mass index": 10}
_PROPERTIES_WITH_MINIMUM = tuple(_MINIMUM_BY_PROPERTY)
# The words that end the noun phrase after "reduction in".
_PHRASE_BOUNDARY_WORDS = parse_word_set(
    "at with for to by on when as is are was were that which than under near above below over after if"
)
# Substrings of the words for a change. Testing each is faster than searching for one pattern.
_CHANGE_STEMS = (
    *("chang", "reduc", "creas", "crement", "fall", "fell", "drop", " rise", " rose", "rais", "declin"),
    *("differenc", "differed", "lower", "higher", "elevat", "attenuat", "improv"),
)
_BLOOD_PRESSURE_PATTERN = re.compile(r"blood pressure|BP")
# "from 150 to 140 mmHg" gives two values, and "at 300 K" a condition.
_LEVEL_LINK_PATTERN = re.compile(
    r"\b(?:(?<!ranged )(?<!ranging )from|(?<!up )(?<!compared )to|at|until|achieved?)"
    r"(?: (?:an?|mean|average|baseline|values?|of|about|approximately|up to))* [(~∼]?$"
)
_CHANGE_LINK_PATTERN = re.compile(
    rf"\b(?:by|{_CHANGE_NOUN}(?: from baseline)? of) "
    r"(?:(?:an?|mean|median|average|further|additional|of|about|only|almost|nearly) )*[(~∼]?$"
)
_FOLLOWING_NOUN_PATTERN = re.compile(
    r"(?: [A-Z]{2,4})? (?:(?:greater|mean|net) )?(?:(?:reduction|decrement|increment|difference)s?\b"
    r"|(?:change|decrease|increase|fall|drop|rise|decline)(?= (?:in|of|from)\b|[),.]))"
)
_HEADING_PATTERN = re.compile(
    rf"\b(?!improvement){_CHANGE_NOUN}(?: from baseline| between (?:\w+ ){{0,2}}groups)?(?: \([^()]*\))?"
    r"(?: (?:was|were)(?: as follows)?:?|:| =) (?=[-−+]?\d|(?<=: )\w)"
)
_LIST_GAP_PATTERN = re.compile(r"(?:,|\b(?:and|or|vs?\.?|versus|compared (?:with|to))) \(?$|^/$")
_PLAIN_LIST_GAP_PATTERN = re.compile(r",? (?:(?:and|or|vs?\.?|versus) )?")


def is_change(text: str, quantity: Quantity, attachment: Attachment, previous: Sequence[Quantity]) -> bool:
    """Return True if `quantity`, which follows `previous` in the sentence `text`, is a change."""
    if attachment.source == "context":
        return False
    name, start = quantity.property, quantity.start
    head = name.rpartition(" ")[2]
    if head in _EXEMPT_HEADS or name == SAMPLE_SIZE:
        return False
    number = quantity.value or quantity.low or quantity.high or 0
    is_signed = number < 0 or text[start] == "+"
    is_unsigned_property = is_signed and (head in _UNSIGNED_HEADS or name.endswith(_PROPERTIES_WITH_MINIMUM))
    if is_unsigned_property and not _is_logarithm(quantity):
        return True
    if not _has_change_word(text):
        return False
    if _CHANGE_LINK_PATTERN.search(text, max(start - MAX_LINK_LENGTH, 0), start):
        return get_dimension(quantity.unit) != "s" or attachment.source == "words"
    if _LEVEL_LINK_PATTERN.search(text, max(start - MAX_LINK_LENGTH, 0), start):
        return False
    if minimum := _find_minimum(text, quantity):
        if number < minimum:
            return True
        if number >= 2 * minimum:
            return False
    if _FOLLOWING_NOUN_PATTERN.match(text, quantity.end) or _continues_changes(text, quantity, previous):
        return True
    if _follows_heading(text, quantity, is_signed):
        return True
    return attachment.source == "words" and _has_change_noun(split_words(text[:start]), quantity, attachment)


def mark_as_change(quantity: Quantity) -> Quantity:
    """Return `quantity` with a description in place of its property, so that it is not indexed."""
    return replace(quantity, property=f"change in {quantity.property}", property_source="context")


def mark_listed_changes(text: str, quantities: list[Quantity]) -> list[Quantity]:
    """Return `quantities` with each list that ends in a difference marked: "8 and 4 mmHg lower"."""
    for index in range(len(quantities) - 2, -1, -1):
        current, following = quantities[index : index + 2]
        if (
            following.property.startswith("difference")
            and current.property_source != "context"
            and current.unit
            and current.unit == following.unit
            and not text.startswith((" above", " below"), following.end)
            and _PLAIN_LIST_GAP_PATTERN.fullmatch(text, current.end, following.start)
        ):
            quantities[index] = replace(current, property=following.property, property_source="context")
    return quantities


@lru_cache(maxsize=16)
def _has_change_word(text: str) -> bool:
    """Return True if the sentence `text` mentions a change or a difference."""
    return any(map(text.lower().__contains__, _CHANGE_STEMS))


def _find_minimum(text: str, quantity: Quantity) -> int:
    """Return the lowest common value of the property of `quantity` in the sentence `text`, or 0."""
    name = quantity.property
    if name == "pressure" and quantity.unit.endswith("Hg") and _BLOOD_PRESSURE_PATTERN.search(text):
        name = "blood pressure"
    if not name.endswith(_PROPERTIES_WITH_MINIMUM) or "pulmonary" in name:
        return 0
    return next(minimum for suffix, minimum in _MINIMUM_BY_PROPERTY.items() if name.endswith(suffix))


def _is_logarithm(quantity: Quantity) -> bool:
    """Return True if `quantity` can be a logarithm, and so negative whatever its property."""
    return quantity.unit.startswith(("log", "dex")) or "log" in quantity.property


def _continues_changes(text: str, quantity: Quantity, previous: Sequence[Quantity]) -> bool:
    """Return True if `quantity` is coordinated with a change in the same unit among `previous`."""
    other = next((other for other in previous[:-5:-1] if other.unit == quantity.unit), None)
    if not (other and other.property.startswith("change") and other.property_source == "context"):
        return False
    gap = text[other.end : quantity.start]
    return len(gap) <= MAX_LIST_GAP_LENGTH and bool(_LIST_GAP_PATTERN.search(gap))


def _follows_heading(text: str, quantity: Quantity, is_signed: bool) -> bool:
    """Return True if `quantity` belongs to a list that a clause such as "mean changes were" introduces."""
    if not (is_signed or ":" in text or text.endswith(("was ", "were ", "= "), 0, quantity.start)):
        return False  # the pattern is slow
    heading = _HEADING_PATTERN.search(text, 0, quantity.start + 2)
    if not heading:
        return False
    is_first = heading.end() == quantity.start
    return is_first or is_signed or (":" in heading[0] and ")" not in text[heading.end() : quantity.start])


def _has_change_noun(words: list[str], quantity: Quantity, attachment: Attachment) -> bool:
    """Return True if the property of `quantity`, named in `words`, is the object of "a reduction in"."""
    head_index = len(words) - 1 - attachment.distance
    if attachment.symbol and not attachment.distance and words[-1:] and not words[-1][-1].isalpha():
        return False  # "the increase of T_c = 90 K"
    if head_index < 0 or not (quantity.unit and _is_complement(words[head_index + 1 :])):
        return False
    phrase = words[max(head_index - MAX_MODIFIER_WORDS - 2, 0) : head_index]
    for word, preposition in reversed([*pairwise(phrase)]):
        if preposition in ("in", "of", "from") and word.lstrip("(").lower() in _CHANGE_NOUNS:
            return True
        if preposition in _PHRASE_BOUNDARY_WORDS or preposition[-1] in ",;)" or preposition[0].isdigit():
            break
        if preposition in ("in", "of") and get_property_noun(word):
            break
    return False


def _is_complement(link_words: list[str]) -> bool:
    """Return True if `link_words`, between a property and a number, make the number the size of a change.

    After "an increase in the temperature", "of 5 K" is the change, and "above 300 K" a value.
    """
    return any(word.rstrip(":") in ("of", "was", "were", "is", "are", "averaged") for word in link_words[-3:])

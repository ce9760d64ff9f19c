"""Finding the property of a quantity in the words around it."""

import re
from itertools import pairwise
from typing import NamedTuple

from facetry.models.quantity import PropertySource
from facetry.quantities.properties import (
    PropertyNoun,
    find_laboratory_test,
    get_conventional_property,
    get_named_property,
    get_property_noun,
    normalize_property,
    normalize_symbol,
)
from facetry.quantities.units import get_dimension
from facetry.text.stop_words import FUNCTION_WORDS
from facetry.text.word_lists import parse_word_map, parse_word_set
from indexer.annotate.quantities.phrases import build_property_name
from indexer.annotate.quantities.symbols import SymbolDefinitions, is_formula, is_symbol, strip_brackets

MAX_DISTANCE = 16  # words between a property and its value

_ENCLOSING_PUNCTUATION = "()[],:"
# Words that can stand between a property and its value, and that name nothing else.
_LINK_WORDS = parse_word_set(
    """of is are was were be been being to a an the = : ( [ , ∼ ~ ≈ ≃ about approximately around roughly
    nearly almost only just as high low large small long short much little value values range ranges ranging
    ranged from in between order on can could may must should has have reach reaches reached reaching found
    measured estimated determined calculated predicted observed constrained inferred derived obtained equal
    equals near close down up out over under spanning spans covering extending extends up-to varying varies
    vary varied typically still remains remained averaged averaging mean median average maximum minimum well
    even that which interval regime limit limits upper lower bound bounds lies lie lying approaching
    approaches attains attaining peaking set fixed window sd record slightly estimate estimates estimation
    measurement measurements determination prediction"""
)
# The last word before a value that makes it the complement of an earlier noun.
_COPULAS = parse_word_set(
    """is are was were be = : reach reaches reached reaching from between yielding yields yield giving gives
    find finding found obtain obtaining obtained equal equals become becomes remains remained to value values
    range ranging ranged ranges approaching maximum minimum measure measuring averaged"""
)
_FILLER_WORDS = parse_word_set(
    "of a an the ( about approximately around roughly nearly almost only just as high low large small well"
)
# A value after one of these is a condition or a change, unless the property is named directly before it.
_CONDITION_WORDS = parse_word_set("at by for after within with in on under over during per until every than")
_CONDITION_UNITS = ("eV", "Pa", "T", "V", "m/s", "mol/L", "g/L")  # compound, but common as conditions
_CHANGE_VERBS = parse_word_set(
    """drops dropped falls fell rises rose grows grew decreases decreased increases increased improves
    improved reduced enhanced raised lowered"""
)
_PROPERTY_NOUNS_USED_AS_VERBS = parse_word_set("yield increase decrease change shift gain scale count point")
_WORD_COUNT_BY_LAST_WORD = {"curve": 4, "merit": 3}  # of the conventional names that have a preposition
_CLAUSE_WORDS = parse_word_set("while whereas although but because when however")
_PROPERTY_BY_ADJECTIVE = parse_word_map(
    """thick: thickness, long: length, wide: width, deep: depth, tall: height, old: age, away: distance,
    distant: distance, aged: age, weighing: weight, lasting: duration, lasted: duration,
    efficient: efficiency"""
)
_FOLLOWING_WORDS_PATTERN = re.compile(
    r"[ -](?:(?:in|of) (?=age|diam|length|size|width|thick|radius|dur))?([\w -]+)"
)
_COMPARATIVE_PATTERN = re.compile(
    r" (?:higher|lower|larger|smaller|greater|more|less|longer|shorter|faster|slower|heavier|lighter|warmer"
    r"|cooler|hotter|older|younger|(?:above|below) the)\b"
)
_DIFFERENCE_PATTERN = re.compile(r"[Δδ][A-Z]|σ[_(][A-Z(]")  # ΔT_c is not a critical temperature
_RELATION_PATTERN = re.compile(r"([=≈≃∼~<>≤≥≲≳≅]+)")


class Attachment(NamedTuple):
    """The property of a quantity, and where the sentence names it."""

    name: str
    source: PropertySource = "words"
    symbol: str = ""
    distance: int = 0  # the number of words between the name and the value


def split_words(text: str) -> list[str]:
    """Return the last words of `text`. A relation sign is a word, whether or not spaces surround it."""
    return _RELATION_PATTERN.sub(r" \1 ", text[-180:]).split()


def attach_symbol(
    symbol: str, words: list[str], dimension: str, definitions: SymbolDefinitions
) -> Attachment:
    """Return the property of `symbol`, which follows `words`: by the paper's words, or else by convention."""
    normal_form = normalize_symbol(symbol)
    conventional_name = get_conventional_property(normal_form, dimension)
    if _DIFFERENCE_PATTERN.match(symbol):
        return Attachment(normal_form, "symbol", normal_form)
    if test_name := find_laboratory_test([*words[-1:], symbol], len(words[-1:]), dimension):
        return Attachment(test_name, "words", normal_form)
    adjacent = attach_preceding_name(words, dimension, definitions, is_adjacent=True)
    # The noun before "(P < 0.05)" or "(z = 2)" does not define the symbol, unlike that before "(i < 20°)".
    links = ("of", "range", "is", "was", "be", *(("(",) if dimension else ()))
    if (
        adjacent
        and adjacent.source != "context"
        and (not conventional_name or not adjacent.distance or words[-1] in links)
    ):
        name = adjacent.name
    else:
        name = definitions.find_property(symbol, dimension)
    # In "a temperature T_c", the symbol is more specific than the words.
    if name and not conventional_name.endswith(f" {name}") and _is_compatible(name, conventional_name):
        return Attachment(name, "words", normal_form)
    if long_form := definitions.abbreviations.get(symbol):
        return Attachment(normalize_property(long_form), "words", normal_form)
    return Attachment(conventional_name or normal_form, "symbol", normal_form)


def _is_compatible(name: str, conventional_name: str) -> bool:
    """Return False if `name` is too general to replace `conventional_name`: "the precision, H₀ = 70"."""
    head = name.rpartition(" ")[2]
    noun = get_property_noun(head)
    is_specific = not noun or noun.dimensions is not None or get_named_property(name) is not None
    return is_specific or not conventional_name or conventional_name.endswith(head)


def attach_preceding_name(
    words: list[str], dimension: str, definitions: SymbolDefinitions, is_adjacent: bool
) -> Attachment | None:
    """Return the nearest property with `dimension` that `words`, which precede a value, name.

    If `is_adjacent`, only linking words may follow the name: "a mass of about". Otherwise the value must be
    the complement of a verb: "the mass of the planet is".
    """
    if not (is_adjacent or is_distinctive_dimension(dimension) or _ends_with_copula(words)):
        return None
    for distance, index in enumerate(range(len(words) - 1, max(len(words) - 1 - MAX_DISTANCE, -1), -1)):
        word = words[index].strip(_ENCLOSING_PUNCTUATION)
        noun = get_property_noun(word) or (
            _guess_property_noun(word, words[index + 1 :], dimension) if is_adjacent else None
        )
        if (
            noun
            and noun.accepts(dimension)
            and not (word in _LINK_WORDS or _is_verb_or_modifier(words, index))
        ):
            name = build_property_name(words, index, definitions.abbreviations)
            # "fields with a strength of"
            is_complement = not name and dimension and "with" in words[max(index - 2, 0) : index]
            if not is_complement and (
                is_adjacent
                or _is_identified_by_dimension(noun, name, dimension, words)
                or _is_subject(words, index)
            ):
                return Attachment(name or noun.singular, "words" if name else "context", "", distance)
        elif name := _match_named_property(words, index, dimension):
            return Attachment(name, "words", "", distance)
        elif not word.islower() or not word.isalpha():
            attachment = _attach_known_symbol(words, index, dimension, definitions)
            if attachment and (is_adjacent or dimension or _is_subject(words, index)):
                return attachment._replace(distance=distance)
        if is_adjacent and word in _PROPERTY_BY_ADJECTIVE and word.endswith(("ed", "ing")):
            return Attachment(_PROPERTY_BY_ADJECTIVE[word])
        if (
            (is_adjacent and not _is_link(words, index))
            or word in _CLAUSE_WORDS
            or words[index].endswith(";")
        ):
            break
    return None


def attach_following_name(
    text: str, end: int, dimension: str, definitions: SymbolDefinitions
) -> Attachment | None:
    """Return the property with `dimension` that follows a value at `end`: "5 nm thick", "a 10 mg dose"."""
    if _COMPARATIVE_PATTERN.match(text, end):
        return Attachment("difference", "context")
    match = _FOLLOWING_WORDS_PATTERN.match(text, end)
    words = match[1].split()[:4] if match else []
    for index, word in enumerate(words):
        name = _PROPERTY_BY_ADJECTIVE.get(word.partition("-")[0], "") if index == 0 else ""
        noun = get_property_noun(name or word)
        next_noun = get_property_noun(words[index + 1]) if index + 1 < len(words) else None
        is_head = bool(name) or not (next_noun and next_noun.accepts(dimension))
        if noun and is_head and (noun.accepts(dimension) or (name == "length" and dimension == "s")):
            name = name or build_property_name(words, index, definitions.abbreviations)
            name = "duration" if (name, dimension) == ("length", "s") else name
            # "The 5-year survival rate" is not five years.
            if name and (
                noun.dimensions is not None or not dimension or noun.singular in ("dose", "resolution")
            ):
                return Attachment(name)
            return None
        if word in FUNCTION_WORDS or word.endswith("ed") or (word.endswith("s") and not noun):
            break
    return None


def is_distinctive_dimension(dimension: str) -> bool:
    """Return True if `dimension` is so rare that a property which can have it is the value's property."""
    return " " in dimension and dimension not in map(get_dimension, _CONDITION_UNITS)


def ends_with_condition(words: list[str]) -> bool:
    """Return True if `words`, which precede a value, end with a preposition such as "at" or "by"."""
    return _get_last_word(words) in _CONDITION_WORDS


def _get_last_word(words: list[str]) -> str:
    """Return the last of `words` that is not an article or an approximation."""
    return next((word.lower() for word in reversed(words) if word not in _FILLER_WORDS), "")


def _ends_with_copula(words: list[str]) -> bool:
    """Return True if the value after `words` is the complement of a property that they name earlier."""
    last_word = _get_last_word(words)
    if words[-2:] == ["down", "to"]:
        return False
    if last_word == "and":  # "a mass and a radius of 9 M⊕ and"
        return any(
            get_property_noun(word)
            and following in ("of", "are", "were")
            and "and" in words[max(index - 3, 0) : index]
            for index, (word, following) in list(enumerate(pairwise(words)))[-10:]
        )
    if words[-1:] == ["as"] and words[-3:-2] != ["as"]:  # "is determined as"
        return last_word.endswith("ed")
    if last_word in _COPULAS or last_word.endswith(":") or last_word in ("∼", "~", "≈", "up"):
        return True
    # "a stress at the tip of 2 GPa", "the width of the line (2 km/s)"
    return last_word not in _CONDITION_WORDS and any(
        get_property_noun(word) and following in ("of", "at", "in", "for")
        for word, following in pairwise(words[-8:-1])
    )


def _is_identified_by_dimension(noun: PropertyNoun, name: str, dimension: str, words: list[str]) -> bool:
    """Return True if `dimension` is evidence that a distant value, after `words`, belongs to `name`."""
    if not (name and dimension):
        return False
    named = get_named_property(name)
    if noun.dimensions is not None or (named and get_dimension(named.unit) == dimension):
        return True
    return is_distinctive_dimension(dimension) and _ends_with_copula(words)


def _is_subject(words: list[str], index: int) -> bool:
    """Return True if the noun at `index` is the subject of the value: "the rate [of relapse] was"."""
    following = words[index + 1 :]
    if not following or following[0] not in ("of", "for", "in", "at", "was", "were", "is", "are", "with"):
        return 0 < len(following) < 6 and following[0].endswith(("ed", "ly", "es", "ing"))
    verbs = [word for word in following if word in ("is", "are", "was", "were", "be", "ranged", "reaches")]
    return len(verbs) == 1 and not any(word.endswith(",") or word[0].isdigit() for word in following[-2:])


def _is_verb_or_modifier(words: list[str], index: int) -> bool:
    """Return True if the word at `index`, which can be a property noun, is a verb or a modifier."""
    if words[index + 1 : index + 2] in (["dependence"], ["dependent"], ["independent"]):
        return True
    if words[index] in ("yields", "measure", "measures", "increases", "decreases", "points"):
        return True
    return (
        index > 0
        and words[index - 1].lower() in ("we", "to", "which", "that", "can")
        and words[index] in _PROPERTY_NOUNS_USED_AS_VERBS
    )


def _guess_property_noun(word: str, following_words: list[str], dimension: str) -> PropertyNoun | None:
    """Return `word`, which is not in the table, as a property noun: "on-resistance", "piezoresistivity"."""
    if "-" in word:
        return get_property_noun(word.rpartition("-")[2])
    if (
        dimension
        and following_words[:1] == ["of"]
        and word.endswith(("ivity", "ility", "icity", "tance", "ness"))
    ):
        return PropertyNoun(word, None, is_general=False)
    return None


def _is_link(words: list[str], index: int) -> bool:
    """Return True if the word at `index` can stand between a property and its value."""
    word = words[index].strip(_ENCLOSING_PUNCTUATION)
    if word in _CHANGE_VERBS:  # "rises to", but not "rises by"
        return not set(words[index + 1 : index + 2]).isdisjoint(("to", "from", "up", "down"))
    if words[index - 1 : index + 2 : 2] == ["as", "as"]:  # "as narrow as"
        return True
    return (
        word in ("", "O")
        or word.lower() in _LINK_WORDS
        or word.endswith("ly")
        or _is_bracketed_word(words[index])
    )


def _is_bracketed_word(word: str) -> bool:
    """Return True if `word` is an abbreviation or a symbol in brackets."""
    return word[0] in "([" and word.rstrip(",:")[-1] in ")]" and not word[1].isdigit()


def _match_named_property(words: list[str], index: int, dimension: str) -> str:
    """Return the conventional property whose name has no property noun and ends at `index`: "p-value"."""
    word = words[index].strip(_ENCLOSING_PUNCTUATION)
    if word.lower() in ("p-value", "p-values") or (
        word.startswith("value") and words[index - 1] in ("p", "P")
    ):
        return "" if dimension else "p-value"
    if test_name := find_laboratory_test(words, index, dimension):
        return test_name if all(_is_link(words, link) for link in range(index + 1, len(words))) else ""
    length = _WORD_COUNT_BY_LAST_WORD.get(word)
    named = length and get_named_property(" ".join([*words[max(index + 1 - length, 0) : index], word]))
    return named.name if named else ""


def _attach_known_symbol(
    words: list[str], index: int, dimension: str, definitions: SymbolDefinitions
) -> Attachment | None:
    """Return the property of the word at `index` if it is a symbol that the paper or a convention defines."""
    symbol = strip_brackets(words[index])
    if len(symbol) < 2 or not is_symbol(symbol):
        return None
    is_defined = symbol in definitions.abbreviations or is_formula(symbol)
    if not (
        (is_defined and definitions.find_property(symbol, dimension))
        or (
            symbol not in definitions.abbreviations
            and get_conventional_property(normalize_symbol(symbol), dimension)
        )
    ):
        return None
    return attach_symbol(symbol, words[:index], dimension, definitions)

"""Symbols such as T_c: recognizing them, and finding the words with which a paper defines them."""

import re
from collections.abc import Mapping, Sequence

from facetry.quantities.properties import get_conventional_property, get_property_noun, normalize_symbol
from facetry.quantities.units import LOGARITHM_PREFIX, parse_unit
from facetry.text.stop_words import FUNCTION_WORDS
from indexer.annotate.quantities.phrases import build_property_name

MAX_SYMBOL_LENGTH = 24

_FORMULA_MARK_PATTERN = re.compile(r"[_^₀-₉ₓ*⋆√α-ωΑ-Ω]|^\[\w+/\w+\]$")
_LOGARITHM_PATTERN = re.compile(r"log(?:₁₀|10|_10)? ?(.+)")
# The characters that can follow a symbol in its definition, by the character before it.
_DEFINITION_ENDS = {" ": " ),.;=", "(": ")"}


def strip_brackets(word: str) -> str:
    """Return `word` without punctuation, and without enclosing or unbalanced brackets."""
    word = word.strip(",;:")
    while word[:1] in ("(", "[") and word.count("(") + word.count("[") > word.count(")") + word.count("]"):
        word = word[1:]
    if word[:1] in ("(", "[") and word[-1] in ")]" and "/" not in word:
        return word[1:-1]
    return word[:-1] if word.count(")") > word.count("(") and word[-1] == ")" else word


def is_formula(word: str) -> bool:
    """Return True if `word` has a subscript, a Greek letter or another mark of a symbol."""
    return bool(_FORMULA_MARK_PATTERN.search(word))


def is_symbol(word: str) -> bool:
    """Return True if `word` can be the left side of an equation: "z", "T_c", "SFR", but not "mass"."""
    if not 0 < len(word) <= MAX_SYMBOL_LENGTH or word[0].isdigit() or word in FUNCTION_WORDS - {"a"}:
        return False
    if len(word) <= 2:
        return word[0].isalpha() or word[0] == "√"
    return is_formula(word) or bool(get_conventional_property(word)) or (word.isupper() and word.isalnum())


def split_scaled_symbol(symbol: str) -> tuple[str, str]:
    """Return the symbol proper, and the unit that it gives its number: ("M*", "log M☉") for "log(M*/M☉)"."""
    logarithm = _LOGARITHM_PATTERN.fullmatch(symbol)
    argument = logarithm[1] if logarithm else symbol
    if logarithm and argument[0] in "([" and argument[-1] in ")]":
        argument = argument[1:-1]
    numerator, _, unit = re.sub(r"(?<=.)\[(.+)\]$", r"/\1", argument).partition("/")
    if len(unit) < 2 or not parse_unit(unit):
        numerator, unit = argument, ""
    return numerator, (LOGARITHM_PREFIX + unit).strip() if logarithm else unit


class SymbolDefinitions:
    """The properties for which one paper's symbols and abbreviations stand."""

    def __init__(self, sentence_texts: Sequence[str], abbreviations: Mapping[str, str]) -> None:
        """`abbreviations` maps each short form to its long form, both as written."""
        self._sentence_texts = sentence_texts
        self.abbreviations = abbreviations
        self._property_by_symbol: dict[tuple[str, str], str] = {}

    def find_property(self, symbol: str, dimension: str) -> str:
        """Return the property with `dimension` that the paper names directly before `symbol`, or ""."""
        if (symbol, dimension) not in self._property_by_symbol:
            self._property_by_symbol[symbol, dimension] = self._find_definition(symbol, dimension)
        return self._property_by_symbol[symbol, dimension]

    def _find_definition(self, symbol: str, dimension: str) -> str:
        """Return the property in the long form of `symbol`, or else before its first defining occurrence."""
        if long_form := self.abbreviations.get(symbol):
            return read_definition(long_form.split(), dimension, self.abbreviations)
        spellings = {symbol, normalize_symbol(symbol)}
        for text in self._sentence_texts:
            for spelling in spellings:
                start = text.find(spelling)
                while start > 0:
                    end = start + len(spelling)
                    if (
                        text[start - 1] in _DEFINITION_ENDS
                        and text[end : end + 1] in _DEFINITION_ENDS[text[start - 1]]
                    ):
                        words = text[max(start - 80, 0) : start].rstrip("( ,").split()
                        if name := read_definition(words, dimension, self.abbreviations):
                            return name
                    start = text.find(spelling, end)
        return ""


def read_definition(words: list[str], dimension: str, abbreviations: Mapping[str, str]) -> str:
    """Return the property with `dimension` with which `words` end, or "" if they end otherwise."""
    noun = get_property_noun(words[-1].strip("(,")) if words else None
    if noun and noun.accepts(dimension):
        return build_property_name(words, len(words) - 1, abbreviations)
    return ""

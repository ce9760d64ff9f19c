"""Deciding the property of a quantity, from the strongest evidence to the weakest."""

import re
from collections.abc import Mapping, Sequence
from functools import cached_property

from facetry.models.quantity import Quantity
from facetry.quantities.numbers import MAX_EXPONENT
from facetry.quantities.properties import (
    get_conventional_property,
    get_property_noun,
    is_laboratory_unit_mismatch,
    list_property_names,
)
from facetry.quantities.sample_size import SAMPLE_SIZE
from facetry.quantities.units import get_dimension
from facetry.quantities.vocabulary import OMITTED_UNITS
from indexer.annotate.quantities import implied
from indexer.annotate.quantities.attachment import (
    Attachment,
    attach_following_name,
    attach_preceding_name,
    attach_symbol,
    ends_with_condition,
    is_distinctive_dimension,
    split_words,
)
from indexer.annotate.quantities.phrases import build_property_name
from indexer.annotate.quantities.scanning import RELATION_SIGNS, Measurement
from indexer.annotate.quantities.symbols import (
    SymbolDefinitions,
    is_symbol,
    split_scaled_symbol,
    strip_brackets,
)

MAX_SYMBOL_WORDS = 2
MAX_COORDINATION_DISTANCE = 10  # words between two values of one property

_COORDINATION_PATTERN = re.compile(r"(?:,|\b(?:and|or|vs?\.?|versus|to|compared (?:with|to)))(?: \(| )$|\d,$")
_RELATIVE_CLAUSE_PATTERN = re.compile(r", (?:which|whose|where|with) [^,;]{1,120},(?= (?:is|are|was|were) )")
_SYMBOL_COPULAS = ("is", "are", "was", "were", "be", "from", "to")  # "the widths are Γ = 3 eV"
_STUDY_PATTERN = re.compile(
    r"patient|participant|subjects|volunteer|placebo|cohort|women|children|\brats|mice|\(n ?="
)
# In such a paper, z is not a redshift unless it says so.
_NON_COSMOLOGICAL_PATTERN = re.compile(r"exponent|lifshitz|coordination|patients|participants|z[- ]score")


class PropertyResolver:
    """Finds the properties of one paper's measurements."""

    def __init__(self, sentence_texts: Sequence[str], abbreviations: Mapping[str, str]) -> None:
        """`abbreviations` maps each short form to its long form, both as written."""
        self._sentence_texts = sentence_texts
        self._definitions = SymbolDefinitions(sentence_texts, abbreviations)

    @cached_property
    def _paper_text(self) -> str:
        return " ".join(self._sentence_texts).lower()

    @cached_property
    def _is_about_treatment(self) -> bool:
        return bool(implied.TREATMENT_PATTERN.search(self._paper_text))

    def resolve(
        self, text: str, measurement: Measurement, words: list[str], previous: Sequence[Quantity]
    ) -> tuple[Attachment, Measurement]:
        """Return the property of `measurement`, and `measurement` with any unit that the property supplies.

        In the sentence `text`, it follows `words` and the quantities `previous`.
        """
        symbol, words = _split_symbol(text, measurement, words)
        if symbol:
            symbol, symbol_unit = split_scaled_symbol(symbol)
            if symbol_unit.startswith("log") and _is_linear_value(measurement):
                symbol_unit = symbol_unit.removeprefix("log").strip()
            is_logarithm = symbol_unit == "log" and measurement.unit not in ("", "dex")
            unit = f"log {measurement.unit}" if is_logarithm else measurement.unit or symbol_unit
            measurement = measurement._replace(unit=unit)
            attachment = self._resolve_symbol(symbol, words, measurement)
        elif name := implied.find_cued_property(text, measurement.start, get_dimension(measurement.unit)):
            attachment = Attachment(name)
            if text.startswith("below", measurement.start):  # "superconducts below 9 K" gives the value
                measurement = measurement._replace(value=measurement.high, high=None)
        else:
            attachment = self._resolve_words(text, measurement, words, previous)
        if attachment.source in ("words", "symbol"):
            name = implied.expand_property_name(
                attachment.name, attachment.source == "symbol", self._paper_text
            )
            if name != attachment.name:
                attachment = attachment._replace(name=name, source="words")
            if is_laboratory_unit_mismatch(name, get_dimension(measurement.unit)):
                attachment = attachment._replace(source="context")  # "glucose levels over 24 hours"
        return _apply_omitted_unit(attachment, measurement)

    def _resolve_symbol(self, symbol: str, words: list[str], measurement: Measurement) -> Attachment:
        """Return the property of `symbol`. Its conventional meaning applies only where it fits the paper."""
        dimension = get_dimension(measurement.unit)
        attachment = attach_symbol(symbol, words, dimension, self._definitions)
        name, source, normal_form, _ = attachment
        if source != "symbol":
            return attachment
        is_unspecific = name == normal_form or (len(symbol) == 1 and dimension)
        if is_unspecific and (named := self._find_property_by_initial(symbol, words, dimension)):
            return named
        if name == normal_form and dimension and words[-1:] and words[-1] in _SYMBOL_COPULAS:
            return attach_preceding_name(words, dimension, self._definitions, is_adjacent=False) or attachment
        if dimension:
            return attachment
        number = measurement.value or measurement.high or measurement.low or 0
        if normal_form in ("n", "N"):
            is_count = not measurement.unit and measurement.low is None and number >= 1 and number % 1 == 0
            name = SAMPLE_SIZE if is_count and _STUDY_PATTERN.search(self._paper_text) else normal_form
        elif name == "p-value" and (measurement.unit or not 0 < number < 1):
            name = normal_form
        elif name == "redshift" and "redshift" not in self._paper_text:
            name = normal_form if _NON_COSMOLOGICAL_PATTERN.search(self._paper_text) else name
        return attachment._replace(name=name)

    def _find_property_by_initial(self, symbol: str, words: list[str], dimension: str) -> Attachment | None:
        """Return the property in `words` for which the first letter of `symbol` stands, or None.

        For example, "orbital periods and masses of P_b = 3 d", or "the distances from the Sun are d = 5 kpc".
        """
        is_lettered = len(symbol) <= 2 or not symbol[1].isalpha()
        for index in range(len(words) - 1, -1, -1) if is_lettered and symbol[0] not in "Δδσ" else ():
            noun = get_property_noun(words[index].strip("(),"))
            if noun and noun.dimensions and dimension in noun.dimensions:
                conventional_name = get_conventional_property(symbol[0], dimension)
                is_initial = (
                    bool(dimension) and not conventional_name and noun.singular[0] == symbol[0].lower()
                )
                if is_initial or is_distinctive_dimension(dimension) or conventional_name == noun.singular:
                    name = build_property_name(words, index, self._definitions.abbreviations)
                    return Attachment(name) if name else None
        return None

    def _resolve_words(
        self, text: str, measurement: Measurement, words: list[str], previous: Sequence[Quantity]
    ) -> Attachment:
        """Return the property of `measurement`, which has no symbol."""
        dimension, definitions = get_dimension(measurement.unit), self._definitions
        if _RELATIVE_CLAUSE_PATTERN.search(text, 0, measurement.start):
            # The value belongs to the subject before the clause, and to no property inside it.
            main_clause = _RELATIVE_CLAUSE_PATTERN.sub("", text[: measurement.start])
            words = split_words(main_clause)
        if measurement.counted_noun in implied.PARTICIPANT_NOUNS:
            return Attachment(SAMPLE_SIZE, "unit")
        has_error = measurement.value is not None and measurement.low is not None
        if measurement.counted_noun and (measurement.value or 0) % 1 == 0 and not has_error:
            return Attachment("number", "context")
        following = attach_following_name(text, measurement.end, dimension, definitions)
        if following and following.source == "context":  # "a mass 3 GeV larger"
            return following
        if attachment := attach_preceding_name(words, dimension, definitions, is_adjacent=True) or following:
            return attachment
        if implied.DOSE_UNIT_PATTERN.match(measurement.unit) and self._is_about_treatment:
            return Attachment("dose", "unit")
        return (
            _inherit_property(text, measurement, previous)
            or attach_preceding_name(words, dimension, definitions, is_adjacent=False)
            or _infer_from_unit(text, measurement, words)
        )


def _is_linear_value(measurement: Measurement) -> bool:
    """Return True if `measurement` is too large for a logarithm, whatever its symbol: "log M* < 10¹⁰"."""
    return any(
        abs(number or 0) > MAX_EXPONENT for number in (measurement.value, measurement.low, measurement.high)
    )


def _split_symbol(text: str, measurement: Measurement, words: list[str]) -> tuple[str, list[str]]:
    """Return the symbol that `measurement` is equated or compared with, or "", and the words before it."""
    if symbol := measurement.symbol:
        return ("", [*words, symbol]) if get_property_noun(symbol) else (symbol, words)
    follows_sign = bool(words) and words[-1][-1] in RELATION_SIGNS
    leading_words = words[:-1] if follows_sign else words
    if not (leading_words and (follows_sign or text[measurement.start] in RELATION_SIGNS)):
        return "", words
    *leading_words, word = leading_words
    for _ in range(MAX_SYMBOL_WORDS):  # "Γ(H → γγ)"
        if leading_words and word.count(")") > word.count("(") and "→" in (leading_words[-1], word[0]):
            word = leading_words.pop() + word
    symbol = strip_brackets(word)
    if word[-1] in ",;" or (symbol in ("a", "A") and words[-1] != "="):
        return "", words
    if leading_words and strip_brackets(leading_words[-1]) in ("log", "log₁₀"):
        return f"log {symbol}", leading_words[:-1]
    if len(leading_words) > 1 and leading_words[-1] == "sin":  # "v sin i"
        return f"{strip_brackets(leading_words[-2])}sin{symbol}", leading_words[:-2]
    if is_symbol(symbol) or symbol.startswith("log("):
        return symbol, [*leading_words, "("] if word == f"({symbol}" else leading_words
    return "", words


def _inherit_property(text: str, measurement: Measurement, previous: Sequence[Quantity]) -> Attachment | None:
    """Return the property of one of `previous` with which `measurement` is coordinated, or None."""
    if not _COORDINATION_PATTERN.search(text, max(measurement.start - 16, 0), measurement.start):
        return None
    dimension = get_dimension(measurement.unit)
    for quantity in previous[:-4:-1]:
        is_comparable = (
            get_dimension(quantity.unit) == dimension if dimension else quantity.unit == measurement.unit
        )
        if (
            is_comparable
            and quantity.property_source != "context"
            and quantity.property not in ("p-value", SAMPLE_SIZE)
        ):
            gap_words = text[quantity.end : measurement.start].split()
            if len(gap_words) > MAX_COORDINATION_DISTANCE or ends_with_condition(gap_words):
                return None
            return Attachment(quantity.property, quantity.property_source, quantity.symbol)
    return None


def _infer_from_unit(text: str, measurement: Measurement, words: list[str]) -> Attachment:
    """Return the property that the unit of `measurement` implies, together with the noun that it modifies."""
    dimension = get_dimension(measurement.unit)
    name, is_specific = implied.get_unit_property(dimension)
    if words[-1:] == ["by"] or words[-2:] == ["by", "("] or (is_specific and words[-1:] == ["within"]):
        return Attachment("change", "context")
    if modified_name := implied.find_modified_property(text, measurement.end, dimension):
        return Attachment(modified_name, "unit")
    if dimension == get_dimension("km/s/Mpc") and "Mpc" in measurement.unit:  # km/s/kpc is a pattern speed
        is_function_value = words[-1:] == ["="]  # "H(z) ="
        return Attachment("Hubble parameter" if is_function_value else "Hubble constant", "unit")
    if name == "frequency" and not measurement.unit.lower().endswith(("hz", "hertz")):
        return Attachment("rate", "context")
    default_name = "percentage" if measurement.unit == "%" else "value"
    return Attachment(name or default_name, "unit" if is_specific else "context")


def _apply_omitted_unit(attachment: Attachment, measurement: Measurement) -> tuple[Attachment, Measurement]:
    """Return both arguments, with the unit that papers leave out: "H₀ = 67.4", "aged 65".

    If the property is one of OMITTED_UNITS and `measurement` cannot be its value, it is not taken for one.
    """
    for name in list_property_names(attachment.name):
        if name in OMITTED_UNITS:
            unit, minimum, maximum = OMITTED_UNITS[name]
            is_plausible = (
                minimum <= (measurement.value or measurement.low or measurement.high or 0) <= maximum
            )
            if not measurement.unit and is_plausible:
                return attachment, measurement._replace(unit=unit)
            has_dimension = get_dimension(measurement.unit) == get_dimension(unit)
            # A few km/s/Mpc are a shift or an uncertainty, and 100 defines h.
            # An HbA1c of 1% is a change, and one of 50% a share of the patients.
            if not has_dimension or (name in ("Hubble constant", "HbA1c") and not is_plausible):
                return attachment._replace(source="context"), measurement
    return attachment, measurement

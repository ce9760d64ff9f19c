"""The names of properties: their normal form, their broader names, and their symbols and dimensions."""

import re
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import NamedTuple

from facetry.quantities.units import Unit, get_dimension, parse_unit
from facetry.quantities.vocabulary import (
    EPONYMS,
    LABORATORY_TESTS,
    NAMED_PROPERTIES,
    OMITTED_UNITS,
    PROPERTY_NOUNS,
)

MAX_NAME_WORDS = 5

_EPONYM_BY_LOWER_CASE = {word.lower(): word for word in EPONYMS.split()}
# A head, and the property nouns to which it adds nothing: "inclination angle" is "inclination".
_REDUNDANT_HEADS = {
    "angle": ("inclination", "obliquity", "parallax"),
    "scale": ("mass", "energy", "temperature", "length", "distance"),
    "level": ("concentration", "fidelity", "accuracy", "precision", "sensitivity", "noise", "significance"),
    "time": ("delay", "lag", "latency", "survival"),
    **dict.fromkeys(("width", "size", "energy", "magnitude"), ("gap", "bandgap", "splitting")),
    **dict.fromkeys(("strength", "amplitude"), ("field", "voltage")),
    "height": ("barrier",),
}
# A sample size is not a size.
_UNRELATED_TO_HEAD = frozenset(
    ["sample size", "relative risk", "optical depth", "integrated luminosity", "matter density"]
)
# A dark matter mass is not a "matter mass".
_INSEPARABLE_MODIFIERS = frozenset(["dark", "black", "white", "brown", "neutron", "body", "heart", "blood"])
_IRREGULAR_PLURALS = {"radius": "radii", "index": "indices", "modulus": "moduli", "axis": "axes"}
_SYMBOL_CHARACTERS = str.maketrans("₀₁₂₃₄₅₆₇₈₉ₓ⋆∗★µĤ", "0123456789x***μH", "_{}$\\ |")
_SUBSCRIPT_GROUP_PATTERN = re.compile(r"_\(([^()]*)\)")


class PropertyNoun(NamedTuple):
    """A noun that can be the head of a property's name."""

    singular: str
    dimensions: frozenset[str] | None  # None if it can have any but `excluded_dimensions`
    is_general: bool  # "rate", which needs a modifier
    excluded_dimensions: frozenset[str] = frozenset()

    def accepts(self, dimension: str) -> bool:
        """Return True if a property with this head can have `dimension`."""
        if self.dimensions is None:
            return dimension not in self.excluded_dimensions
        return dimension in self.dimensions


class NamedProperty(NamedTuple):
    """A property with a conventional name."""

    name: str
    unit: str


def get_property_noun(word: str) -> PropertyNoun | None:
    """Return the property noun that `word` is in singular or plural, or None."""
    return _load_nouns().get(word.lower())


def get_named_property(name: str) -> NamedProperty | None:
    """Return the conventional property that has the name or synonym `name`, or None."""
    return _load_named_properties()[0].get(_to_lookup_key(name))


def find_laboratory_test(words: Sequence[str], index: int, dimension: str) -> str:
    """Return the laboratory test with `dimension` whose name ends at `words[index]`, or ""."""
    if not _can_end_laboratory_test(words[index]):
        return ""
    dimensions_by_name = _load_laboratory_tests()[0]
    for start in range(max(index - MAX_NAME_WORDS + 1, 0), index + 1):
        named = get_named_property(" ".join(words[start : index + 1]).strip("()[],:"))
        if named and named.name in dimensions_by_name:
            return named.name if dimension in dimensions_by_name[named.name] else ""
    return ""


@lru_cache(maxsize=1 << 14)
def is_laboratory_unit_mismatch(name: str, dimension: str) -> bool:
    """Return True if the normalized `name` is a laboratory test that cannot have `dimension`."""
    dimensions_by_name = _load_laboratory_tests()[0]
    return any(
        dimension not in dimensions_by_name.get(other, (dimension,)) for other in list_property_names(name)
    )


def get_conventional_property(symbol: str, dimension: str | None = None) -> str:
    """Return the property for which the normalized `symbol` usually stands, or "".

    Given a `dimension`, only a property that can have it is returned: "P" is a period or a pressure.
    """
    by_symbol = _load_named_properties()[1]
    # A label does not change the meaning: "T_c^onset", "H_(0,CMB)".
    unlabelled_symbol = re.split(r"(?<=..)[,^]", symbol)[0]
    for name, unit_text in by_symbol.get(symbol) or by_symbol.get(unlabelled_symbol) or ():
        noun, unit = get_property_noun(name.rpartition(" ")[2]), parse_unit(unit_text)
        if (
            dimension is None
            or (unit and unit.dimension == dimension)
            or (not dimension and name in OMITTED_UNITS)
        ):
            return name
        if dimension and noun and noun.dimensions and dimension in noun.dimensions:
            return name
    return ""


def normalize_symbol(symbol: str) -> str:
    """Return `symbol` without subscript notation: "H0" for "H₀", "H_0" and "H_{0}".

    Vertical bars are removed too, as they separate the parts of a filter value.
    """
    return _SUBSCRIPT_GROUP_PATTERN.sub(r"\1", symbol).translate(_SYMBOL_CHARACTERS)


@lru_cache(maxsize=1 << 14)
def normalize_property(name: str) -> str:
    """Return `name` in the singular and in lower case, with a conventional name in place of its synonyms."""
    words = [_normalize_case(word) for word in name.replace("|", " ").split()]
    words = _simplify_head(words)
    for start in range(len(words)):
        suffix = " ".join(words[start:])
        if named := get_named_property(suffix) or get_named_property(suffix.removesuffix("s")):
            return " ".join([*words[:start], named.name])
    return " ".join(words)


@lru_cache(maxsize=1 << 14)
def list_property_names(name: str) -> tuple[str, ...]:
    """Return the normalized `name` and its broader names: "total stellar mass", "stellar mass", "mass"."""
    words, names = name.split(), [name]
    for start in range(1, len(words)):
        is_inside_name = bool(get_named_property(names[-1]))
        suffix = " ".join(words[start:])
        if is_inside_name and (start < len(words) - 1 or names[-1] in _UNRELATED_TO_HEAD):
            continue
        if words[start - 1] in _INSEPARABLE_MODIFIERS and " " in suffix:
            continue
        noun = get_property_noun(suffix)
        if " " in suffix or get_named_property(suffix) or (noun and not noun.is_general):
            names.append(suffix)
    return tuple(names)


def get_property_unit(name: str, unit_text: str) -> Unit | None:
    """Return the conversion of `unit_text` for the property `name`. A mass in eV is converted to kg."""
    unit, electronvolt, mass_unit = parse_unit(unit_text), parse_unit("eV"), parse_unit("eV/c^2")
    assert electronvolt and mass_unit
    if unit and unit.dimension == electronvolt.dimension and name.rpartition(" ")[2] == "mass":
        scale = unit.scale / electronvolt.scale * mass_unit.scale
        return unit._replace(dimension=mass_unit.dimension, scale=scale)
    return unit


@lru_cache(maxsize=1 << 14)
def _can_end_laboratory_test(word: str) -> bool:
    """Return True if `word` is the last word of a name in LABORATORY_TESTS."""
    return word.strip("()[],:").lower() in _load_laboratory_tests()[1]


def _simplify_head(words: list[str]) -> list[str]:
    """Return `words` with their head noun in one spelling: "line widths" is "linewidth"."""
    if not words:
        return words
    *modifiers, head = words
    if modifiers and (compound := get_property_noun(modifiers[-1].rpartition("-")[2] + head)):
        prefix = modifiers.pop().rpartition("-")[0]
        return [*modifiers, *filter(None, [prefix]), compound.singular]
    if not (noun := get_property_noun(head) or get_property_noun(head.replace("-", ""))):
        return words
    modifier = get_property_noun(modifiers[-1]) if modifiers else None
    if modifier and modifier.singular in _REDUNDANT_HEADS.get(noun.singular, ()):
        return [*modifiers[:-1], modifier.singular]
    return [*modifiers, noun.singular]


def _normalize_case(word: str) -> str:
    """Return `word` in lower case, unless it is an eponym, an acronym or a formula."""
    if word.lower() in _EPONYM_BY_LOWER_CASE:
        return _EPONYM_BY_LOWER_CASE[word.lower()]
    is_plain = all(len(part) > 1 and part[1:].islower() and part.isalpha() for part in word.split("-"))
    return word.lower() if is_plain else word


def _to_lookup_key(name: str) -> str:
    """Return `name` in lower case, with spaces in place of hyphens and en dashes."""
    return name.lower().replace("-", " ").replace("–", " ")


@cache
def _load_nouns() -> dict[str, PropertyNoun]:
    """Return the nouns of PROPERTY_NOUNS by their singular and plural in lower case."""
    nouns = {}
    for line in PROPERTY_NOUNS.strip().splitlines():
        unit_texts, _, words = line.partition(": ")
        units = [
            parse_unit("" if text == "1" else text) for text in unit_texts.removeprefix("not ").split(", ")
        ]
        listed = frozenset(unit.dimension for unit in units if unit)
        dimensions, excluded = (
            (None, listed) if unit_texts.startswith(("not ", "*")) else (listed, frozenset())
        )
        for word in words.split(", "):
            singular = word.removeprefix("+")
            plural = re.sub(r"(?<=[^aeiou])ys$", "ies", re.sub(r"(?<=[sx])s$", "es", singular + "s"))
            noun = PropertyNoun(singular, dimensions, word != singular, excluded)
            nouns[singular.lower()] = nouns[_IRREGULAR_PLURALS.get(singular, plural).lower()] = noun
    return nouns


@cache
def _load_named_properties() -> tuple[dict[str, NamedProperty], dict[str, list[NamedProperty]]]:
    """Return the rows of NAMED_PROPERTIES by name and synonym, and by symbol."""
    by_name: dict[str, NamedProperty] = {}
    by_symbol: dict[str, list[NamedProperty]] = {}
    for line in NAMED_PROPERTIES.strip().splitlines():
        name, unit, synonyms, symbols = (cell.strip() for cell in line.split("|"))
        named = NamedProperty(name, unit)
        by_name |= {_to_lookup_key(text): named for text in [name, *synonyms.split(", ")] if text}
        for symbol in filter(None, symbols.split(", ")):
            by_symbol.setdefault(symbol, []).append(named)
    for name, units, spellings in _list_laboratory_tests():
        keys = (
            _to_lookup_key(text + head) for text in spellings for head in ("", " level", " concentration")
        )
        by_name |= dict.fromkeys(keys, NamedProperty(name, units[0]))
    return by_name, by_symbol


@cache
def _load_laboratory_tests() -> tuple[dict[str, set[str]], set[str]]:
    """Return the dimensions of each of LABORATORY_TESTS, and the lower-case last words of all spellings."""
    dimensions_by_name, last_words = {}, set()
    for name, units, spellings in _list_laboratory_tests():
        dimensions_by_name[name] = set(map(get_dimension, units))
        last_words |= {text.lower().split()[-1] for text in spellings}
        last_words |= {text.lower().replace(" ", "-") for text in spellings}
    return dimensions_by_name, last_words


def _list_laboratory_tests() -> list[tuple[str, list[str], list[str]]]:
    """Return the name, the units and all spellings of each row of LABORATORY_TESTS."""
    rows = ([cell.strip() for cell in line.split("|")] for line in LABORATORY_TESTS.strip().splitlines())
    return [
        (name, units.split(", "), [name, *filter(None, others.split(", "))]) for name, units, others in rows
    ]

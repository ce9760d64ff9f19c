"""Finding the property that a user names or gives a symbol for, and the unit that fits it."""

from collections import Counter
from collections.abc import Sequence

from msgspec import Struct

from facetry.errors import InputError
from facetry.parameters import MAX_QUOTED_LENGTH
from facetry.quantities.properties import (
    get_conventional_property,
    get_named_property,
    get_property_noun,
    get_property_unit,
    normalize_property,
    normalize_symbol,
)
from facetry.quantities.units import parse_unit
from indexer.catalog.quantities import (
    UnitUsage,
    find_symbol_definitions,
    list_property_units,
    select_symbol_property,
)
from indexer.catalog.reader import Catalog
from portal.search.quantities.greek_letters import list_greek_spellings

MAX_SUGGESTED_UNITS = 3

_PROPERTY_BY_IMPLYING_WORD = {
    word: name
    for name, words in {
        "critical temperature": (
            "superconduct superconducts superconducting superconductivity superconductors"
        ),
        "melting point": "melt melts melting",
        "mass": "weigh weighs weighing",
        "age": "aged",
    }.items()
    for word in words.split()
}
_MIXED_CASE_UNITS = (
    "K",
    "eV",
    "keV",
    "MeV",
    "GeV",
    "TeV",
    "GPa",
    "Hz",
    "MHz",
    "GHz",
    "Mpc",
    "Msun",
    "Myr",
    "Gyr",
)


class ReportedProperty(Struct, frozen=True):
    """A property, and the units in which the collection's papers give it, the most frequent first."""

    name: str
    units: Sequence[UnitUsage]

    @property
    def paper_count(self) -> int:
        """An upper bound: a paper counts once for each unit."""
        return sum(usage.paper_count for usage in self.units)

    @property
    def main_dimension(self) -> str:
        """The dimension that most papers use."""
        counts = Counter[str]()
        for usage in self.units:
            counts[usage.dimension] += usage.paper_count
        return counts.most_common(1)[0][0] if counts else ""

    @property
    def default_unit(self) -> str:
        """The unit of a number that has none."""
        named = get_named_property(self.name)
        units = (usage.unit for usage in self.units if usage.dimension == self.main_dimension)
        return next(units, named.unit if named else "")

    def count_units(self, dimension: str) -> dict[str, int]:
        """Return the number of papers by unit, for the units with `dimension`."""
        return {usage.unit: usage.paper_count for usage in self.units if usage.dimension == dimension}

    def find_unit_ignoring_case(self, text: str) -> str:
        """Return the unit that `text` spells in another case ("gev"), the most used first, or ""."""
        units = [*(usage.unit for usage in self.units), self.default_unit, *_MIXED_CASE_UNITS]
        return next((unit for unit in units if unit.lower() == text.lower()), "")

    def check_unit(self, unit_text: str) -> None:
        """Raise `InputError` unless `unit_text` is a unit that this property can have."""
        unit = get_property_unit(self.name, unit_text)
        if (
            unit
            and any(usage.dimension == unit.dimension for usage in self.units)
            and self._fits_head_noun(unit_text)
        ):
            return
        named = get_named_property(self.name)
        named_unit = get_property_unit(self.name, named.unit) if named else None
        if unit and named_unit and unit.dimension == named_unit.dimension:
            return
        if unit and not self.units and not named and self._fits_head_noun(unit_text):
            return
        examples = list(
            dict.fromkeys([self.default_unit, *(usage.unit for usage in self.units if usage.paper_count > 1)])
        )
        expected = " or ".join(example or "no unit" for example in examples[:MAX_SUGGESTED_UNITS])
        problem = "does not fit" if unit else "is not known, so it cannot be used for"
        raise InputError(f"The unit “{unit_text[:MAX_QUOTED_LENGTH]}” {problem} {self.name}. Use {expected}.")

    def is_unit_excluded(self, unit_text: str) -> bool:
        """Return True if the vocabulary rules out the unit `unit_text`, whatever the collection reports.

        A percentage can be a relative change of any property.
        """
        unit, noun = parse_unit(unit_text), get_property_noun(self.name.rpartition(" ")[2])
        if not unit or unit_text == "%":
            return False
        if noun and (noun.dimensions is not None or noun.excluded_dimensions):
            return not noun.accepts(unit.dimension)
        return get_named_property(self.name) is not None

    def _fits_head_noun(self, unit_text: str) -> bool:
        """Return True unless the property's head noun rules out `unit_text`."""
        noun, unit = get_property_noun(self.name.rpartition(" ")[2]), parse_unit(unit_text)
        return not (noun and unit) or noun.accepts(unit.dimension)


def find_property(text: str, catalog: Catalog, unit_text: str = "") -> ReportedProperty | None:
    """Return the property for the name or symbol `text`, or None if neither papers nor conventions have it.

    `unit_text` selects among the meanings of a symbol: "P" in days is a period, and in GPa a pressure.
    A spelled-out Greek letter stands for that letter: "sigma_8" is "σ_8".
    """
    spellings = [*list_greek_spellings(text), text]
    return next(filter(None, (_find_spelled_property(name, catalog, unit_text) for name in spellings)), None)


def _find_spelled_property(text: str, catalog: Catalog, unit_text: str) -> ReportedProperty | None:
    """Return the property for exactly the spelling `text`, or None."""
    names = [
        *_list_symbol_meanings(text, catalog, unit_text),
        normalize_property(text),
        normalize_symbol(text),
    ]
    units_by_name = list_property_units(catalog, names)
    for name in names:
        if name in units_by_name or get_named_property(name):
            return ReportedProperty(name, units_by_name.get(name, ()))
    noun = get_property_noun(text)
    return ReportedProperty(noun.singular, ()) if noun and not noun.is_general else None


def find_implied_property(word: str, unit_text: str, catalog: Catalog) -> ReportedProperty | None:
    """Return the property that `word` implies for a value in `unit_text`, or None: "melts above 900 K"."""
    name = _PROPERTY_BY_IMPLYING_WORD.get(word.lower())
    reported = find_property(name, catalog) if name else None
    return (
        reported if reported and not reported.is_unit_excluded(unit_text or reported.default_unit) else None
    )


def _list_symbol_meanings(text: str, catalog: Catalog, unit_text: str) -> list[str]:
    """Return the properties for which `text` can stand as a symbol, the likeliest first."""
    if " " in text or get_property_noun(text):
        return []
    symbol, unit = normalize_symbol(text), parse_unit(unit_text) if unit_text else None
    # A symbol may be typed in lower case: "tc", "bmi".
    if not get_conventional_property(symbol) and len(symbol) > 1 and symbol.islower():
        spellings = (
            spelling
            for spelling in (symbol.capitalize(), symbol.upper())
            if get_conventional_property(spelling)
        )
        symbol = next(spellings, symbol)
    conventional_name = get_conventional_property(
        symbol, unit.dimension if unit else ""
    ) or get_conventional_property(symbol)
    definitions = [
        definition
        for (_, dimension), definition in find_symbol_definitions(catalog, [symbol]).items()
        if (not unit or dimension == unit.dimension) and (dimension or len(symbol) > 1)
    ]
    definition = max(definitions, key=lambda definition: definition[1], default=None)
    return [select_symbol_property(symbol, conventional_name or symbol, definition)]

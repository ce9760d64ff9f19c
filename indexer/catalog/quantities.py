"""How a collection uses properties, symbols and units: counting it, and resolving symbols by it."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from facetry.models.annotation import Annotation
from facetry.models.quantity import Quantity
from facetry.quantities.properties import get_property_unit, list_property_names, normalize_property
from facetry.quantities.units import LOGARITHM_PREFIX, Unit
from indexer.annotate.quantities.implied import get_unit_property
from indexer.catalog.reader import Catalog, Paper
from indexer.store.database import IN_JSON_ARRAY, encode_json_array

# The collection defines a symbol if this share of the papers that define it agree.
MIN_DEFINITION_SHARE = 0.6
# A definition needs this many papers to replace a convention, or to apply to a single letter.
MIN_OVERRIDING_PAPER_COUNT = 3
_ENTITY_PROPERTIES = ("dose", "mass")  # also found with their entity: "omeprazole dose", "Higgs boson mass"


class UsageKey(NamedTuple):
    """The key of a row of the table `quantity_usage`, which counts units by name, or names by symbol."""

    symbol: str  # empty in the rows that count units
    name: str  # empty in the row that counts all definitions of `symbol`
    dimension: str
    unit: str  # empty in the rows that count names


class UnitUsage(NamedTuple):
    """The number of papers that give a property in `unit`."""

    unit: str
    dimension: str
    paper_count: int


def get_quantity_unit(quantity: Quantity) -> Unit:
    """Return the conversion of the numbers of `quantity` to base units."""
    return get_property_unit(quantity.property, quantity.unit) or Unit("")


def list_quantity_names(quantity: Quantity, annotation: Annotation) -> list[str]:
    """Return the names under which `quantity` is found, its own property first."""
    names = list(list_property_names(quantity.property))
    if quantity.property == quantity.symbol:  # the unit is all that is known about it
        name, is_specific = get_unit_property(get_quantity_unit(quantity).dimension)
        is_difference = quantity.symbol.startswith(("Δ", "δ")) and len(quantity.symbol) > 1
        names = [quantity.symbol, *([name] if is_specific and not is_difference else [])]
    elif quantity.entity and names[-1] in _ENTITY_PROPERTIES:
        text = annotation.sentences[quantity.sentence_index].text
        is_attribute = (
            text.startswith(quantity.entity, quantity.end + 1) or f"of the {quantity.entity}" in text
        )
        if is_attribute or names[-1] == "dose":
            names.append(normalize_property(f"{quantity.entity} {names[-1]}"))
    return list(dict.fromkeys(names))


def list_usage_keys(annotation: Annotation) -> set[UsageKey]:
    """Return the rows of `quantity_usage` in which the paper with `annotation` counts."""
    keys = set()
    for quantity in annotation.quantities:
        if quantity.property_source != "context":
            dimension = get_quantity_unit(quantity).dimension
            unit = quantity.unit.removeprefix(LOGARITHM_PREFIX.strip()).strip()
            keys |= {
                UsageKey("", name, dimension, unit) for name in list_quantity_names(quantity, annotation)
            }
            if quantity.symbol and quantity.property_source == "words":
                names = ("", *list_property_names(quantity.property))
                keys |= {UsageKey(quantity.symbol, name, dimension, "") for name in names}
    return keys


def list_property_units(catalog: Catalog, names: Iterable[str]) -> dict[str, list[UnitUsage]]:
    """Return the units of each of `names` that a paper reports, the most frequent first."""
    rows = catalog.execute(
        f"SELECT name, unit, dimension, papers FROM quantity_usage WHERE symbol = '' AND name {IN_JSON_ARRAY}"
        " AND papers ORDER BY papers DESC, unit",
        encode_json_array(names),
    )
    units_by_name: dict[str, list[UnitUsage]] = {}
    for name, *usage in rows:
        units_by_name.setdefault(name, []).append(UnitUsage(*usage))
    return units_by_name


def find_symbol_definitions(
    catalog: Catalog, symbols: Iterable[str]
) -> dict[tuple[str, str], tuple[str, int]]:
    """Return (property, paper count) by (symbol, dimension), for those of `symbols` on which papers agree.

    The property is the most specific one that MIN_DEFINITION_SHARE of the definitions are a kind of.
    """
    rows = catalog.execute(
        f"SELECT symbol, dimension, name, papers FROM quantity_usage WHERE symbol {IN_JSON_ARRAY} AND papers"
        " ORDER BY length(name), name",
        encode_json_array(filter(None, symbols)),
    )
    totals: Counter[tuple[str, str]] = Counter()
    definitions = {}
    for symbol, dimension, name, paper_count in rows:
        if not name:
            totals[symbol, dimension] = paper_count
        elif paper_count >= MIN_DEFINITION_SHARE * totals[symbol, dimension]:
            definitions[symbol, dimension] = name, paper_count
    return definitions


def select_symbol_property(symbol: str, conventional_name: str, definition: tuple[str, int] | None) -> str:
    """Return the property of `symbol`, given the collection's `definition` and its `conventional_name`.

    `conventional_name` is `symbol` itself if there is no convention. That of a single letter always holds.
    """
    name, paper_count = definition or (conventional_name, 0)
    if conventional_name == symbol:
        return name if len(symbol) > 1 or paper_count >= MIN_OVERRIDING_PAPER_COUNT else symbol
    is_related = name.endswith(conventional_name) or conventional_name.endswith(name)
    overrides = len(symbol) > 1 and paper_count >= MIN_OVERRIDING_PAPER_COUNT and not is_related
    return name if overrides else conventional_name


def resolve_symbols(papers: Sequence[Paper], catalog: Catalog) -> list[Paper]:
    """Return `papers` with the symbols that they do not define resolved by the usage in `catalog`."""
    symbols = {quantity.symbol for paper in papers for quantity in paper.annotation.quantities}
    definitions = find_symbol_definitions(catalog, symbols)

    def resolve_quantity(quantity: Quantity) -> Quantity:
        if quantity.property_source != "symbol":
            return quantity
        dimension = get_quantity_unit(quantity).dimension
        if len(quantity.symbol) == 1 and not dimension:  # x and N mean something else in every paper
            return quantity
        definition = definitions.get((quantity.symbol, dimension))
        return replace(
            quantity, property=select_symbol_property(quantity.symbol, quantity.property, definition)
        )

    def resolve_paper(paper: Paper) -> Paper:
        quantities = tuple(map(resolve_quantity, paper.annotation.quantities))
        return replace(paper, annotation=replace(paper.annotation, quantities=quantities))

    return [*map(resolve_paper, papers)]

"""An interval of a property's values, as a condition, as a filter value and in words."""

import math

from msgspec import Struct

from facetry.errors import InputError
from facetry.parameters import MAX_QUOTED_LENGTH
from facetry.quantities.formatting import format_magnitude, format_with_unit
from facetry.quantities.numbers import read_amount
from facetry.quantities.properties import get_property_unit
from facetry.quantities.units import Unit
from portal.search.conditions import Condition
from solr_config.field_values import SEPARATOR
from solr_config.quantity_values import encode_dimension
from solr_config.query import Query, RangeQuery, TermQuery, match_all_of, match_any_of


class ValueInterval(Struct, frozen=True):
    """The values of the property `name` from `low` to `high`, which are in `unit`. None is an open end."""

    name: str
    unit: str
    low: float | None = None
    high: float | None = None
    includes_low: bool = True
    includes_high: bool = True

    def __post_init__(self) -> None:
        if self.low is not None and self.high is not None and self.low > self.high:
            raise InputError(f"The minimum, {self.low:g}, is greater than the maximum, {self.high:g}.")

    @classmethod
    def from_filter_value(cls, value: str) -> ValueInterval:
        """Return the interval for the filter value `NAME|MIN|MAX|UNIT`, or raise `InputError`."""
        if value.count(SEPARATOR) != 3:
            raise InputError(f"{value!r} is not a range of values. Write it as property|min|max|unit.")
        name, low, high, unit = value.split(SEPARATOR)
        return cls(name, unit, parse_limit("min", low), parse_limit("max", high))

    def to_filter_value(self) -> str:
        """Return the value of the facet filter for this interval, with both ends included."""
        low, high = ("" if number is None else f"{number:.10g}" for number in (self.low, self.high))
        return SEPARATOR.join((self.name, low, high, self.unit))

    def get_conversion(self) -> Unit:
        """Return the conversion of `unit` to base units, or raise `InputError` if it is not a unit."""
        if (unit := get_property_unit(self.name, self.unit)) and not unit.is_logarithmic:
            return unit
        raise InputError(f"{self.unit[:MAX_QUOTED_LENGTH]!r} is not a known unit.")

    def describe(self) -> str:
        """Return the interval in words: "critical temperature above 50 K"."""
        low, high = (
            None if end is None else format_with_unit(end, self.unit) for end in (self.low, self.high)
        )
        if self.low is not None and high:
            start = f"from {format_magnitude(self.low)} to" if self.low != self.high else "of"
            return f"{self.name} {start} {high}"
        if low:
            return f"{self.name} {'at least' if self.includes_low else 'above'} {low}"
        if high:
            return f"{self.name} {'at most' if self.includes_high else 'below'} {high}"
        return f"{self.name} in {self.unit}" if self.unit else self.name

    def build_condition(self) -> Condition:
        """Return the condition that a paper reports a quantity in this interval."""
        return Condition("quantity", self.build_row_query())

    def build_row_query(self) -> Query:
        """Return the query for the rows of the quantity core that lie in this interval.

        A value must lie inside it, whatever its uncertainty, and a range must overlap it. A bound says
        nothing about where the value is, so it matches only if all that it allows lies inside.
        """
        unit = self.get_conversion()
        queries: list[Query] = [
            TermQuery("names", self.name),
            TermQuery("baseUnit", encode_dimension(unit.dimension)),
        ]
        if self.low is None and self.high is None:
            return match_all_of(queries)
        low = _format_end(unit, self.low, 0 if self.includes_low else +1)
        high = _format_end(unit, self.high, 0 if self.includes_high else -1)
        ranges_by_kind = {
            "value": [RangeQuery("value", low, high)],
            "range": [RangeQuery("high", low=low), RangeQuery("low", high=high)],
        }
        if self.high is None:
            ranges_by_kind["lower bound"] = [RangeQuery("low", low=_format_end(unit, self.low, 0))]
        if self.low is None:
            ranges_by_kind["upper bound"] = [RangeQuery("high", high=_format_end(unit, self.high, 0))]
        alternatives = (
            match_all_of([TermQuery("kind", kind), *ranges]) for kind, ranges in ranges_by_kind.items()
        )
        return match_all_of([*queries, match_any_of(alternatives)])


def parse_limit(parameter_name: str, text: str) -> float | None:
    """Return the number in `text`, or None if it is empty. Raises `InputError` for anything else."""
    if not (text := text.strip()):
        return None
    amount = read_amount(text, 0)
    if not amount or amount.end < len(text) or amount.value is None or amount.unit:
        raise InputError(f"`{parameter_name}` must be a number, not {text[:MAX_QUOTED_LENGTH]!r}.")
    return amount.value


def _format_end(unit: Unit, number: float | None, direction: int) -> str:
    """Return `number` in base units as the end of a `RangeQuery`, moved by the least step in `direction`."""
    if number is None:
        return "*"
    base_number = unit.to_base(number)
    # Ten digits agree between equal quantities in two units, so the step is taken in the eleventh.
    step = abs(base_number) * 1e-10 or math.ulp(0.0)
    return repr(base_number + direction * step)

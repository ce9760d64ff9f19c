"""A number that a paper reports. The struct is serialized by position: never reorder its fields."""

import builtins
from typing import Literal

from msgspec import Struct

QuantityKind = Literal["value", "range", "lower bound", "upper bound", "excluded"]
# What names a quantity's property: the paper's words; a symbol that the paper does not define; the unit; or
# nothing, in which case `property` only describes the number, and cannot be searched.
PropertySource = Literal["words", "symbol", "unit", "context"]


class Quantity(Struct, frozen=True, array_like=True, gc=False):
    """The quantity at characters `start` to `end` of a sentence. Its numbers are in `unit`.

    `low` and `high` are the ends of the uncertainty of `value`. Without `value`, they are a range or a bound.
    """

    sentence_index: int
    start: int
    end: int
    value: float | None
    low: float | None
    high: float | None
    unit: str  # as written; empty for a pure number
    property: str  # "critical temperature"
    property_source: PropertySource = "words"
    symbol: str = ""  # normalized: "Tc" for "T_c"
    entity: str = ""  # the thing that has the property, as written: "FeSe"
    is_excluded: bool = False  # "we rule out masses below 1 TeV"

    @builtins.property
    def description(self) -> str:
        """The property, followed by the entity if only the unit names it: "mass (black hole)"."""
        is_implied = self.property_source == "unit" and self.entity
        return f"{self.property} ({self.entity})" if is_implied else self.property

    @builtins.property
    def kind(self) -> QuantityKind:
        """ "excluded", or else what the fields `value`, `low` and `high` that are set represent."""
        if self.is_excluded:
            return "excluded"
        if self.value is not None:
            return "value"
        if self.low is None:
            return "upper bound"
        return "lower bound" if self.high is None else "range"

"""The syntax of comparisons in a query: operators and their numbers, independent of any collection."""

import re
from collections.abc import Iterator
from decimal import Decimal
from typing import NamedTuple

from facetry.quantities.numbers import Amount, read_amount
from facetry.text.markup import to_readable_text
from facetry.text.word_lists import parse_word_map
from portal.search.quantities.intervals import ValueInterval

APPROXIMATION_TOLERANCE = 0.1  # "z ~ 6" is from 5.4 to 6.6
MAX_PREFIX_LENGTH = 60  # characters before a property's name that can hold a bound or an operator

_OPERATOR_BY_SPELLING = parse_word_map(
    """>=: >=, ≥: >=, ≳: >=, =>: >=, at least: >=, <=: <=, ≤: <=, ≲: <=, at most: <=, up to: <=, out to: <=,
    >: >, <: <, above: >, over: >, greater than: >, more than: >, higher than: >, larger than: >,
    exceeding: >, beyond: >, below: <, under: <, less than: <, lower than: <, smaller than: <, =: =, ==: =,
    !=: !=, ≠: !=, <>: !=, ~: ~, ∼: ~, ≈: ~, about: ~, around: ~, between: between, from: from"""
)
_WORD_OPERATOR = "|".join(spelling for spelling in _OPERATOR_BY_SPELLING if spelling[0].isalpha())
_SIGN_OPERATOR = "|".join(
    re.escape(spelling) for spelling in _OPERATOR_BY_SPELLING if not spelling[0].isalpha()
)
_NUMBER_START_PATTERN = re.compile(
    rf" *(?:(?P<operator>{_SIGN_OPERATOR}|(?<= )(?:{_WORD_OPERATOR}) ) *|(?<= ))(?=[-+−]?\.?\d)"
)
_LEADING_OPERATOR_PATTERN = re.compile(rf"\b({_WORD_OPERATOR}) (?:an? )?$", re.IGNORECASE)
_OPERATOR_AND_NAME_PATTERN = re.compile(rf"\b({_WORD_OPERATOR})(?: [^\s<>=]+){{1,3}}$", re.IGNORECASE)
_LEADING_BOUND_PATTERN = re.compile(r"(?<![^\s(])(?=([-−]?\.?\d[^<>≤≥≲≳\n]*?) *([<>]=?|[≤≥≲≳]) *$)")
_REVERSED_DIRECTIONS = str.maketrans("<>", "><")
_FIELD_PATTERN = re.compile(r" -?[A-Za-z]+:\S")
_YEARS_PATTERN = re.compile(r"(?:1[89]|20)\d\d\D+(?:19|20)\d\d")


class Operand(NamedTuple):
    """An operator and the number or range after it. The name of the property ends at `start`."""

    start: int
    operator: str  # empty for a bare number or range
    amount: Amount
    number_text: str
    spelling: str = ""  # of the operator, as typed

    @property
    def has_sign(self) -> bool:
        """True if the operator is a mathematical sign, and not a word."""
        return bool(self.spelling) and not self.spelling[0].isalpha()


def convert_latex(query: str, is_strategy: bool) -> str:
    """Return `query` with LaTeX in the notation of `read_amount`. In a strategy, "$" is a wildcard."""
    if not is_strategy and ("\\" in query or query.count("$") > 1):
        query = to_readable_text(query)
    return re.sub(r"_\{(\w+)\}", r"_\1", re.sub(r"\^\{([^{}]+)\}", r"^(\1)", query))


def find_operands(query: str) -> Iterator[Operand]:
    """Yield each number that has an operator, and each range, except those inside quotes."""
    for match in _NUMBER_START_PATTERN.finditer(query) if any(map(str.isdigit, query)) else ():
        start, spelling = match.start(), (match["operator"] or "").strip()
        operator = _OPERATOR_BY_SPELLING.get(spelling, "")
        # The operator can precede the name: "beyond redshift 10", "between z = 2 and 6".
        leading = _OPERATOR_AND_NAME_PATTERN.search(query, max(start - MAX_PREFIX_LENGTH, 0), start)
        is_between = operator == "between" or bool(leading and leading[1].lower() == "between")
        field = _FIELD_PATTERN.search(query, match.end())  # "year:2025" is not a unit
        text = query[: field.start()] if field else query
        amount = read_amount(text, match.end(), allows_conjunction=is_between)
        if not amount or sum(query.count(quote, 0, start) for quote in '"“”„') % 2:
            continue
        number_text = query[match.end() : amount.end]
        if operator not in ("", "between", "from"):
            yield Operand(start, operator, amount, number_text, spelling)
        elif (amount.value is None or (leading and not operator)) and not _YEARS_PATTERN.fullmatch(
            number_text
        ):
            yield Operand(start, "", amount, number_text)


def find_leading_operator(query: str, offset: int, end: int) -> tuple[int, str, str]:
    """Return the start, the spelling and the meaning of the word operator that ends at `end`.

    It starts at or after `offset`. Without one, the result is (`end`, "", "").
    """
    if match := _LEADING_OPERATOR_PATTERN.search(query, max(offset, end - MAX_PREFIX_LENGTH), end):
        return match.start(), match[1].lower(), _OPERATOR_BY_SPELLING.get(match[1].lower(), "")
    return end, "", ""


def find_leading_bound(query: str, offset: int, end: int) -> Operand | None:
    """Return the number and sign between `offset` and a name at `end`, or None. "6 <" gives "> 6"."""
    for match in _LEADING_BOUND_PATTERN.finditer(query, max(offset, end - MAX_PREFIX_LENGTH), end):
        amount = read_amount(match[1], 0)
        if amount and amount.value is not None and amount.end == len(match[1]):
            operator = _OPERATOR_BY_SPELLING[match[2]].translate(_REVERSED_DIRECTIONS)
            return Operand(match.start(), operator, amount, match[1], match[2])
    return None


def build_intervals(name: str, unit: str, operand: Operand) -> list[ValueInterval]:
    """Return the intervals of the property `name` that `operand` selects: two for "!=", and otherwise one.

    An equation holds to the digits that were typed.
    """
    value, low, high, operator = *operand.amount[1:4], operand.operator
    if operator[:1] == ">":
        return [ValueInterval(name, unit, low if value is None else value, includes_low=operator != ">")]
    if operator[:1] == "<":
        high = high if value is None else value
        return [ValueInterval(name, unit, None, high, includes_high=operator != "<")]
    if value is not None and low is None:
        margin = abs(value) * APPROXIMATION_TOLERANCE
        if operator != "~":
            typed = re.match(r"[-+−]?([\d.]+)", operand.number_text.replace(",", ""))
            digits = Decimal(typed[1].rstrip(".")) if typed and typed[1].count(".") < 2 else Decimal(0)
            margin = abs(value) / float(digits) * 10.0 ** int(digits.as_tuple().exponent) / 2 if digits else 0
        low, high = value - margin, value + margin
    if operator == "!=":
        return [
            ValueInterval(name, unit, None, low, includes_high=False),
            ValueInterval(name, unit, high, includes_low=False),
        ]
    return [ValueInterval(name, unit, low, high)]


def join_bounds(first: ValueInterval, second: ValueInterval) -> ValueInterval | None:
    """Return the interval between a lower and an upper bound of one property, in the unit of the upper.

    Returns None if the arguments are not such bounds, in either order, or if no value satisfies both.
    """
    lower, upper = (first, second) if first.high is None else (second, first)
    if lower.low is None or upper.high is None or (lower.high, upper.low) != (None, None):
        return None
    lower_unit, upper_unit = lower.get_conversion(), upper.get_conversion()
    low = upper_unit.from_base(lower_unit.to_base(lower.low))
    if lower.name != upper.name or lower_unit.dimension != upper_unit.dimension or low > upper.high:
        return None
    return ValueInterval(upper.name, upper.unit, low, upper.high, lower.includes_low, upper.includes_high)

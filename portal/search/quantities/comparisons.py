"""Recognizing comparisons such as `Tc > 50 K`, `H0 67-74` and `6 < z < 10` in a query."""

import re
from typing import NamedTuple

from msgspec import Struct, structs

from facetry.errors import InputError
from facetry.quantities.numbers import Amount
from facetry.quantities.properties import MAX_NAME_WORDS, get_property_noun
from facetry.text.markup import to_readable_text
from facetry.text.stop_words import QUERY_STOP_WORDS
from indexer.catalog.reader import Catalog
from portal.search.conditions import Condition
from portal.search.quantities.greek_letters import convert_greek_names
from portal.search.quantities.intervals import ValueInterval
from portal.search.quantities.lookup import ReportedProperty, find_implied_property, find_property
from portal.search.quantities.operands import (
    Operand,
    build_intervals,
    find_leading_bound,
    find_leading_operator,
    find_operands,
    join_bounds,
)

_NAME_WORD_PATTERN = re.compile(r'"[^"]+"|[^\s"()<>=≤≥]+')
_LOWER_CASE_UNIT_PATTERN = re.compile(r" ?([^\s(),;?]+)")
_OPERATOR_WORDS = ("AND", "OR", "NOT")
_CONNECTOR_PATTERN = re.compile(r",? *(and|but|or|to|AND|OR|) *")
_REVERSED_COMPARISON_PATTERN = re.compile(r"(?<![^\s(])\d[\d.]*(?: \w+ | ?)[<>≤≥≲≳]=? ?[^\W\d]")  # "6 < z"
_OVID_LIMIT_PATTERN = re.compile(r"\b[a-z]{2}$")  # "yr" in "limit 1 to yr=2020"
# Words of a question that only introduce its comparison: "which materials have a", "lie".
_INTRODUCTION_PATTERN = re.compile(
    r"(?:^(?:which|what) (?:materials|compounds|substances|objects|systems) (?:(?:have|are) (?:an? )?)?"
    r"|\blies? (?:at )?)$",
    re.IGNORECASE,
)
# After a pure number, this is a spectral line or a band, and not a unit: "z > 4 C IV", "z > 2 K band".
_SPECIES_PATTERN = re.compile(r" (?:[A-Z][a-z]? [IVX]+\b|[A-Z] \w)")
_AMBIGUOUS_OPERATORS = ("over", "under")  # "under 5 GPa" is a condition, and "over 3 years" a duration


class Comparison(Struct, frozen=True):
    """The comparison at characters `start` to `end` of a query. Without `interval`, it has a `notice`.

    Comparisons with the same `start` and `end` are alternatives.
    """

    start: int
    end: int
    interval: ValueInterval | None
    notice: str = ""

    @property
    def condition(self) -> Condition | None:
        return self.interval.build_condition() if self.interval else None

    @property
    def reading(self) -> str:
        """The comparison in words: "critical temperature above 50 K"."""
        return self.interval.describe() if self.interval else ""


class _Clause(NamedTuple):
    """The characters `start` to `end` of a query, which select the values in any of `intervals`."""

    start: int
    end: int
    intervals: list[ValueInterval]
    reported: ReportedProperty  # of the last interval
    operand: Operand  # the last one; its amount has the unit that was typed


def find_comparisons(query: str, catalog: Catalog, is_strategy: bool = False) -> list[Comparison]:
    """Return the comparisons in `query`, in order. With `is_strategy`, a comparison needs a sign.

    Raises `InputError` if a comparison with a sign has contradictory bounds, or a unit that its property
    cannot have.
    """
    clauses: list[_Clause] = []
    text_comparisons: list[Comparison] = []
    offset = 0
    for operand in find_operands(query):
        is_limit = operand.operator == "=" and _OVID_LIMIT_PATTERN.search(query[: operand.start][-3:])
        if operand.start < offset or (is_strategy and (is_limit or not operand.has_sign)):
            continue
        previous = clauses[-1] if clauses and clauses[-1].end == offset else None
        is_continuation = bool(
            operand.operator and _CONNECTOR_PATTERN.fullmatch(query, offset, operand.start)
        )
        clause: _Clause | Comparison | None
        if previous and is_continuation:  # "Tc > 50 K and < 100 K"
            clause = _read_clause(query, operand.start, "", previous.reported, operand)
        else:
            clause = _read_named_clause(query, offset, operand, catalog)
        if isinstance(clause, Comparison):
            text_comparisons.append(clause)
        elif clause and previous and (is_continuation or not is_strategy):
            clauses[-1:] = _join_clauses(query, previous, clause, is_continuation)
        elif clause:
            clauses.append(clause)
        offset = clause.end if clause else offset
    comparisons = [Comparison(*clause[:2], interval) for clause in clauses for interval in clause.intervals]
    comparisons += text_comparisons
    comparisons += [
        _build_text_comparison(query, *match.span(), "A comparison starts with its property")
        for match in _REVERSED_COMPARISON_PATTERN.finditer(query)
        if not any(other.start < match.end() and match.start() < other.end for other in comparisons)
    ]
    return sorted(comparisons, key=lambda comparison: comparison.start)


def _read_named_clause(
    query: str, offset: int, operand: Operand, catalog: Catalog
) -> _Clause | Comparison | None:
    """Return the clause that ends with `operand` and starts at or after `offset`.

    Returns a `Comparison` with a notice if it is searched as words, and None if it is no comparison.
    """
    amount, words = operand.amount, _list_name_words(query, offset, operand.start)
    is_inequality = operand.operator[:1] in ("<", ">") and operand.spelling not in _AMBIGUOUS_OPERATORS
    if not words:
        is_field_value = query[: operand.start].rstrip().endswith(":")  # "year:>2020"
        if is_inequality and operand.has_sign and not is_field_value:
            return _build_text_comparison(query, operand.start, amount.end, "No property precedes the sign")
        return None
    last_word = words[-1][0].strip('"')
    start, reported = _find_longest_name(query, words, amount.unit, catalog)
    if (
        not reported
        and operand.operator
        and (implied := find_implied_property(last_word, amount.unit, catalog))
    ):
        start, reported = words[-1].start(), implied
    if not reported:
        if operand.has_sign or (is_inequality and amount.unit):
            reason = f"No value of “{last_word}” was extracted from the papers"
            return _build_text_comparison(query, words[-1].start(), amount.end, reason)
        return None
    name = query[start : operand.start].strip('" ')
    symbol = convert_greek_names(last_word)
    if len(symbol) == 1 and symbol != last_word and not operand.operator:  # "amyloid beta 1-42"
        return None
    is_undefined_letter = len(symbol) == 1 and reported.name == symbol
    if is_undefined_letter and operand.operator == "=":  # "N=4 super Yang-Mills" is a name
        return _build_text_comparison(query, start, amount.end, f"“{last_word}” is not a known property")
    if not operand.has_sign and (is_undefined_letter or not _is_plausible(reported, amount, last_word)):
        return None  # "type I 2-3", "survival over 5 centres"
    operator_start, spelling, operator = find_leading_operator(query, offset, start)
    is_bound = operator[:1] in ("<", ">", "~") and (
        spelling not in _AMBIGUOUS_OPERATORS or reported.name == "age"
    )
    if operand.operator in ("", "=", "~") and amount.value is not None and is_bound:  # "beyond z = 10"
        start, operand = operator_start, operand._replace(operator=operator)
    elif not operand.operator and amount.value is not None:
        return None
    elif operator in ("between", "from"):
        start = operator_start
    if introduction := _INTRODUCTION_PATTERN.search(query, offset, start):
        start = introduction.start()
    clause = _read_clause(query, start, name, reported, operand)
    bound = find_leading_bound(query, offset, start) if is_inequality else None
    if bound and isinstance(clause, _Clause):
        return _add_leading_bound(query, clause, name, bound)
    return clause


def _read_clause(
    query: str, start: int, name: str, reported: ReportedProperty, operand: Operand
) -> _Clause | Comparison:
    """Return the clause from `start` to the unit of `operand`, or a notice if that unit does not fit.

    `name` is the property as typed.
    """
    unit, end = operand.amount.unit, operand.amount.end
    if not reported.default_unit and _SPECIES_PATTERN.match(query, end - len(unit) - 1):
        unit, end = "", end - len(unit) - 1
    elif not unit and (typed := _LOWER_CASE_UNIT_PATTERN.match(query, end)):
        unit = reported.find_unit_ignoring_case(typed[1])
        end = typed.end() if unit else end
    if suffix := re.match(r"[^\s()]*[^\s(),.;?]", query[end:]):  # a fraction, or an unknown unit
        reason = "The value is not one number with a known unit"
        return _build_text_comparison(query, start, end + suffix.end(), reason)
    operand = operand._replace(amount=operand.amount._replace(unit=unit))
    if notice := _check_unit(query, (start, end), name, reported, operand):
        return notice
    intervals = build_intervals(reported.name, unit or _get_implied_unit(reported, operand.amount), operand)
    return _Clause(start, end, intervals, reported, operand)


def _check_unit(
    query: str, span: tuple[int, int], name: str, reported: ReportedProperty, operand: Operand
) -> Comparison | None:
    """Return the notice for `span` if the unit of `operand` does not fit `reported`, and otherwise None.

    Raises `InputError` if `operand` has a sign and no meaning of the typed `name` can have that unit.
    """
    try:
        if operand.amount.unit:
            reported.check_unit(operand.amount.unit)
    except InputError:
        is_ambiguous = len(name) == 1 or (name.isalpha() and name.isupper())  # "vitamin E", "HR"
        if operand.has_sign and not is_ambiguous and reported.is_unit_excluded(operand.amount.unit):
            raise
        return _build_text_comparison(
            query,
            *span,
            f"No value of {reported.name} in {operand.amount.unit} was extracted from the papers",
        )
    return None


def _build_text_comparison(query: str, start: int, end: int, reason: str) -> Comparison:
    """Return the comparison from `start` to `end`, or to the end of that word, that is searched as words."""
    end += len(re.split(r"[\s()]", query[end:], maxsplit=1)[0])
    return Comparison(start, end, None, f"{reason}, so “{query[start:end].strip()}” is searched as words.")


def _add_leading_bound(query: str, clause: _Clause, name: str, bound: Operand) -> _Clause | Comparison:
    """Return `clause` with `bound`, which precedes the property `name`, as its other end: "10 > z > 6"."""
    if notice := _check_unit(query, (bound.start, clause.end), name, clause.reported, bound):
        return notice
    (interval,) = build_intervals(clause.reported.name, bound.amount.unit or clause.intervals[0].unit, bound)
    clause = _copy_unit(clause, clause._replace(operand=bound))
    if not (joined := join_bounds(interval, clause.intervals[0])):
        raise InputError(
            f"“{query[bound.start : clause.end]}” needs a lower bound and a greater upper bound."
        )
    return clause._replace(start=bound.start, intervals=[joined])


def _join_clauses(query: str, first: _Clause, second: _Clause, is_continuation: bool) -> list[_Clause]:
    """Return `first` and `second` as one clause if the text between them makes a range or alternatives.

    With `is_continuation`, `second` has the property of `first` without naming it.
    """
    match = _CONNECTOR_PATTERN.fullmatch(query, first.end, second.start)
    if not match or not (is_continuation or match[1].islower()):  # the parser reads AND and OR
        return [first, second]
    connector, is_same_property = match[1].lower(), first.reported.name == second.reported.name
    if is_same_property:
        first, second = _copy_unit(first, second), _copy_unit(second, first)
    if connector == "or":
        return [second._replace(start=first.start, intervals=first.intervals + second.intervals)]
    *alternatives, last = first.intervals
    following = second.intervals[0]
    candidates = [(last, following)]
    values = first.operand.amount.value, second.operand.amount.value
    is_range = connector == "to" or query[first.start :].lower().startswith("between ")
    if is_range and {first.operand.operator, second.operand.operator} <= {"=", "~"}:  # "from z = 6 to z = 2"
        candidates = [
            (
                ValueInterval(last.name, last.unit, *ends),
                ValueInterval(following.name, following.unit, *other_ends),
            )
            for ends, other_ends in (
                ((values[0], None), (None, values[1])),
                ((None, values[0]), (values[1], None)),
            )
        ]
    joined = next(filter(None, (join_bounds(*candidate) for candidate in candidates)), None)
    if joined and len(second.intervals) == 1 and first.operand.operator != "!=":
        return [second._replace(start=first.start, intervals=[*alternatives, joined])]
    return [first._replace(end=second.start), second]


def _copy_unit(clause: _Clause, other: _Clause) -> _Clause:
    """Return `clause` with the unit of `other`, if only that has a typed one: "Tc > 50 and < 90 mK"."""
    if clause.operand.amount.unit or not (unit := other.operand.amount.unit):
        return clause
    return clause._replace(
        intervals=[*clause.intervals[:-1], structs.replace(clause.intervals[-1], unit=unit)]
    )


def _list_name_words(query: str, offset: int, end: int) -> list[re.Match[str]]:
    """Return the words from `offset` to `end` that can name a property, or one quoted phrase."""
    words: list[re.Match[str]] = []
    for word in reversed(list(_NAME_WORD_PATTERN.finditer(query, offset, end))):
        is_operator = word[0] in _OPERATOR_WORDS and (
            bool(words) or query[offset : word.start()].strip() != ""
        )
        is_adjacent = not query[word.end() : words[0].start() if words else end].strip(" ")
        if is_operator or not is_adjacent or ":" in word[0] or len(words) == MAX_NAME_WORDS:
            break
        if not words and word[0].lower() in QUERY_STOP_WORDS and len(word[0]) > 1 and word[0] != "OR":
            end = word.start()  # "mass of about 5 GeV"
            continue
        if word[0][0] == '"':
            return words or [word]
        words.insert(0, word)
    return words


def _find_longest_name(
    query: str, words: list[re.Match[str]], unit: str, catalog: Catalog
) -> tuple[int, ReportedProperty | None]:
    """Return the start and the property of the longest name with which `words` end."""
    for word in words:
        text = to_readable_text(query[word.start() : words[-1].end()].strip('"'))
        if reported := find_property(text, catalog, unit):
            return word.start(), reported
    return 0, None


def _is_plausible(reported: ReportedProperty, amount: Amount, last_word: str) -> bool:
    """Return True if words without a comparison sign are meant as a comparison: `H0 67-74`."""
    if not amount.unit:
        return bool(reported.units) or not last_word.isalpha()
    unit = ValueInterval(reported.name, amount.unit).get_conversion()
    return (
        not reported.units or bool(reported.count_units(unit.dimension)) or not get_property_noun(last_word)
    )


def _get_implied_unit(reported: ReportedProperty, amount: Amount) -> str:
    """Return the unit of a number without one. A fraction is not a percentage: `efficiency > 0.9`."""
    number = amount.high if amount.value is None else amount.value
    return "" if reported.default_unit == "%" and abs(number or 0) < 1 else reported.default_unit

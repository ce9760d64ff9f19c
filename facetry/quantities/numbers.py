"""Reading a number with its uncertainties, its power of ten and its unit, or a range of two."""

import math
import re
from typing import NamedTuple

from facetry.quantities.units import FROM_SUPERSCRIPT, match_unit, parse_unit
from facetry.text.word_lists import parse_word_set

MAX_EXPONENT = 99
MAX_ERRORS_LENGTH = 200  # characters

_UNSIGNED = (
    r"(?:\d{1,3}(?:[, \u2009]\d{3}){1,4}(?!\d)(?:\.\d{1,20})?"
    r"|\d{1,20}(?:(?:\.|·(?!10[⁻^¹²³⁴-⁹]))\d{1,20})?|\.\d{1,20})"
)
_DECIMAL = r"\d{0,20}\.?\d{1,20}"
_SUPERSCRIPT = "[⁰¹²³⁴-⁹]{1,3}"
_EXPONENT = rf"[⁺⁻]?{_SUPERSCRIPT}|\^\([-+−–]?{_DECIMAL}\)|\^[-+−–]?{_DECIMAL}"
_NUMBER_PATTERN = re.compile(rf"[-+−–]?{_UNSIGNED}")
_BARE_POWER_PATTERN = re.compile(
    rf"10(?:(?:\^\()?(?P<low>(?<=\()[-−]?{_DECIMAL}|{_SUPERSCRIPT})(?:(?<=\d)[-–]|⁻)"
    rf"(?P<high>{_DECIMAL}(?=\))|{_SUPERSCRIPT})\)?|(?P<exponent>{_EXPONENT})(?![₋_])|(?P<flat>−\d\d?)(?![\d.]))"
)
_POWER_PATTERN = re.compile(
    rf"(?: ?[×x*·⋅X] ?| )10({_EXPONENT})"
    r"| ?[×x] ?10(\(?[-−–]\d\d?\)?|\(\d\d?\)|\d\d?(?!\d)(?<!0))|[eE]([-+−]?\d{1,3})\b"
)
_UPPER_ERROR = rf"\^\(\+({_DECIMAL})%?\)|⁺([⁰¹²³⁴-⁹]+)"
_LOWER_ERROR = rf"_\([-−–]({_DECIMAL})%?\)|₋([₀-₉]+)"
_ERROR_PATTERN = re.compile(
    rf" ?(?:(?:±|\+/[-−]|\+-|\+ or -) ?(?P<both>{_UNSIGNED})|\((?P<digits>(?<=\d\()\d{{1,3}})\)"
    rf"|(?P<scripts>(?:{_UPPER_ERROR}) ?(?:{_LOWER_ERROR})|(?:{_LOWER_ERROR}) ?(?:{_UPPER_ERROR})"
    rf"|\(?\+{_DECIMAL}[ /,]{{0,2}}[-−]{_DECIMAL}(?:(?<=\d)\)(?= \w))?))"
    r"(?: ?_?[(\[](?:stat|sys|th|exp|lum|mod|ran|tot|int|ext|cal|fit|BR|B\b)[\w. +]{0,14}[)\]]"
    r"|_(?:stat|sys)\w*)?"
)
_SIGNED_ERROR_PATTERN = re.compile(rf"([-+])({_DECIMAL})")
_FROM_SUBSCRIPT = str.maketrans("₀₁₂₃₄₅₆₇₈₉₋", "0123456789-")
_MULTIPLIERS = {"hundred": 1e2, "thousand": 1e3, "million": 1e6, "billion": 1e9, "trillion": 1e12}
_MULTIPLIER_PATTERN = re.compile(rf"[ -]({'|'.join(_MULTIPLIERS)})\b")
_RANGE_SEPARATOR_PATTERN = re.compile(r"(?: ?(?:--|[-–—−‐‑]|\.\.) ?|-? to |-to-| through )[~∼≈]? ?")
_DECADE_PATTERN = re.compile(r"\b(?:1[89]\d|20[0-4])0$")
_CONJUNCTION_PATTERN = re.compile(r" and [~∼≈<>]? ?")
# Directly after a digit, these are parts of names: 3d orbitals, 1s states, 5G, 3C 273.
_SPACED_UNITS = parse_word_set("A C G J M N S U c d l y Ma Ga AA")


class Amount(NamedTuple):
    """The numbers and the unit of the text that ends at `end`. The fields are those of `Quantity`."""

    end: int
    value: float | None
    low: float | None = None
    high: float | None = None
    unit: str = ""


class _Scalar(NamedTuple):
    """One number as written, before its power of ten is applied."""

    end: int
    number: float
    lower_error: float
    upper_error: float
    factor: float | None  # its power of ten, or its "million"
    unit: str


def read_amount(text: str, start: int, allows_conjunction: bool = False) -> Amount | None:
    """Return the value or the range at `start` in `text`, or None if no number starts there.

    With `allows_conjunction`, as after "between", "2 and 5 K" is a range.
    """
    if text[start : start + 1] in ("(", "["):
        return _read_bracketed_amount(text, start)
    if (power := _BARE_POWER_PATTERN.match(text, start)) and power["low"]:
        end, unit = read_unit(text, power.end())
        low, high = sorted(map(_parse_power_of_ten, power.group("low", "high")))
        return Amount(end, None, low, high, unit)
    if (
        text.startswith("10^(", start)
        and (exponent := _read_scalar(text, start + len("10^(")))
        and exponent.upper_error
    ):
        end, unit = read_unit(text, exponent.end + text.startswith(")", exponent.end))  # "10^(8.3 ± 0.2)"
        value, low, high = (
            _parse_power_of_ten(f"{exponent.number + error:f}")
            for error in (0, -exponent.lower_error, exponent.upper_error)
        )
        return Amount(end, value, low, high, unit)
    if not (first := _read_scalar(text, start)):
        return None
    separator = _RANGE_SEPARATOR_PATTERN.match(text, first.end)
    if allows_conjunction and not separator:
        separator = _CONJUNCTION_PATTERN.match(text, first.end)
    second = _read_scalar(text, separator.end()) if separator else None
    if second and first.unit in ("", second.unit):
        # In "2-5×10³" the power belongs to both ends, and in "500-2×10³" to the second only.
        shares_factor = first.number < second.number and second.number != 1
        low = _apply_factor(first.number, first.factor or (second.factor if shares_factor else None))
        high = _apply_factor(second.number, second.factor)
        return Amount(second.end, None, min(low, high), max(low, high), second.unit)
    if second and (converted := _convert_scalar(first, second.unit)) is not None:  # "5 GeV to 10 TeV"
        low, high = sorted((converted, _apply_factor(second.number, second.factor)))
        return Amount(second.end, None, low, high, second.unit)
    value = _apply_factor(first.number, first.factor)
    if not (first.lower_error or first.upper_error):
        return Amount(first.end, value, unit=first.unit)
    low = _apply_factor(first.number - first.lower_error, first.factor)
    return Amount(
        first.end, value, low, _apply_factor(first.number + first.upper_error, first.factor), first.unit
    )


def read_unit(text: str, start: int) -> tuple[int, str]:
    """Return the end and the text of the unit that follows a number at `start`, or (`start`, "")."""
    if text.startswith('"', start) and not text.count('"', 0, start) % 2:  # it closes no quotation
        return start + 1, "″"
    is_separated = text[start : start + 1] in (" ", "-", ",", "\u2009", "\xa0")
    unit_start = start + is_separated
    end = match_unit(text, unit_start)
    unit, following = text[unit_start:end], text[end : end + 2]
    if len(unit) == 1 and unit.isalpha():
        is_name = following[:1] == "-" and following[1:].isalpha() and unit in "TACSGM"  # 1T-TaS₂, 3 T-cells
        is_decade = (
            unit == "s" and not is_separated and bool(_DECADE_PATTERN.search(text, max(start - 5, 0), start))
        )
        is_name = is_name or text.startswith(" Tauri", end)
        if is_name or is_decade or following[:1] in ("_", "′", "*") or following in (" =", " >", " <"):
            return start, ""
    if not unit or (unit in _SPACED_UNITS and text[start] != " "):
        return start, ""
    return end, unit


def _convert_scalar(scalar: _Scalar, unit_text: str) -> float | None:
    """Return `scalar` in the unit `unit_text`, or None if that has another dimension."""
    source, target = parse_unit(scalar.unit), parse_unit(unit_text)
    if source and target and source.dimension and source.dimension == target.dimension:
        return target.from_base(source.to_base(_apply_factor(scalar.number, scalar.factor)))
    return None


def _read_bracketed_amount(text: str, start: int) -> Amount | None:
    """Return the amount for "(4.6 ± 0.1)×10⁻⁶ K", if a power of ten or a unit follows the bracket."""
    inner_start = start + 1 + (text[start + 1 : start + 2] in ("~", "∼"))
    inner = read_amount(text, inner_start) if text[inner_start : inner_start + 1] not in "([" else None
    if inner and inner.low is None and (comma := re.match(", ?", text[inner.end : inner.end + 2])):
        upper = _read_scalar(text, inner.end + comma.end())  # the interval "[0.77, 2.0]"
        if upper and not upper.unit and upper.number > (inner.value or 0):
            inner = Amount(upper.end, None, inner.value, upper.number)
    if not inner or inner.unit or text[inner.end : inner.end + 1] not in (")", "]"):
        return None
    end, factor = _read_factor(text, inner.end + 1)
    end, unit = read_unit(text, end)
    if not (factor or (unit and inner.low is not None)):
        return None
    value, low, high = (None if number is None else _apply_factor(number, factor) for number in inner[1:4])
    return Amount(end, value, low, high, unit)


def _read_scalar(text: str, start: int) -> _Scalar | None:
    """Return the number at `start` with its uncertainties, which are added in quadrature, and its unit."""
    if power := _BARE_POWER_PATTERN.match(text, start):
        end, unit = read_unit(text, power.end())
        return _Scalar(
            end, 1, 0, 0, _parse_power_of_ten(power["exponent"] or power["flat"] or power["low"]), unit
        )
    if not (match := _NUMBER_PATTERN.match(text, start)):
        return None
    end, lower_error, upper_error = _read_errors(text, match.end(), match[0])
    end, factor = _read_factor(text, end)
    end, unit = read_unit(text, end)
    if unit and not upper_error:  # "45% ± 3%"
        error_end, *errors = _read_errors(text, end, "")
        unit_end, error_unit = read_unit(text, error_end) if error_end > end else (end, "")
        if error_unit in ("", unit) and not factor:
            end, (lower_error, upper_error) = unit_end, errors
    return _Scalar(end, _parse_number(match[0]), lower_error, upper_error, factor, unit)


def _read_errors(text: str, start: int, number_text: str) -> tuple[int, float, float]:
    """Return the end of the uncertainties at `start`, and their lower and upper totals."""
    end, lower_error, upper_error = start, 0.0, 0.0
    while end - start < MAX_ERRORS_LENGTH and (match := _ERROR_PATTERN.match(text, end)):
        if match["scripts"]:
            signed_text = match["scripts"].translate(FROM_SUPERSCRIPT).translate(_FROM_SUBSCRIPT)
            errors = {sign: float(digits) for sign, digits in _SIGNED_ERROR_PATTERN.findall(signed_text)}
            lower, upper = errors["-"], errors["+"]
        elif match["both"]:
            lower = upper = _parse_number(match["both"])
        elif "." in number_text or read_unit(text, match.end())[1]:
            # "0.672(1)" is an uncertainty in the last digit.
            lower = upper = int(match["digits"]) / 10 ** len(number_text.partition(".")[2])
        else:
            break
        end, lower_error, upper_error = (
            match.end(),
            math.hypot(lower_error, lower),
            math.hypot(upper_error, upper),
        )
    return end, lower_error, upper_error


def _read_factor(text: str, start: int) -> tuple[int, float | None]:
    """Return the end and the value of "×10³" or "million" at `start`, or (`start`, None)."""
    if match := _POWER_PATTERN.match(text, start):
        return match.end(), _parse_power_of_ten(match[match.lastindex or 0])
    if match := _MULTIPLIER_PATTERN.match(text, start):
        return match.end(), _MULTIPLIERS[match[1]]
    return start, None


def _parse_power_of_ten(exponent_text: str) -> float:
    """Return ten to the power of `exponent_text`, which is limited to ±MAX_EXPONENT."""
    return 10.0 ** max(-MAX_EXPONENT, min(MAX_EXPONENT, float(exponent_text.translate(FROM_SUPERSCRIPT))))


def _parse_number(text: str) -> float:
    """Return the value of a match of `_NUMBER_PATTERN`. "0,125" has a decimal comma."""
    if text.isdigit():
        return float(text)
    text = text.replace(",", ".", 1) if text.startswith("0,") else text
    return float(re.sub(r"[, \u2009]", "", text).replace("·", ".").translate(FROM_SUPERSCRIPT))


def _apply_factor(number: float, factor: float | None) -> float:
    """Return `number` times `factor`, without the rounding error of binary arithmetic."""
    return float(f"{number * (factor or 1):.12g}")

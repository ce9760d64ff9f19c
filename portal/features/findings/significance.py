"""Reads p-values, confidence intervals and ratios as symbols, beside those of `cues`.

P Q   a significant p-value, one that is not        N     an interval that includes the null value
U D   an interval above or below the null value     u l   a ratio above or below 1
#     any other number
"""

import re
from collections.abc import Mapping

SIGNIFICANCE_LEVEL = 0.05

_NUMBER = r"[-−–]?(?:\d+(?:[.·]\d+)?|[.·]\d+)"
_RANGE = rf"{_NUMBER}%?\s?(?:to|[-–−,;~]|and)\s?\+?{_NUMBER}"
_RATIO_NAME = r"a?(?:OR|RR|HR)|AOR|IRR|SIR|(?:[Oo]dds|[Hh]azard|[Rr]isk|[Rr]ate) ratio|[Rr]elative risk"
# Each alternative is one token. They are tried before a word.
STATISTIC_REGEX = (
    r"[Pp]s?(?:[- ]?values?| for trend|[- ]?trend)?\s?[<>=≤≥⩽⩾]=?\s?(?:[01]?[.·,] ?\d++|NS|ns)"
    r"(?!\s?(?:d|days?|hr|ms|yr|GPa)\b)"  # a period or a pressure
    rf"|(?:9[059]\s?%\s?)?(?:CI|[Cc]onfidence [Ii]ntervals?)[^\d.−–-]{{0,12}}{_RANGE}"
    rf"|(?:{_RATIO_NAME})\b[^\d.;]{{0,12}}\d{{1,2}}[.·]\d+"
    rf"|(?<=[\[(])\d[.·]\d+\s?(?:to|[-–,])\s?\d+[.·]\d+(?=[\])])"
    r"|\(NS\)|, NS\b(?:(?<=[\d%)], NS)|(?=[);]))|(?:±|\+/-)\s?[\d.·]+"
)
RATIO_PATTERN = re.compile(rf"\b(?:{_RATIO_NAME})s?\b")
_RANGE_PATTERN = re.compile(rf"({_NUMBER})%?\s?(?:to|[-–−,;~]|and)\s?\+?({_NUMBER})$")
_LAST_NUMBER_PATTERN = re.compile(r"\d*[.·,] ?\d+$")
_NUMBER_PATTERN = re.compile(_NUMBER)
_NUMBER_TRANSLATION = str.maketrans("−–·,", "--..", " ")
_HOMONYMS = ("NS", "OR", "RR", "HR", "SIR", "IRR")
_DEFINITION_PATTERN = re.compile(rf"\(({'|'.join(_HOMONYMS)})s?\)")
_STATISTIC_NAME_PATTERN = re.compile(
    r"significan|ratio\b|ratios\b|risk|odds|hazard|relative rate", re.IGNORECASE
)


def compile_homonym_pattern(text: str, abbreviations: Mapping[str, str]) -> re.Pattern[str] | None:
    """Return a pattern for the abbreviations of statistics that mean something else in a paper, or None.

    They are defined in `abbreviations`, or by their initials in `text`: "neutron star (NS)".
    """
    long_forms = {name: abbreviations[name] for name in _HOMONYMS if name in abbreviations}
    for match in _DEFINITION_PATTERN.finditer(text):
        words = text[: match.start()].replace("-", " ").split()[-len(match[1]) :]
        if "".join(word[0] for word in words).upper() == match[1]:
            long_forms[match[1]] = " ".join(words)
    names = [name for name, long_form in long_forms.items() if not _STATISTIC_NAME_PATTERN.search(long_form)]
    # After "P =" it is a statistic in any paper.
    return re.compile(rf"(?<!=)(?<!= )\b(?:{'|'.join(names)})\b") if names else None


def parse_number(token: str) -> float | None:
    """Return the value of `token`, or None if it is not a number."""
    return float(token.translate(_NUMBER_TRANSLATION)) if _NUMBER_PATTERN.fullmatch(token) else None


def encode_statistic(token: str, has_ratios: bool) -> str:
    """Return the symbol of `token`, which is a number or a match of STATISTIC_REGEX.

    The null value of an interval is 1 if its sentence `has_ratios` and its bounds are positive, and else 0.
    """
    if token[0] in "±+":
        return ""
    if token[0] in "(,":
        return "Q"
    if _NUMBER_PATTERN.fullmatch(token):
        return "#"
    last_number = _LAST_NUMBER_PATTERN.search(token)
    value = float(last_number[0].translate(_NUMBER_TRANSLATION)) if last_number else 1.0
    if token[0] in "Pp":
        is_lower_bound = any(sign in token for sign in ">≥⩾")
        return "Q" if is_lower_bound or value > SIGNIFICANCE_LEVEL else "P"
    if RATIO_PATTERN.match(token):
        return "u" if value > 1 else "l"
    if not (bounds := _RANGE_PATTERN.search(token)):
        return ""
    low, high = sorted(float(bound.translate(_NUMBER_TRANSLATION)) for bound in bounds.groups())
    if low > 0 and not has_ratios:
        return ""  # as likely the interval of a mean as of a difference
    null_value = 1 if low > 0 else 0
    return "U" if low > null_value else "D" if high < null_value else "N"

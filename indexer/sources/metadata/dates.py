"""Normalization of dates from databases and spreadsheets to 2024, 2024-05 or 2024-05-17."""

import datetime
import re
from collections.abc import Iterable
from functools import lru_cache

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_YEAR = r"(?:1[4-9]|2[01])\d\d"
_YEAR_FIRST_PATTERN = re.compile(rf"({_YEAR})(?:[-/.年 ] ?(\d\d?)(?:[-/.月 ] ?(\d\d?))?)(?!\d)", re.A)
_COMPACT_DATE_PATTERN = re.compile(rf"({_YEAR})(\d\d)(\d\d)?(?:T?\d{{4,6}}(?:\.\d|Z)?)?", re.A)
_YEAR_LAST_PATTERN = re.compile(rf"(?:(\d\d?)[-/.] ?)?(\d\d?)[-/.] ?({_YEAR})(?!\d)", re.A)
_YEAR_PATTERN = re.compile(rf"(?<!\d){_YEAR}(?!\d)", re.A)
_NAMED_MONTH_PATTERN = re.compile(
    rf"(?:\b(\d\d?)(?:st|nd|rd|th)?[-. /]+)?\b({'|'.join(_MONTHS)})[a-z]*(?:[-. /]+(\d\d?)(?![\d:]))?",
    re.I | re.A,
)
_MONTH_NAME = rf"(?:{'|'.join(_MONTHS)})[a-z]*"
_TWO_DIGIT_YEAR_PATTERN = re.compile(
    rf"(\d\d?[-/. ](?:\d\d?|{_MONTH_NAME})[-/. ]|{_MONTH_NAME}(?:-| \d\d?, ))?(\d\d)(?: \d\d?:.*)?",
    re.I | re.A,
)


def expand_two_digit_year(text: str) -> str:
    """Return a date like "03/04/21" or "Mar-98" with a four-digit year; any other `text` unchanged.

    The year is the last number, as spreadsheets write it, and is at most one year in the future.
    """
    if not (match := _TWO_DIGIT_YEAR_PATTERN.fullmatch(text)):
        return text
    prefix, year = match[1] or "", match[2]
    is_year_first = prefix[:2].isdigit() and int(prefix[:2]) > 31
    digits = int(prefix[:2] if is_year_first else year)
    latest_year = datetime.date.today().year + 1
    full_year = latest_year - (latest_year - digits) % 100
    return f"{full_year}{prefix[2:]}{year}" if is_year_first else f"{prefix}{full_year}"


def is_order_ambiguous(text: str) -> bool:
    """Return True if `text` is a date like 01/02/2024, whose day and month could be exchanged."""
    return normalize_date(text, day_first=True) != normalize_date(text, day_first=False)


@lru_cache(maxsize=1 << 12)
def normalize_date(text: str, day_first: bool | None = None) -> str:
    """Return the unambiguous part of the date in `text` in ISO form, or "" if it has no year.

    01/02/2024 gives "2024" unless `day_first` states the order of day and month.
    """
    text = text.strip()[:200]
    if match := _YEAR_FIRST_PATTERN.match(text) or _COMPACT_DATE_PATTERN.fullmatch(text):
        return _format_date(*match.groups())
    if match := _YEAR_LAST_PATTERN.match(text):
        first, second, year = match.groups()
        if (detected_day_first := is_day_first([text])) is not None:
            day_first = detected_day_first
        if day_first or first in (None, second):
            return _format_date(year, second, first)
        return year if day_first is None else _format_date(year, first, second)
    if not (match := _YEAR_PATTERN.search(text)):
        return ""
    if month_match := _NAMED_MONTH_PATTERN.search(text):
        day_before, month_name, day_after = month_match.groups()
        return _format_date(match[0], str(_MONTHS.index(month_name.lower()) + 1), day_before or day_after)
    return match[0]


def is_day_first(texts: Iterable[str]) -> bool | None:
    """Return whether the dates in `texts` put the day before the month; None if they show no order or both.

    A number above 12 shows the order, and a date with dots starts with the day.
    """
    dates = (date for date in map(_YEAR_LAST_PATTERN.match, texts) if date and date[1])
    orders = {int(date[2]) <= 12 for date in dates if max(int(date[1]), int(date[2])) > 12 or "." in date[0]}
    return orders.pop() if len(orders) == 1 else None


def _format_date(year: str, month: str | None, day: str | None) -> str:
    """Return the ISO date, cut before the first part that is missing or invalid."""
    if not month or not 1 <= int(month) <= 12:
        return year
    try:
        return datetime.date(int(year), int(month), int(day or 0)).isoformat()
    except ValueError:
        return f"{year}-{int(month):02}"

"""Converts the values that a librarian types for a record's fields, as an import would convert them."""

import re
from collections.abc import Mapping
from typing import Any

from facetry.errors import InputError
from facetry.models.record import Record, Rejection
from indexer.sources.record_builder import build_record, split_terms

_EDITABLE_FIELDS = (
    *("title", "abstract", "authors", "date", "journal", "volume", "issue", "pages"),
    *("doi", "pmid", "pmcid", "arxiv", "url", "language", "keywords", "subjects"),
    *("publication_types", "retracted", "subheadings", "major_topics", "trial_numbers"),
)
# The name that `--map` takes, and the Record field that it sets.
RECORD_FIELD_BY_NAME = {field: field for field in _EDITABLE_FIELDS} | {
    "author": "authors",
    "year": "date",
    "month": "date",
    "first_page": "pages",
    "last_page": "pages",
}
LIST_FIELDS = ("keywords", "subjects", "publication_types", "subheadings", "major_topics", "trial_numbers")
BOOLEAN_VALUES = ("yes", "no", "true", "false", "y", "n", "1", "0")
MAX_QUOTED_LENGTH = 60
_ISO_DATE_PATTERN = re.compile(r"\d{4}(?:-\d\d){1,2}")
EXPECTED_VALUES = {
    "date": "a date such as 2024, 2024-05 or 2024-05-17",
    "doi": "a DOI such as 10.1000/182",
    "pmid": "a number",
    "pmcid": "an id such as PMC123",
    "arxiv": "an id such as 2401.00001",
    "url": "an address that starts with http:// or https://",
    "trial_numbers": "registration numbers such as NCT01234567",
    "language": "a language's name or ISO 639 code",
}


def parse_field_edits(values: Mapping[str, str], current: Record) -> dict[str, Any]:
    """Return the Record fields for `values` by name, or raise InputError. An empty value clears its field.

    `current` gives the other half of a date or page range. Authors and terms are separated by semicolons.
    """
    values = {name.strip().lower(): value.strip() for name, value in values.items()}
    fields: dict[str, Any] = {}
    # A month or a single page modifies the date or the page range, so it is applied after them.
    for name in sorted(values, key=lambda name: name in ("month", "first_page", "last_page")):
        if name not in RECORD_FIELD_BY_NAME:
            raise InputError(f"`{name}` cannot be edited. Choose from: {', '.join(RECORD_FIELD_BY_NAME)}.")
        field = RECORD_FIELD_BY_NAME[name]
        fields[field] = _convert_value(name, values[name], fields.get(field, getattr(current, field)))
    return fields


def format_field(record: Record, field: str) -> str:
    """Return the `field` of `record` as text that `parse_field_edits` reads back."""
    value = getattr(record, field)
    if field == "authors":
        # Braces keep a group's name from being read as given name and family name.
        return "; ".join(author.name if author.given else f"{{{author.family}}}" for author in value)
    if field == "retracted":
        return "yes" if value else "no"
    return "; ".join(value) if isinstance(value, tuple) else str(value)


def _convert_value(name: str, value: str, current_value: Any) -> Any:
    """Return the value of the Record field for `name`, given the text `value`."""
    field = RECORD_FIELD_BY_NAME[name]
    if field == "retracted" and value.lower() not in BOOLEAN_VALUES:
        raise InputError(f"`retracted` must be yes or no, not {value[:MAX_QUOTED_LENGTH]!r}.")
    raw_fields = {field: split_terms(value) if field in LIST_FIELDS else [value]}
    if field == "authors":
        names = [name.strip() for name in value.split(";")]
        # The parser of whole lists would read "García Márquez, Gabriel José" as two names.
        is_inverted = all(name.count(",") == 1 for name in names)
        raw_fields = {"authors": names} if is_inverted else {"author_list": [value]}
    elif name == "month":
        raw_fields = {"date": [current_value[:4]], "month": [value]}
    elif name in ("first_page", "last_page"):
        first_page, _, last_page = current_value.partition("-")
        raw_fields = {"first_page": [first_page], "last_page": [last_page], name: [value]}
    placeholder = {"abstract" if field == "title" else "title": ["placeholder"]}  # a record needs one of them
    record = build_record(placeholder | raw_fields, name)
    if isinstance(record, Rejection):
        raise InputError(f"`{name}` cannot be set: {record.reason}.")
    converted = getattr(record, field)
    is_invalid = len(converted) <= len("2024") if name == "month" else not converted
    if field == "date" and _ISO_DATE_PATTERN.fullmatch(value):
        is_invalid = converted != value  # an import keeps the valid part of 2021-13-01
    if value and is_invalid and field != "retracted":
        expected = "a month of a paper with a year" if name == "month" else EXPECTED_VALUES.get(field, "text")
        raise InputError(f"`{name}` must be {expected}, not {value[:MAX_QUOTED_LENGTH]!r}.")
    return converted

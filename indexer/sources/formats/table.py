"""Reader for tables with one paper per row: CSV, TSV, Excel and OpenDocument."""

import ast
import datetime
import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import partial
from itertools import chain, islice
from typing import BinaryIO

from facetry import tables
from facetry.errors import InputError
from facetry.models.record import Notice, Record, Rejection, SourceEntry
from facetry.text.normalization import normalize_line
from facetry.text.spreadsheet import unescape_formulas
from indexer.sources.formats.column_mapping import count_matched_fields, match_columns, normalize_header
from indexer.sources.formats.row_alignment import RowAligner
from indexer.sources.formats.tagged.ovid_marks import extract_title_marks
from indexer.sources.metadata import dates
from indexer.sources.metadata.placeholders import PLACEHOLDERS
from indexer.sources.metadata.unread_fields import find_unread_names, is_routine_name, make_unread_notice
from indexer.sources.record_builder import RawFields, build_record, find_labelled_identifiers, split_terms

# Field -> its name in the notice about a missing column.
_EXPECTED_FIELDS = {"title": "title", "abstract": "abstract", "author_list": "authors", "date": "year"}
_NUMERIC_FIELDS = {"pmid", "date", "volume", "issue", "first_page", "last_page"}
_VALIDATED_FIELDS = ("date", "doi", "pmid")
_TEXT_FORMULA_PATTERN = re.compile(r'\A="(.*)"\Z', re.S)  # keeps a spreadsheet from converting a value
_SPREADSHEET_EPOCH = datetime.date(1899, 12, 30)


class _NoTitleColumnError(InputError):
    """No row of a table or sheet names a title or abstract column."""

    def __init__(self, first_row: list[str]) -> None:
        preview = normalize_line(", ".join(first_row))[:200]
        super().__init__(
            f'no column is known as a title (the first row has: {preview}); use --map title="HEADER"'
        )


def read_delimited(
    stream: BinaryIO, location: str, column_overrides: Mapping[str, str] = {}
) -> Iterator[SourceEntry]:
    """Return the entries of a CSV or TSV file. `column_overrides` maps fields to the user's headers."""
    rows = tables.read_delimited_rows(stream, partial(count_matched_fields, overrides=column_overrides))
    return _convert_rows(rows, location, "line", column_overrides)


def read_workbook(
    stream: BinaryIO, location: str, column_overrides: Mapping[str, str] = {}
) -> Iterator[SourceEntry]:
    """Yield the entries of every sheet that has a title column. Raise InputError if no sheet has one."""
    errors_by_sheet: dict[str, InputError] = {}
    has_entries = False
    for sheet_name, rows in tables.iter_workbook_sheets(stream):
        try:
            for entry in _convert_rows(rows, f"{location}, sheet {sheet_name}", "row", column_overrides):
                has_entries = True
                yield entry
        except _NoTitleColumnError as error:
            errors_by_sheet[sheet_name] = error
    for sheet_name, sheet_error in errors_by_sheet.items():
        if not has_entries:
            raise sheet_error
        yield Notice(f"{location}, sheet {sheet_name}", "it has no title column and was not read")


def _convert_rows(
    rows: Iterator[tables.NumberedRow], location: str, row_label: str, overrides: Mapping[str, str]
) -> Iterator[SourceEntry]:
    """Yield an entry for each row below the header. `row_label` is "line" or "row", for locations."""
    first_rows = list(islice(rows, tables.MAX_HEADER_SEARCH_ROWS))
    if not first_rows:
        return
    header_index = tables.find_header(first_rows, partial(count_matched_fields, overrides=overrides))
    if header_index is None:
        raise _NoTitleColumnError(first_rows[0][1] or [])
    header = first_rows[header_index][1] or []
    columns_by_field = match_columns(header, overrides)
    first_column = [cells[0] for _, cells in first_rows if cells]
    if len(columns_by_field) == 1 and count_matched_fields(first_column, overrides) > 2:
        yield from _convert_field_per_row_table(chain(first_rows, rows), location, row_label, overrides)
        return
    if missing_columns := _list_missing_columns(header, columns_by_field, overrides):
        yield Notice(
            location, f"it has no column for {', '.join(missing_columns)}; if it does, name it with --map"
        )
    sample_rows = first_rows[header_index + 1 :]
    converter = _RowConverter(header, columns_by_field, [cells for _, cells in sample_rows if cells])
    for row_number, cells in chain(sample_rows, rows):
        if cells != header:  # concatenated files repeat the header
            yield converter.convert_row(cells, f"{location}, {row_label} {row_number}")
    yield from converter.notice_by_kind.values()
    if converter.unread_headers:
        yield make_unread_notice(
            location, "columns", converter.unread_headers, "name their fields with --map"
        )


class _RowConverter:
    """Converts the rows below one header, and collects what was not read or was read on an assumption."""

    def __init__(
        self, header: list[str], columns_by_field: Mapping[str, list[int]], sample_rows: list[list[str]]
    ) -> None:
        self.notice_by_kind: dict[str, Notice] = {}  # the first of each kind
        self.unread_headers: dict[str, None] = {}
        self._header, self._columns_by_field = header, columns_by_field
        unread_indexes = set(range(len(header))).difference(*columns_by_field.values())
        self._unread_indexes = [
            index for index in sorted(unread_indexes) if not is_routine_name(header[index])
        ]
        self._aligner = RowAligner(header, columns_by_field, sample_rows)
        self._day_first = dates.is_day_first(
            dates.expand_two_digit_year(value)
            for cells in sample_rows
            for value in _get_values(cells, columns_by_field.get("date", []))
        )

    def convert_row(self, cells: list[str] | None, location: str) -> Record | Rejection:
        """Return the entry for the row `cells`, which are None if a quotation mark is not closed."""
        if cells is None:
            return Rejection(location, "a quotation mark is not closed")
        column_count = len(self._header)
        if any(map(str.strip, cells[column_count:])):
            cells = self._remove_surplus_cells(cells, location)
        if any(map(str.strip, cells[column_count:])) or len(cells) == 1 < column_count - 1:
            return Rejection(location, f"the header has {column_count} cells, and this row has {len(cells)}")
        if _is_totals_row(cells):
            return Rejection(location, "it is a row of totals")
        raw_fields = _extract_raw_fields(cells, self._columns_by_field, self._day_first)
        entry = build_record(raw_fields, location)
        if isinstance(entry, Record):
            self._check_values(entry, cells, location)
        return entry

    def _remove_surplus_cells(self, cells: list[str], location: str) -> list[str]:
        """Return `cells` without those that have no header; unchanged if these cannot be located."""
        if (start := self._aligner.find_surplus_index(cells)) is None:
            return cells
        end = start + len(cells) - len(self._header)
        position = f'after "{self._header[start - 1][:50]}"' if start else "at the start"
        self._add_notice(
            "surplus",
            location,
            f"the header has {len(self._header)} cells, and this row has {len(cells)}; "
            f"in such rows the surplus {position} was not read",
        )
        return cells[:start] + cells[end:]

    def _check_values(self, record: Record, cells: list[str], location: str) -> None:
        """Note the `cells` that did not reach `record`, and a date that was read on an assumption."""
        for field in _VALIDATED_FIELDS:
            if not (values := _get_values(cells, self._columns_by_field.get(field, []))):
                continue
            quoted_value = f'"{normalize_line(values[0][:50])}"'
            if not getattr(record, field):
                self._add_notice(field, location, f"{quoted_value} is no {field}; such values were not read")
            elif field == "date" and len(values[0]) != len("2024"):
                date = dates.expand_two_digit_year(values[0])
                result = f"was read as {record.date}, and other such dates likewise"
                if date != values[0]:
                    self._add_notice("century", location, f"{quoted_value} has a two-digit year; it {result}")
                elif (
                    self._day_first is None
                    and len(record.date) == len("2024")
                    and dates.is_order_ambiguous(date)
                ):
                    self._add_notice(
                        "order", location, f"{quoted_value} may have its day or month first; it {result}"
                    )
        unread_cells = (
            (self._header[index], cells[index]) for index in self._unread_indexes if index < len(cells)
        )
        self.unread_headers |= dict.fromkeys(find_unread_names(record, unread_cells))

    def _add_notice(self, kind: str, location: str, message: str) -> None:
        self.notice_by_kind.setdefault(kind, Notice(location, message))


def _convert_field_per_row_table(
    rows: Iterable[tables.NumberedRow], location: str, row_label: str, overrides: Mapping[str, str]
) -> Iterator[SourceEntry]:
    """Yield the entries of Embase's layout: one field per row, named in the first cell, the title first."""
    record_location, field_names, values = "", list[str](), list[str]()

    def build_current_record() -> SourceEntry:
        raw_fields = _extract_raw_fields(values, match_columns(field_names, overrides), None)
        return build_record(raw_fields, record_location or location)

    for row_number, cells in rows:
        if cells is None:
            yield Rejection(f"{location}, {row_label} {row_number}", "a quotation mark is not closed")
            continue
        if "title" in match_columns(cells[:1], overrides):
            if record_location:
                yield build_current_record()
            record_location, field_names, values = f"{location}, {row_label} {row_number}", [], []
        field_names.append(cells[0])
        values.append("; ".join(filter(None, cells[1:])))
    yield build_current_record()


def _is_totals_row(cells: list[str]) -> bool:
    """Return True if `cells` are the label "Total" or "Sum" followed only by numbers."""
    label, *values = list(filter(str.strip, cells)) or [""]
    return normalize_header(label) in ("total", "sum") and not any(map(str.isalpha, "".join(values)))


def _list_missing_columns(
    header: list[str], columns_by_field: Mapping[str, list[int]], overrides: Mapping[str, str]
) -> list[str]:
    """Return the expected fields and the headers of `overrides` that `header` lacks."""
    header_keys = set(map(normalize_header, header))
    missing = [
        name
        for field, name in _EXPECTED_FIELDS.items()
        if field not in columns_by_field and field not in overrides
    ]
    return missing + [f'"{name}"' for name in overrides.values() if normalize_header(name) not in header_keys]


def _get_values(cells: list[str], column_indexes: list[int]) -> list[str]:
    """Return the `cells` at `column_indexes` that are not null, without formula escapes."""
    values = [cells[index].strip() for index in column_indexes if index < len(cells)]
    return [
        unescape_formulas(_TEXT_FORMULA_PATTERN.sub(r"\1", value) if value[0] == "=" else value)
        for value in values
        if value not in PLACEHOLDERS
    ]


def _extract_raw_fields(
    cells: list[str], columns_by_field: Mapping[str, list[int]], day_first: bool | None
) -> RawFields:
    """Return the raw fields of the row `cells`, with lists split and spreadsheet formats undone."""
    raw_fields = {field: _get_values(cells, indexes) for field, indexes in columns_by_field.items()}
    for field in _NUMERIC_FIELDS.intersection(raw_fields):
        raw_fields[field] = list(map(_strip_number_format, raw_fields[field]))
    for field in ("keywords", "subjects", "headings", "trial_numbers", "publication_types"):
        raw_fields[field] = [
            term
            for cell in raw_fields.get(field, ())
            for term in _parse_python_list(cell) or split_terms(cell, allow_commas=field == "keywords")
        ]
    other_terms, raw_fields["major_topics"] = (
        [term for cell in raw_fields.pop(field, ()) for term in split_terms(cell, allow_commas=True)]
        for field in ("emtree_terms", "major_emtree_terms")
    )
    raw_fields["subjects"] += other_terms + raw_fields["major_topics"]
    raw_fields["author_list"] = [
        "; ".join(_parse_python_list(cell)) or cell for cell in raw_fields.get("author_list", ())
    ]
    raw_fields["date"] = [_parse_date_cell(cell, day_first) for cell in raw_fields.get("date", ())]
    if not any(date[:4].isdigit() and len(date) > 3 for date in raw_fields["date"]):
        raw_fields["date"] = [
            _parse_date_cell(dates.expand_two_digit_year(cell), day_first) for cell in raw_fields["date"]
        ]
    # Zotero keeps the identifiers that it has no column for as lines of "Extra".
    raw_fields["links"] = [
        identifier for cell in raw_fields.pop("extra", ()) for identifier in find_labelled_identifiers(cell)
    ]
    extract_title_marks(raw_fields)
    return raw_fields


def _parse_python_list(cell: str) -> list[str]:
    """Return the items of a `cell` that pandas wrote as a Python list, like ['a', 'b']; else []."""
    if cell.startswith(("['", '["')):
        with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            return [str(item) for item in ast.literal_eval(cell)]
    return []


def _strip_number_format(cell: str) -> str:
    """Return the digits of a formatted whole number. 3.09E+07 has lost digits, and is returned unchanged."""
    cell = unicodedata.normalize("NFKC", cell)
    if cell.isdigit():
        return cell
    if grouped := re.fullmatch(r"(\d{1,3}(?:[,. '’]\d{3})+|\d+)(?:[.,]00?)?", cell):
        return re.sub(r"\D", "", grouped[1])
    if scientific := re.fullmatch(r"(\d)[.,]?(\d*)[Ee]\+?(\d\d?)", cell):
        first_digit, decimals, exponent = scientific[1], scientific[2], int(scientific[3])
        if len(decimals.rstrip("0")) <= exponent <= len(decimals):
            return first_digit + decimals[:exponent]
    return cell


def _parse_date_cell(cell: str, day_first: bool | None) -> str:
    """Return a written date or a spreadsheet's date serial in ISO form; `cell` itself if it is neither."""
    if len(cell) == len("2024"):
        return cell
    if serial := re.fullmatch(r"([1-5]\d{4})(?:[.,]\d+)?", cell):
        return (_SPREADSHEET_EPOCH + datetime.timedelta(int(serial[1]))).isoformat()
    return dates.normalize_date(cell, day_first) or cell

"""Tables in CSV, TSV, Excel and OpenDocument files: delimiter detection, header search and row parsing.

`read_table` reads a small table whole. The paper importer streams large ones with `read_delimited_rows`
and `iter_workbook_sheets`.
"""

import csv
import io
import re
import zipfile
from collections import Counter, deque
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import BinaryIO, NamedTuple

from facetry import limits
from facetry.errors import InputError
from facetry.text.encoding import iter_lines, open_text
from facetry.text.normalization import normalize_line

MAX_HEADER_SEARCH_ROWS = 100  # a title, or the search that produced the file, may stand above the header

# The line or row number, and the cells; None for the cells if a quotation mark is not closed.
type NumberedRow = tuple[int, list[str] | None]
# Returns how many known fields a row names; 0 for a row that cannot be the header.
type HeaderScorer = Callable[[Sequence[str]], int]

_NO_DELIMITER = "\x1f"  # the ASCII unit separator, which no table contains
_WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_MAX_REREAD_LINES = 1_000_000
_MAX_SAMPLED_LINE_LENGTH = 100_000
_MIN_DISTINCTIVE_COLUMN_COUNT = 4  # a line of prose may have fewer cells by chance
_COMMA_IN_NUMBER_PATTERN = re.compile(r"[ (]\d{1,3},\d{1,3}\b")  # "of 1,000", "(2,4-D"
_YEAR_PATTERN = re.compile(r"\d{4}")
_UNDECODED_PATTERN = re.compile("[\0\udc80-\udcff]")

csv.field_size_limit(limits.MAX_RECORD_SIZE)


class TableError(InputError, ValueError):
    """A table cannot be read. The message is a clause, for the caller to put after the file's name."""


class MissingHeaderError(TableError):
    """No row of a table names the required columns."""


class TableRow(NamedTuple):
    """A row below the header. `cells` has every field that the header names, with "" for an empty cell."""

    line_number: int
    cells: dict[str, str]


def read_table(
    source: Path | bytes,
    get_field: Callable[[str], str | None],
    required_fields: Collection[str],
    *,
    join_repeated_columns: bool = False,
    keep_line_breaks: bool = False,
) -> list[TableRow]:
    """Return the non-empty rows below the header of a delimited file, or of the sheet with the best header.

    `get_field` maps a header cell to its field, or to None for a column to ignore. The header must name all
    `required_fields`. Two columns for one field are an error, unless `join_repeated_columns` joins them
    with "|". Each cell is normalized to one line unless `keep_line_breaks` is set. Raises TableError.
    """

    def score_header(cells: Sequence[str]) -> int:
        fields = set(filter(None, map(get_field, cells)))
        return len(fields) if fields.issuperset(required_fields) else 0

    def score_sheet(sheet: tuple[list[NumberedRow], int]) -> tuple[bool, int, int]:
        """Return a sort key that prefers a table to a cover sheet whose title or label is a column name."""
        rows, header_index = sheet
        row_count = len(rows) - header_index - 1
        return row_count > 0, score_header(rows[header_index][1] or []), row_count

    sheets = [
        (rows, header_index)
        for rows in _read_sheets(source, score_header)
        if (header_index := find_header(rows, score_header)) is not None
    ]
    if not sheets:
        column_names = " with a column ".join(f"`{field}`" for field in required_fields)
        raise MissingHeaderError(
            f"it has no column {column_names} in a header row among its first {MAX_HEADER_SEARCH_ROWS} rows"
        )
    rows, header_index = max(sheets, key=score_sheet)
    header = [get_field(cell) for cell in rows[header_index][1] or ()]
    if not join_repeated_columns:
        _check_distinct_fields(header)
    clean_cell: Callable[[str], str] = str.strip if keep_line_breaks else normalize_line
    table_rows = []
    for line_number, raw_cells in rows[header_index + 1 :]:
        cells = list(map(clean_cell, _validate_cells(raw_cells, len(header), line_number)))
        # Concatenated files repeat the header.
        if any(cells) and [get_field(cell) for cell in cells] != header:
            table_rows.append(TableRow(line_number, _group_cells_by_field(header, cells)))
    return table_rows


def _read_sheets(source: Path | bytes, score_header: HeaderScorer) -> Iterator[list[NumberedRow]]:
    """Yield the rows of each sheet of `source`. A delimited file has one sheet."""
    try:
        data = source if isinstance(source, bytes) else source.read_bytes()
        if data.startswith(_WORKBOOK_SIGNATURES):
            yield from (list(rows) for _, rows in iter_workbook_sheets(io.BytesIO(data)))
        else:
            yield list(read_delimited_rows(io.BytesIO(data), score_header))
    except OSError as error:
        raise TableError(error.strerror) from error
    except (InputError, UnicodeError) as error:
        raise TableError(str(error)) from error


def _check_distinct_fields(header: Sequence[str | None]) -> None:
    """Raise TableError if two columns of `header` have the same field."""
    for field, column_count in Counter(filter(None, header)).items():
        if column_count > 1:
            raise TableError(f"{column_count} columns could hold `{field}`; rename all but one")


def _validate_cells(cells: list[str] | None, column_count: int, line_number: int) -> list[str]:
    """Return `cells`. Raise TableError for an open quotation mark, undecodable bytes or surplus cells."""
    if cells is None:
        raise TableError(f"a quotation mark in line {line_number} is not closed")
    if _UNDECODED_PATTERN.search("".join(cells)):
        raise TableError(f"line {line_number} is not text in a known encoding; save the file as UTF-8")
    if any(map(str.strip, cells[column_count:])):
        raise TableError(
            f"line {line_number} has more cells than the header's {column_count}; "
            "put a cell that holds the separator in quotes"
        )
    return cells


def _group_cells_by_field(header: Sequence[str | None], cells: Sequence[str]) -> dict[str, str]:
    """Return the value of each field of `header`: its non-empty `cells`, joined with "|"."""
    values = {field: "" for field in header if field}
    for field, cell in zip(header, cells, strict=False):
        if field and cell:
            values[field] = f"{values[field]}|{cell}" if values[field] else cell
    return values


def find_header(rows: Iterable[NumberedRow], score_header: HeaderScorer) -> int | None:
    """Return the index of the first best-scoring row near the top of `rows`, or None if all score 0."""
    scores = [score_header(cells or []) for _, cells in islice(rows, MAX_HEADER_SEARCH_ROWS)]
    return scores.index(max(scores)) if any(scores) else None


def read_delimited_rows(stream: BinaryIO, score_header: HeaderScorer) -> Iterator[NumberedRow]:
    """Return an iterator over the non-empty rows of `stream`, whose encoding and delimiter are detected."""
    lines = iter_lines(open_text(stream))
    first_lines = list(islice(lines, MAX_HEADER_SEARCH_ROWS))
    header_score, delimiter = find_header_delimiter(first_lines, score_header)
    if not header_score:
        return _parse_rows(chain(first_lines, lines), _guess_delimiter(first_lines), header_line="")
    header_line = next(
        line for line in first_lines if score_header(_split_line(line, delimiter)) == header_score
    )
    return _parse_rows(chain(first_lines, lines), delimiter, header_line)


def find_header_delimiter(lines: Sequence[str], score_header: HeaderScorer) -> tuple[int, str]:
    """Return the best header score that any of `lines` reaches, and the delimiter with which it does."""
    candidates = [
        (score_header(_split_line(line, delimiter)), delimiter)
        for delimiter in ",\t;|"
        for line in lines
        if delimiter in line
    ]
    return max(candidates, key=lambda candidate: candidate[0], default=(0, ","))


def _guess_delimiter(lines: Sequence[str]) -> str:
    """Return the delimiter that splits most `lines` into the same number of cells, if there are columns."""

    def count_consistent_lines(delimiter: str) -> int:
        widths = Counter(len(_split_line(line, delimiter)) for line in lines if delimiter in line)
        return max((line_count for width, line_count in widths.items() if width > 1), default=0)

    # Prose contains many commas, so the comma loses a tie with the tab and the semicolon.
    delimiter = max("\t;,|", key=count_consistent_lines)
    splits_majority = count_consistent_lines(delimiter) * 2 > sum(bool(line.strip()) for line in lines)
    return delimiter if splits_majority or delimiter in "".join(lines[:1]) else _NO_DELIMITER


def _split_line(line: str, delimiter: str) -> list[str]:
    """Return the cells in the first `_MAX_SAMPLED_LINE_LENGTH` characters of `line`."""
    return next(csv.reader([line[:_MAX_SAMPLED_LINE_LENGTH]], delimiter=delimiter, skipinitialspace=True), [])


def _parse_rows(lines: Iterable[str], delimiter: str, header_line: str) -> Iterator[NumberedRow]:
    """Yield the non-empty rows of `lines`, each with the number of its first line.

    After a quoting error, parsing restarts at the row's second line, so that later rows are not lost.
    """
    unread_lines = iter(lines)
    lines_to_reread = deque[str]()
    row_lines = list[str]()  # consumed by the parser for the current row
    line_number, reread_count = 1, 0

    def iter_parser_input() -> Iterator[str]:
        row_size = 0
        while (
            line := lines_to_reread.popleft() if lines_to_reread else next(unread_lines, None)
        ) is not None:
            row_size = len(line) + (row_size if row_lines else 0)
            if row_size > limits.MAX_RECORD_SIZE:
                raise limits.make_record_size_error()
            row_lines.append(line)
            yield line

    while True:
        try:
            for cells in csv.reader(
                iter_parser_input(), delimiter=delimiter, strict=True, skipinitialspace=True
            ):
                if len(row_lines) > 1 and _has_enclosed_rows(row_lines, delimiter, header_line):
                    raise csv.Error
                # Excel's "sep=;" line declares the delimiter.
                if any(map(str.strip, cells)) and not (
                    line_number == 1 and cells[0].lower().startswith("sep=")
                ):
                    yield line_number, cells
                line_number += len(row_lines)
                row_lines.clear()
            return
        except csv.Error:
            yield line_number, _split_misquoted_line(row_lines[0].rstrip("\n"), delimiter)
            reread_count += len(row_lines) - 1
            if reread_count > _MAX_REREAD_LINES:
                raise InputError("too many of its quotation marks are not closed") from None
            lines_to_reread.extendleft(reversed(row_lines[1:]))
            line_number += 1
            row_lines.clear()


def _has_enclosed_rows(row_lines: Sequence[str], delimiter: str, header_line: str) -> bool:
    """Return True if `row_lines`, which parsed as one row, are several rows between stray quotation marks.

    In a real multi-line cell, the lines share the delimiters of one row, and prose has a space after its own.
    """
    column_count = len(_split_line(header_line, delimiter))
    *leading_cells, open_cell = _split_line(row_lines[0], delimiter) or [""]
    first_row = leading_cells + open_cell.strip("\r\n").rsplit(
        delimiter, column_count - len(leading_cells) - 1
    )
    if column_count < 2 or len(first_row) != column_count:
        return False
    allows_spaces = delimiter == "\t" or f"{delimiter} " in header_line
    is_narrow = column_count < _MIN_DISTINCTIVE_COLUMN_COUNT

    def is_row(line: str) -> bool:
        cells = _split_line(line, delimiter)
        if len(cells) != column_count or (f"{delimiter} " in line and not allows_spaces):
            return False
        if is_narrow and _COMMA_IN_NUMBER_PATTERN.search(line):
            return False
        return not any(
            _YEAR_PATTERN.fullmatch(cell) and first_cell and not any(map(str.isdigit, first_cell))
            for cell, first_cell in zip(cells, first_row, strict=True)
        )

    are_rows = map(is_row, filter(str.strip, row_lines[1:]))
    return all(are_rows) if is_narrow or f"{delimiter} " in header_line else any(are_rows)


def _split_misquoted_line(line: str, delimiter: str) -> list[str] | None:
    """Return the cells of a `line` whose inner quotation marks are not doubled; None if one is unpaired."""
    if delimiter == "\t":
        return line.split("\t")
    if line.count('"') % 2:
        return None
    escaped = re.escape(delimiter)
    matches = re.findall(rf'(?:^|{escaped}) *(?:"(.*?)" *(?={escaped}|$)|([^{escaped}]*))', line)
    return [quoted.replace('""', '"') or unquoted for quoted, unquoted in matches]


def iter_workbook_sheets(stream: BinaryIO) -> Iterator[tuple[str, Iterator[NumberedRow]]]:
    """Yield the name and the non-empty rows of each sheet of an Excel or OpenDocument workbook."""
    from python_calamine import CalamineError, CalamineWorkbook

    data = stream.read(limits.MAX_WORKBOOK_SIZE + 1)
    try:
        _check_workbook_size(data)
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
        for sheet_name in workbook.sheet_names:
            sheet = workbook.get_sheet_by_name(sheet_name, load_merged_cells=False)
            rows = (list(map(_format_cell, values)) for values in sheet.to_python(skip_empty_area=False))
            yield sheet_name, (row for row in enumerate(rows, 1) if any(map(str.strip, row[1])))
    except (CalamineError, zipfile.BadZipFile, NotImplementedError, ValueError) as error:
        raise InputError(f"it cannot be opened as a workbook ({error})") from error


def _check_workbook_size(data: bytes) -> None:
    """Raise InputError if the workbook `data` unpacks to more than MAX_WORKBOOK_SIZE."""
    size = len(data)
    if data.startswith(b"PK"):
        size = sum(member.file_size for member in zipfile.ZipFile(io.BytesIO(data)).infolist())
    if size > limits.MAX_WORKBOOK_SIZE:
        raise InputError(
            f"it unpacks to more than the limit of {limits.MAX_WORKBOOK_SIZE // limits.MB} MB; save it as CSV"
        )


def _format_cell(value: object) -> str:
    """Return a workbook cell's `value` as text, without ".0" after a whole number."""
    return str(int(value)) if isinstance(value, float) and value.is_integer() else str(value)

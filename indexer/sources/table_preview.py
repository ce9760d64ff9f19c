"""Shows the columns of the tables in a file, so that a user can map them to fields before an import."""

from collections.abc import Iterator, Mapping
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from facetry import tables
from facetry.text.encoding import SourceStream, detect_encoding, read_sample
from indexer.sources.archives import unpack_file
from indexer.sources.formats import detect_format
from indexer.sources.formats.column_mapping import (
    count_matched_fields,
    match_columns,
    validate_column_overrides,
)

MAX_PREVIEWED_MEMBERS = 50  # tables and other files in one archive
MAX_PREVIEWED_COLUMNS = 200


class TableColumn(NamedTuple):
    """A column, with its first value and the fields that an import would read from it."""

    header: str
    example: str
    fields: list[str]


class TablePreview(NamedTuple):
    """A delimited file, or one sheet of a workbook."""

    location: str
    columns: list[TableColumn]

    def get_header(self, *fields: str) -> str:
        """Return the header of the first column that gives one of `fields`, or ""."""
        return next((column.header for column in self.columns if set(fields) & set(column.fields)), "")


def preview_tables(path: Path, columns: Mapping[str, str], encoding: str = "") -> list[TablePreview]:
    """Return the tables in the file or archive at `path`. Other formats and unreadable files give none.

    `columns` maps fields to headers, as `--map` does. An empty `encoding` is detected.
    """
    read_stream: Any = partial(
        _preview_stream, overrides=validate_column_overrides(columns), encoding=encoding
    )
    with path.open("rb") as file:
        entries: Iterator[object] = unpack_file(file, path.name, read_stream, lambda size: None)
        return [entry for entry in islice(entries, MAX_PREVIEWED_MEMBERS) if isinstance(entry, TablePreview)]


def _preview_stream(
    stream: SourceStream, location: str, overrides: Mapping[str, str], encoding: str
) -> Iterator[TablePreview | None]:
    """Yield a preview of each table in the unpacked `stream`, or one None if it has another format."""
    sample = read_sample(stream)
    reader_name = detect_format(sample, location, overrides)
    # A tab-delimited .txt file is taken for prose until its headers are mapped.
    is_tab_delimited = reader_name == "text.read_text" and b"\t" in sample.partition(b"\n")[0].strip()
    if reader_name == "table.read_workbook":
        for sheet_name, rows in tables.iter_workbook_sheets(stream):
            yield _preview_rows(f"{location}, sheet {sheet_name}", rows, overrides)
    elif reader_name == "table.read_delimited" or is_tab_delimited:
        stream.encoding = detect_encoding(sample, requested_encoding=encoding or None).name
        rows = tables.read_delimited_rows(stream, partial(count_matched_fields, overrides=overrides))
        yield _preview_rows(location, rows, overrides)
    else:
        yield None


def _preview_rows(
    location: str, rows: Iterator[tables.NumberedRow], overrides: Mapping[str, str]
) -> TablePreview | None:
    """Return the preview of the table with `rows`, or None if it is empty.

    If no header is recognised, the first row with the most cells is taken for it.
    """
    first_rows = list(islice(rows, tables.MAX_HEADER_SEARCH_ROWS))
    cell_rows = [
        [cell.encode(errors="replace").decode().strip() for cell in cells or []] for _, cells in first_rows
    ]
    widths = [sum(map(bool, cells)) for cells in cell_rows]
    if not any(widths):
        return None
    header_index = tables.find_header(first_rows, partial(count_matched_fields, overrides=overrides))
    header, *data_rows = cell_rows[widths.index(max(widths)) if header_index is None else header_index :]
    indexes_by_field = match_columns(header, overrides)
    columns = [
        TableColumn(
            name,
            next((cells[index] for cells in data_rows if any(cells[index : index + 1])), ""),
            [field for field, indexes in indexes_by_field.items() if index in indexes],
        )
        for index, name in enumerate(header[:MAX_PREVIEWED_COLUMNS])
        if name
    ]
    return TablePreview(location, columns)

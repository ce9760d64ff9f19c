"""Writes Excel workbooks in which a cell is text or a number, and never a formula."""

import io
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

XLSX_MEDIA_TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
MAX_CELL_LENGTH = 32_767  # characters; Excel's limit
TRUNCATION_MARKER = " [cut]"
WRAPPED_COLUMNS = ("title", "finding", "relation", "hint", "text", "value", "note")


class Worksheet(NamedTuple):
    """A table with a header row."""

    name: str
    column_widths: Mapping[str, int]  # in characters, by column name
    rows: Iterable[Sequence[object]]


def write_workbook(worksheets: Iterable[Worksheet]) -> bytes:
    """Return an XLSX file with `worksheets`."""
    import xlsxwriter

    buffer = io.BytesIO()
    with xlsxwriter.Workbook(buffer, {"in_memory": True}) as workbook:
        for worksheet in worksheets:
            _add_sheet(workbook, *worksheet)
    return buffer.getvalue()


def _add_sheet(
    workbook: Any, name: str, column_widths: Mapping[str, int], rows: Iterable[Sequence[object]]
) -> None:
    """Add the sheet `name` to `workbook`, with a frozen, filterable header above `rows`."""
    sheet, row_index = workbook.add_worksheet(name), 0
    for column_index, (column_name, width) in enumerate(column_widths.items()):
        cell_format = workbook.add_format({"valign": "top", "text_wrap": column_name in WRAPPED_COLUMNS})
        sheet.set_column(column_index, column_index, width, cell_format)
    sheet.write_row(0, 0, list(column_widths), workbook.add_format({"bold": True, "bottom": 1}))
    for row_index, row in enumerate(rows, 1):
        for column_index, value in enumerate(row):
            if isinstance(value, int | float):
                sheet.write_number(row_index, column_index, value)
            elif isinstance(value, str) and value:
                sheet.write_string(row_index, column_index, _sanitize_cell_text(value))
    sheet.freeze_panes(1, 0)
    sheet.autofilter(0, 0, row_index, len(column_widths) - 1)


def _sanitize_cell_text(text: str) -> str:
    """Return `text` truncated to Excel's limit, in a form that XlsxWriter escapes."""
    if len(text) > MAX_CELL_LENGTH:
        text = text[: MAX_CELL_LENGTH - len(TRUNCATION_MARKER)] + TRUNCATION_MARKER
    # XlsxWriter treats a string in <r> tags as its own rich-text XML, and does not escape it.
    return f" {text}" if text.startswith("<r>") else text

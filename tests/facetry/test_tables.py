"""Tests of delimiter detection, header search and row validation in small tables."""

import io

import pytest
import xlsxwriter

from facetry.tables import MAX_HEADER_SEARCH_ROWS, MissingHeaderError, TableError, TableRow, read_table


def make_workbook(*sheets):
    """Return an Excel file with one sheet for each list of rows in `sheets`."""
    output = io.BytesIO()
    with xlsxwriter.Workbook(output, {"in_memory": True}) as workbook:
        for rows in sheets:
            sheet = workbook.add_worksheet()
            for row_index, cells in enumerate(rows):
                sheet.write_row(row_index, 0, cells)
    return output.getvalue()


def read_terms(source, **options):
    """Return the rows of a table that has the column `term`, and may have `code`."""
    fields = {"term": "term", "terms": "term", "code": "code"}
    data = source.encode() if isinstance(source, str) else source
    return read_table(data, lambda header: fields.get(header.strip().lower()), ["term"], **options)


@pytest.mark.parametrize(
    "source",
    [
        "term;code\r\n\r\na, b;1\r\nc;2\r\n",
        "Term\tCode\na, b\t1\nc\t2".encode("utf-16"),
        'sep=,\nterm,note,code\n"a, b",x,1\n,,\nc,y,2\n',
        "Terms\n" + "A note, with a comma\n" * 30 + "term|code\na, b|1\nc|2\n",
        "\ufeffterm;code\na, b;1\n\ufeffTerm;Code\nc;2\n",
        make_workbook([], [["Notes"]], [["Our list"], ["term", "code"], ["a, b", 1], ["c", 2]]),
    ],
    ids=["semicolons", "utf-16 tabs", "sep line", "title rows", "concatenated", "workbook"],
)
def test_read_table_detects_format_and_header(source):
    assert [row.cells for row in read_terms(source)] == [
        {"term": "a, b", "code": "1"},
        {"term": "c", "code": "2"},
    ]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16"])
def test_read_table_decodes_short_files(encoding):
    rows = read_terms("term\nMöhre\nLégume\n".encode(encoding))
    assert [row.cells["term"] for row in rows] == ["Möhre", "Légume"]


def test_read_table_does_not_split_single_column_at_commas():
    rows = read_terms('term\nA helps, or not\n"B, too"\nC\n')
    assert [row.cells["term"] for row in rows] == ["A helps, or not", "B, too", "C"]


def test_read_table_numbers_rows_by_first_line_and_fills_short_rows():
    source = 'term,code\n"a\nb",1\n\nc\n'
    assert read_terms(source) == [
        TableRow(2, {"term": "a b", "code": "1"}),
        TableRow(5, {"term": "c", "code": ""}),
    ]
    assert read_terms(source, keep_line_breaks=True)[0].cells["term"] == "a\nb"


def test_read_table_joins_repeated_columns_on_request():
    rows = read_terms("term,code,code,code\na,1,,3\n", join_repeated_columns=True)
    assert rows == [TableRow(2, {"term": "a", "code": "1|3"})]


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("term,code,code\na,1,2\n", "2 columns could hold `code`"),
        ("term,code\na,1\nb, c,2\n", "line 3 has more cells"),
        ('term,code\n"a,1\nb,2\n', "quotation mark in line 2"),
        (b"PK\x03\x04 truncated", "workbook"),
    ],
)
def test_read_table_rejects_malformed_table(source, message):
    with pytest.raises(TableError, match=message):
        read_terms(source)


@pytest.mark.parametrize(
    "source", ["", "code\n1\n", "note\n" * MAX_HEADER_SEARCH_ROWS + "term\na\n"], ids=range(3)
)
def test_read_table_rejects_missing_header(source):
    with pytest.raises(MissingHeaderError, match="no column `term`"):
        read_terms(source)


def test_read_table_reports_unreadable_path(tmp_path):
    with pytest.raises(TableError, match="No such file"):
        read_terms(tmp_path / "missing.csv")

"""Tests of tables that are malformed, or that a spreadsheet or an export has altered."""

import pytest

from facetry.models.record import Author, Notice, Record, Rejection
from tests.indexer.sources.entries import list_titles, select_entries

SCOPUS_HEADER = (
    "Authors,Title,Year,Source title,DOI,Link,Affiliations,Abstract,Author Keywords,Funding Details,"
    "ISSN,PubMed ID,Language of Original Document,Document Type,Source,EID\n"
)
SCOPUS_CELLS = [
    "Author A.",
    "Tides",
    "2019",
    "Seas",
    "10.1000/a",
    "https://example.org/1",
    "A University",
    "Seas rise.",
    "moon; sea",
    "Grant 1",
    "12345678",
    "7654321",
    "English",
    "Article",
    "Scopus",
    "2-s2.0-1",
]


@pytest.mark.parametrize(
    "table",
    [
        'Title,Year,Author,Abstract\nA,2001,Doe J,"Open, and more\nB,2002,Roe K,Text.\nC,2003,Poe L,Of 3"\n',
        'Title,Year,Author,Abstract\n"A,2001,Doe J,Text.\nB,2002,Roe K,Text.\nC,2003,Poe L",Text.\n',
        'Title;Abstract\nA;"Open\nB;Text, and more.\nC;Of 3"\n',
        'Title, Year, Abstract\r\nA, 2001, "Open\r\nB, 2002, Text.\r\n\r\nC, 2003, Of 3"\r\n',
    ],
)
def test_rows_between_stray_quotation_marks_are_read(read_file, table):
    entries = read_file(table)
    assert list_titles(entries) == ["B", "C"]
    assert [rejection.location[-6:] for rejection in select_entries(entries, Rejection)] == ["line 2"]


@pytest.mark.parametrize(
    "table",
    [
        'Title,Abstract\nA,"First line\nand then, the second."\n',
        'Title,Abstract\nA,"First line\nof 1,000 lines."\n',
        'Title,Authors,Year\nA,"Doe,J\nRoe,K",2020\n',
        'Title,Year,Author,Abstract\nA,2001,Doe J,"We saw\nants, bees, moths, and wasps."\n',
    ],
)
def test_multiline_cell_is_not_split_into_rows(read_file, table):
    entries = read_file(table)
    assert list_titles(entries) == ["A"]
    assert not select_entries(entries, Rejection)


@pytest.mark.parametrize("surplus_index", [7, 10, 16])
def test_scopus_row_with_surplus_cell_keeps_its_fields(read_file, surplus_index):
    cells = [*SCOPUS_CELLS[:surplus_index], "A fund", *SCOPUS_CELLS[surplus_index:]]
    expected, record, notice = read_file(f"{SCOPUS_HEADER}{','.join(SCOPUS_CELLS)}\n{','.join(cells)}\n")
    assert record == expected
    assert (record.abstract, record.pmid, record.keywords) == ("Seas rise.", "7654321", ("moon", "sea"))
    assert "surplus" in notice.message


def test_row_names_without_header_are_skipped(read_file):
    records = select_entries(read_file("title,year\n1,Tides,2019\n2,Waves,2020\n"), Record)
    assert [(record.title, record.year) for record in records] == [("Tides", 2019), ("Waves", 2020)]


def test_unquoted_delimiter_in_every_row_is_rejected(read_file):
    entries = read_file("title,authors,year\nTides,Doe, J,2019\nWaves,Roe, K,2020\n")
    assert len(select_entries(entries, Rejection)) == 2


@pytest.mark.parametrize(
    ("cell", "date"),
    [("05/06/19", "2019"), ("25/06/98", "1998-06-25"), ("7-Mar-05", "2005-03-07"), ("Nov-87", "1987-11")],
)
def test_two_digit_year_is_read_with_notice(read_file, cell, date):
    record, _, notice = read_file("title,authors,abstract,date\n" + f"Tides,Doe J,Text.,{cell}\n" * 2)
    assert record.date == date
    assert "two-digit year" in notice.message


def test_refworks_columns_are_read(read_file):
    [record] = read_file(
        'Reference Type,"Authors, Primary",Title Primary,Periodical Full,Pub Year,'
        "Start Page,Other Pages,Abstract\n"
        'Journal Article,"Doe,J.;Roe,K.",Tides,Seas,2019,5,9,Text.\n'
    )
    assert (record.title, record.journal, record.year, record.pages) == ("Tides", "Seas", 2019, "5-9")
    assert record.authors == (Author("Doe", "J."), Author("Roe", "K."))


def test_unread_bibliographic_columns_are_named_once(read_file):
    header = "title,authors,year,abstract,Seitenzahlen,Locator,Date Added,Cited by,Empty volume\n"
    entries = read_file(header + "Tides,Doe J,2019,Text.,5-9,10.1000/a,2020-01-01,3,\n" * 2)
    [notice] = select_entries(entries, Notice)
    assert 'not read: "Seitenzahlen", "Locator";' in notice.message
